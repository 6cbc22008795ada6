. "$(dirname "$0")/declarations.bash"

need_toolkit include/cuda.h
ours=$source_dir/src/backends/cuda

same_facts "$ours/types.h" "$toolkit/include/cuda.h" 90
same_prototypes FERRY_CUDA_FUNCTIONS "$ours/functions.h" "$toolkit/include/cuda.h"

# The driver keeps old versions of a function under the plain name, and cuda.h maps that name to the
# current one. The first cuEventElapsedTime differs from the second only in the errors it reports.
for symbol in $(grep -oE '\bcu[A-Z][A-Za-z0-9_]+' "$ours/functions.h" | grep -v cuEventElapsedTime); do
  echo "ours \"$symbol\" ${symbol%_v2}"
done | "$llvm/clang" -E -P -include "$toolkit/include/cuda.h" - | grep '^ours' >names
while read -r _ symbol current; do same "\"$current\"" "$symbol"; done <names

# NVIDIA's own stub has every symbol that the back end asks for, and gets as far as cuInit.
need_backend cuda
need_toolkit lib64/stubs/libcuda.so
FERRY_CUDA_DRIVER=$toolkit/lib64/stubs/libcuda.so ferry devices >out 2>&1 || true
has out "cuInit failed.*toolkit's stub"
