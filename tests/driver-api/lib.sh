# shellcheck shell=bash
. "$(dirname "$0")/../lib.sh"

own_toolkit=$FERRY_BUILD/lib/ferry/cuda

# build NAME FLAG...: compiles NAME.c beside the test as any C compiler would, with ferry's toolkit.
build() {
  "$llvm/clang" -Wall -Werror -I"$own_toolkit/include" "$here/$1.c" -L"$own_toolkit/lib64" \
    "${@:2}" -o "$1"
}
