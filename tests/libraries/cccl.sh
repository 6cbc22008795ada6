# Debian's Thrust, CUB and libcu++ work, and give the checker nothing to report. CCCL=FOLDER tests the
# headers of another release.
. "$(dirname "$0")/../lib.sh"

ferry nvcc -arch=sm_80 ${CCCL:+"-I$CCCL"} "$here/cccl.cu" -o cccl 2>err
lacks err .
./cccl
exits 0 ferry run --check ./cccl
lacks err 'error|warning'
