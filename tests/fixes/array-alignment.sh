# A local array has the alignment that nvcc gives it, so that it can be read as a vector.
. "$(dirname "$0")/lib.sh"

cat >main.cu <<'END'
struct alignas(16) four { float items[4]; };
__global__ void pick(four *out, const four *in, int count) {
  volatile char before[3] = {};
  float defaults[4] = {1, 2, 3, (float)count};
  out[threadIdx.x] = *(threadIdx.x < count ? &in[threadIdx.x] : (const four *)defaults);
  before[count] = 1;
}
#ifndef BARE
int main() {
  four *data;
  cudaMallocManaged(&data, 3 * sizeof *data);
  data[2] = {{5, 6, 7, 8}};
  pick<<<1, 2>>>(data, data + 2, 1);
  bool right = !cudaDeviceSynchronize() && data[0].items[3] == 8 && data[1].items[3] == 1;
  return cudaFree(data) || !right;
}
#endif
END
stock "${cuda[@]}" --offload-device-only -DBARE -include __clang_cuda_builtin_vars.h main.cu >stock.ll
has stock.ll 'alloca \[4 x float\], align 4'
ferry nvcc -arch=sm_90 -ptx main.cu -o main.ptx
has main.ptx '\.local \.align 16 '
for level in -O0 -O2; do
  holds c++ $level main.cu
  ferry run --check ./program
done
