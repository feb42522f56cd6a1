# The database server that the tests of exports start.
name: drover-postgres
channels:
  - conda-forge
dependencies:
  - postgresql=18
