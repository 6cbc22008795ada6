// One small kernel for each operation whose machine code measure.py compares with nvcc's.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL(name, type, expression)                                                             \
  extern "C" __global__ void k_##name(type *out, const type *a, const type *b) {                   \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                                 \
    out[i] = expression;                                                                           \
  }

struct alignas(16) Record {
  float fields[32];
};
namespace cg = cooperative_groups;

KERNEL(add, float, a[i] + b[i])
KERNEL(divide, float, a[i] / b[i])
KERNEL(sqrtf, float, sqrtf(a[i]))
KERNEL(rsqrtf, float, rsqrtf(a[i]))
KERNEL(expf, float, expf(a[i]))
KERNEL(logf, float, logf(a[i]))
KERNEL(tanhf, float, tanhf(a[i]))
KERNEL(erff, float, erff(a[i]))
KERNEL(exp, double, exp(a[i]))
KERNEL(fast_divide, float, __fdividef(a[i], b[i]))
KERNEL(fast_sin, float, __sinf(a[i]))
KERNEL(fast_exp, float, __expf(a[i]))
KERNEL(fast_pow, float, __powf(a[i], b[i]))
KERNEL(add_down, float, __fadd_rd(a[i], b[i]))
KERNEL(bf16_fma, __nv_bfloat162, __hfma2(a[i], b[i], a[i]))
KERNEL(half_fma, __half2, __hfma2(a[i], b[i], a[i]))
KERNEL(dp4a, int, __dp4a(a[i], b[i], 1))
KERNEL(tile_sum, int,
       cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), a[i], cg::plus<int>()))
KERNEL(copy_float4, float4, a[i])
KERNEL(copy_record, Record, a[i])

int main() {}
