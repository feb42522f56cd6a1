# What `./dev package` builds the conda package with.
name: drover-package
channels:
  - conda-forge
dependencies:
  - rattler-build
