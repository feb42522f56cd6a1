# The conda package. `./dev package` builds it with rattler-build.
package:
  name: drover
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - tools/duckdb_header.sh third-party
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -Dduckdb_INCLUDE_DIR="$PWD/third-party" -DCMAKE_CXX_FLAGS="-isystem $PREFIX/include -isystem $PWD/third-party"
      -DBUILD_TESTING=OFF -DDROVER_BUNDLE_LIBRARIES=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - gxx_${{ target_platform }} 15.*
    - sysroot_${{ target_platform }} 2.34.*
    - cmake
    - ninja
    - nodejs 22.*
    - openjdk 17.*
    - python 3.12.*
  host:
    - bzip2
    - cli11
    - fast_float
    - fmt
    - icu
    - isa-l
    - libboost-headers
    - libdeflate
    - libduckdb 1.5.1.*
    - libedit
    - libhwy
    - libiconv
    - libpq
    - libsqlite
    - nlohmann_json
    - openssl
    - orc
    - pcre2
    - pugixml
    - simdjson
    - spdlog >=1.15
    - xxhash
    - yaml-cpp
    - zlib
    - zstd
  run:
    - libduckdb 1.5.1.*
    - tzdata

tests:
  - script:
      - cp -r "$PREFIX/share/drover/examples" .
      - for project in trucking flights daily-log; do drover -C examples/$project materialize; done
      - pig -e "a = LOAD 'examples/flights/data/flights.csv'; b = LIMIT a 1; DUMP b;"

about:
  summary: Keeps data views up to date, and runs Pig scripts without Hadoop
  license: Apache-2.0
  license_file: LICENSE
