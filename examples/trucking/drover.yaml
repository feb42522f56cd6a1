# From two CSV files to a risk factor for each driver.
vars:
  data: data  # the folder of geolocation.csv and trucks.csv; try `materialize --var data=/some/folder`
