#!/usr/bin/env bash
# Fuzzes the Pig parser under ASan and UBSan, starting from the cases. Usage: tests/fuzz/run.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/../.."
./dev build
clang=$(./dev env lint)/bin/clang++
libraries=$PWD/.env/build
out=build/fuzz
mkdir -p $out/corpus

flags=(-std=c++23 -O1 -gline-tables-only "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all)
for source in tests/fuzz/parser.cpp engine/pig/text/*.cpp diagnostics/*.cpp; do
  ./dev run ccache "$clang" "${flags[@]}" -D_GLIBCXX_ASSERTIONS -DFMT_SHARED -I. -isystem "$libraries/include" \
    -c "$source" -o "$out/${source//\//-}.o"
done
"$clang" "${flags[@]}" $out/*.o build/engine/values/libvalues.a build/system/libsystem.a \
  -L"$libraries/lib" -Wl,-rpath,"$libraries/lib" -lfmt -o $out/parser

awk -v out=$out/corpus '/^(===|---) / { close(file); file = /^===/ ? out "/case-" NR : ""; next } file { print > file }' \
  tests/cases/*.cases
$out/parser -max_total_time="${1:-180}" -max_len=2048 -timeout=20 -artifact_prefix=$out/ $out/corpus
