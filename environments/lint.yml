# Formatters and linters, for `./dev lint` and `./dev format`.
name: drover-lint
channels:
  - conda-forge
dependencies:
  - clang-format=22
  - clang-tools=22
  - clangxx=22
  - mypy
  - ruff
  - shellcheck
