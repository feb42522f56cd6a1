parameters: {day: date}
location: data/${day}.csv
