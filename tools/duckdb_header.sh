#!/usr/bin/env bash
# duckdb_header.sh FOLDER: puts duckdb.h there. conda-forge's libduckdb comes without it; DuckDB's npm package has one.
set -euo pipefail
[[ -e $1/duckdb.h ]] && exit
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
(cd "$scratch" && npm pack --silent duckdb@1.4.4 >/dev/null)
tar -xzOf "$scratch"/duckdb-*.tgz package/src/duckdb/src/include/duckdb.h >"$scratch/duckdb.h"
echo "cbe6a827284375c5a646b8f27dbd3a00808ce8738b5bbb49c190cb1e08540281  $scratch/duckdb.h" | sha256sum --check --quiet
mkdir -p "$1"
mv "$scratch/duckdb.h" "$1"
