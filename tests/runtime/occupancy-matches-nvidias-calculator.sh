. "$(dirname "$0")/../lib.sh"
need_toolkit include/cuda_occupancy.h

cp "$toolkit/include/cuda_occupancy.h" .
"$llvm/clang" -std=gnu17 -D_GNU_SOURCE -include stdbool.h -I"$source_dir/src" -I. -ffunction-sections \
  -Wl,--gc-sections "$here/occupancy.c" "$source_dir"/src/{runtime/limits,image/arch,support/text}.c \
  -o occupancy
./occupancy
