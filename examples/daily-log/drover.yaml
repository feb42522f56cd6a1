# A web server's log, delivered each day. Add a folder to data/, and only that day and the windows over it are built.
timezone: UTC
