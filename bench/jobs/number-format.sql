SELECT ip, revenue, printf('%05d', seconds), seconds * 1000 + action FROM visits
