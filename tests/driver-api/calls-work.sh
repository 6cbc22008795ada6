# The driver API on the virtual GPU, under the checker, and over the CUDA back end.
. "$(dirname "$0")/lib.sh"

build calls -lcuda
exits 0 ./calls errors
has err 'fat binary of NVIDIA.*rebuild it with ferry-nvcc'
exits 0 ferry run --check ./calls
lacks err .

build callbacks -lcuda -lcudart
exits 0 timeout 60 ./callbacks

build started_by_runtime -lcuda -lcudart
exits 0 ./started_by_runtime

need_backend cuda
FERRY_DEVICE=cuda FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so exits 0 ./calls
