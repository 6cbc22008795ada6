# -ptx and -cubin, and the options that shape NVIDIA's code.
. "$(dirname "$0")/../lib.sh"

cat >kernels.cu <<'END'
__device__ double scale;
static __constant__ float weights[2];
extern "C" __global__ void weigh(float *f) { *f *= weights[1]; }
extern "C" __global__ void plain(float *f, double *d) { *f /= f[1], *d /= scale; }
template <int N> __global__ void __maxnreg__(N) limited() {}
template __global__ void limited<24>();
#if __CUDA_ARCH__ >= 900
extern "C" __global__ void hopper() { __nvvm_barrier_cluster_arrive_relaxed(); }
#endif
END
ferry-nvcc -ptx -arch=sm_90 -maxrregcount 40 --use_fast_math -MD kernels.cu
has kernels.d '^kernels.ptx: kernels.cu'
same "$(grep -o 'maxnreg [0-9]*' kernels.ptx | xargs)" "maxnreg 40 maxnreg 40 maxnreg 24 maxnreg 40"
has kernels.ptx 'div\.approx\.ftz\.f32'
has kernels.ptx 'div\.rn\.f64'
has kernels.ptx ' scale( |;)'
has kernels.ptx '^\.visible \.const .* weights\['
has kernels.ptx 'ld\.const.*\[weights\+4\]'
has kernels.ptx 'barrier\.cluster\.arrive\.relaxed'
has kernels.ptx '^\.version 8\.0'

refuses 'exactly one NVIDIA architecture' ferry-nvcc -ptx -arch=gfx90a -x cu /dev/null -o none.ptx
touch plain.c
refuses 'plain.c has no device code' ferry-nvcc -ptx plain.c
same "$(echo kernels.* *none*)" "kernels.cu kernels.d kernels.ptx *none*"

need_toolkit bin/ptxas
FERRY_PTXAS=$toolkit/bin/ptxas exits 0 ferry-nvcc -cubin -arch=sm_80 -Xptxas -O1,-v kernels.cu
has err 'Used [0-9]+ registers'
exits 0 ferry inspect kernels.cubin
has out cubin
has out bitcode
