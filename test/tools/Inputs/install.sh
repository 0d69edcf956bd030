#!/usr/bin/env bash
# install.sh SOURCE BUILD CC
set -euxo pipefail
source=$1 build=$2 cc=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$build" --component toolkit --prefix first >/dev/null
mv first prefix
cp -r "$source/examples/dialect" dialect
export PATH=$work/prefix/bin:$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name weft.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs weft)

# With CMake, and the example's own lit test.
cmake -S dialect -B with-cmake -G Ninja -DCMAKE_C_COMPILER="$cc" -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build with-cmake
"$(sed -n 's/^WEFT_LIT:[A-Z]*=//p' "$build/CMakeCache.txt")" -v dialect --param build=with-cmake

# With pkg-config.
"$cc" -shared -fPIC dialect/seq.c "${flags[@]}" -o seq.so
weft-opt --load-dialect-plugin seq.so --lower-seq dialect/seq.mlir | grep nd.iota

# Every header is C++ too, and an author's own opt tool is one call.
(cd prefix/include && find weft -name '*.h' -printf '#include <%p>\n') >tool.cpp
echo 'int main(int argc, char **argv) { return weft_opt_main(argc, argv, weft_register_all); }' >>tool.cpp
c++ -Wall -Wextra -Werror tool.cpp "${flags[@]}" -Wl,-rpath,"$(pkg-config --variable=libdir weft)" -o my-opt
./my-opt --version | grep my-opt
