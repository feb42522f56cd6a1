description: The day's requests, as the server wrote them.
parameters:
  day: {type: date, from: 2024-03-01}
location: data/${day}
fields: {time: string, visitor: string, path: string, status: int, bytes: int}
