#!/usr/bin/env bash
# usage: test/fuzz/run.sh ir|pipeline|npy SECONDS [LIBFUZZER OPTION...]
# Builds one fuzzer with clang, ASan and UBSan, and runs it. Its corpus and finds stay in build-fuzz/.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
target=$1 seconds=$2 build=$root/build-fuzz
corpus=$build/corpus/$target

[[ -f $build/build.ninja ]] ||
  cmake -S "$root" -B "$build" -G Ninja -DCMAKE_C_COMPILER="${CC:-clang-22}" -DWEFT_COMPILER=OFF \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DWEFT_SANITIZE=address,undefined,fuzzer-no-link
cmake --build "$build" --target "fuzz-$target"

mkdir -p "$corpus"
if [[ $target == ir ]]; then
  # Each part of each test is a seed, without its comments.
  find "$root/test" "$root/examples" -name '*.mlir' -exec awk -v seed="$corpus/seed" '
    FNR == 1 || /^\/\/ -----/ { close(seed n); n++ }
    !/^ *\/\// { print > (seed n) }' {} +
else
  cp "$root"/test/*/Inputs/*."$target" "$corpus"
fi
exec "$build/test/bin/fuzz-$target" "$corpus" -max_total_time="$seconds" -max_len=2048 -timeout=10 \
  -artifact_prefix="$build/" "${@:3}"
