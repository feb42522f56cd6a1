description: What the trucks' sensors reported, one event a row.
location: ${data}/geolocation.csv
storedAs: {format: csv, header: true}
fields:
  truckid: string
  driverid: string
  event: {type: string, description: "`normal`, or what the driver did wrong"}
  latitude: double
  longitude: double
  city: string
  state: string
  velocity: int
  event_ind: int
  idling_ind: int
