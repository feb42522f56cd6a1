description: One line for each truck. Driver, truck and model are followed by miles and gas for any number of months.
location: ${data}/trucks.csv
