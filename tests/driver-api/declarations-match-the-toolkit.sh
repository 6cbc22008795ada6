# The constants, layouts and symbols of cuda.h are those of NVIDIA's header.
. "$(dirname "$0")/lib.sh"
need_toolkit include/cuda.h

own=$own_toolkit/include/ferry/driver
{
  echo '#include <cuda.h>'
  echo '#include <stddef.h>'
  echo '#include <stdio.h>'
  echo 'int main(void) {'
  # The last of a list grows with each version.
  cat "$own"/{attributes.h,declared_only.h,types.h,results.def} | grep -oE '\b(CU|CUDA_ERROR|CUDA_ARRAY3D)_[A-Z0-9_]+\b' | sort -u |
    grep -vE '_MAX$|_DESCRIPTOR$|HAS_BEEN|_COMPUTE_[567]' | sed 's/.*/printf("& %ld\\n", (long)&);/'
  grep -oP '^\} \K\w+' "$own/types.h" | sed 's/.*/printf("& %zu\\n", sizeof(&));/'
  for member in 'CUDA_MEMCPY2D, dstHost' 'CUDA_MEMCPY3D, dstPitch' 'CUlaunchConfig, attrs' \
    'CUDA_TEXTURE_DESC, borderColor' 'CUDA_KERNEL_NODE_PARAMS, kern' 'CUmemAllocationProp, location'; do
    printf 'printf("%%zu\\n", offsetof(%s));\n' "$member"
  done
  echo '}'
} >facts.c
"$llvm/clang" -w -I"$own_toolkit/include" facts.c -o ours
"$llvm/clang" -w -I"$toolkit/include" facts.c -o theirs
./ours >our-facts
./theirs | diff our-facts -
(($(wc -l <our-facts) > 500)) || fail "too few facts were compared"

grep -oP '^__FERRY_CU\(\K\w+, \w*' "$own/calls.def" | tr -d ', ' >symbols
while read -r symbol; do
  grep -qw "$symbol" "$toolkit/include/cuda.h" || fail "NVIDIA's header has no $symbol"
done <symbols
