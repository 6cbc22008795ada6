# The PTX that ferry ships gives what its bitcode gives, on lanes and in the CUDA stand-in.
# To search further: random-kernels-run-as-ptx.sh FIRST-SEED COUNT
. "$(dirname "$0")/lib.sh"
need python3

python3 -B "$here/generate.py" "${1:-100}" "${2:-5}"
# The two code generators would fuse different products.
FERRY_PTXAS=none ferry cc --gpu=sm_90 --image -O2 -ffp-contract=off -w "-I$here" kernels.c \
  -o kernels.image
ferry inspect --extract images kernels.image >/dev/null
FERRY_VIRTUAL_TIER=fibers run_kernels kernels.image <launches.txt >expected
same "$(wc -l <expected)" "$(wc -l <launches.txt)"
run_kernels images/*.ptx <launches.txt | diff expected -

need_backend cuda
FERRY_DEVICE=cuda FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so \
  run_kernels kernels.image <launches.txt | diff expected -
