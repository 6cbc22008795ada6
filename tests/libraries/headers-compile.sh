# The narrow floats compile with GCC, without their operators, and by HIP's names. Clusters give PTX
# for sm_90, and an error that names them elsewhere.
. "$(dirname "$0")/../lib.sh"
need g++

cat >host.cpp <<'END'
#include <cuda_fp4.h>
#include <hip/hip_fp8.h>
int main() {
  __hip_bfloat162 pair = __floats2bfloat162_rn(1.5f, -3);
  __hip_fp8_e4m3 small(__hfma2(pair, pair, pair).y);
  return __half2float(__hmax((half)small, CUDART_ONE_FP16)) != 6;
}
END
flags=(-std=c++11 -Wall -Wextra -Werror -I"$FERRY_BUILD/lib/ferry/cuda/include")
g++ "${flags[@]}" host.cpp -o host
./host
echo 'half operator+(half a, half b) { return __hadd(a, b); } half two = __hadd(CUDART_ONE_FP16, CUDART_ONE_FP16) + CUDART_ZERO_FP16;' >>host.cpp
g++ "${flags[@]}" -D__CUDA_NO_{HALF,BFLOAT16}_{OPERATORS,CONVERSIONS}__ -fsyntax-only host.cpp

cat >cluster.cu <<'END'
#include <cooperative_groups.h>
__global__ void __cluster_dims__(2) swap(unsigned *out) {
  __shared__ unsigned rank;
  auto cluster = cooperative_groups::this_cluster();
  rank = cluster.block_rank();
  cluster.sync();
  out[cooperative_groups::this_grid().block_rank()] = *cluster.map_shared_rank(&rank, !rank);
  cluster.sync();
}
int main() {}
END
ferry c++ -arch=sm_90 cluster.cu -o cluster
ferry inspect --extract images cluster >/dev/null
cat images/*.ptx >cluster.ptx
for instruction in reqnctapercluster cluster_ctaid barrier.cluster.wait mapa; do
  has cluster.ptx $instruction
done
refuses 'does not support clusters before sm_90' ferry c++ -arch=sm_80 -c cluster.cu
