# What the tests try the JSON Schemas and the shells' completion with.
name: drover-checks
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jsonschema
  - pyyaml
  - fish
  - zsh
