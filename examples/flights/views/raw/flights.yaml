description: Two weeks of made-up arrivals. A cancelled flight has no delay.
location: data/flights.csv
storedAs: {format: csv, header: true}
fields: {flight: string, origin: string, day: date, delay: int}
