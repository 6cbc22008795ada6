/* Access patterns whose costs can be worked out from NVIDIA's programming guide. Each kernel runs
 * as two blocks of one warp, unless it says otherwise, and the test looks at the line that has its
 * name. */
#include <initializer_list>

#define T threadIdx.x

__global__ void coalesced(const float *in, float *out) {
  float value = in[T]; // coalesced
  out[T] = value;
}

__global__ void misaligned(const float *in, float *out) {
  float value = in[T + 1]; // misaligned
  out[T] = value;
}

__global__ void permuted(const float *in, float *out) {
  float value = in[T * 13 % 32]; // permuted
  out[T] = value;
}

__global__ void strided(const float *in, float *out) {
  float value = in[2 * T]; // strided
  out[T] = value;
}

__global__ void scattered(const float *in, float *out) {
  float value = in[32 * T]; // scattered
  out[T] = value;
}

__global__ void broadcast(const float *in, float *out) {
  float value = in[T / 32]; // broadcast
  out[T] = value;
}

__global__ void vectors(const float4 *in, float *out) {
  float4 value = in[T]; // vectors
  out[T] = value.x * value.y + value.z * value.w;
}

struct Point {
  float x, y, z;
};
__global__ void member(const Point *in, float *out) {
  float value = in[T].y; // member
  out[T] = value;
}

template <class Type> __device__ __forceinline__ const Type *filled_tile() {
  __shared__ Type tile[33 * 32];
  for (int i = T; i < 33 * 32; i += 32)
    tile[i] = i;
  __syncthreads();
  return tile;
}

__global__ void banks(float *out, int stride) {
  const float *tile = filled_tile<float>();
  float one = tile[T * stride];       // banks_in_order
  float two = tile[T * 2 * stride];   // banks_stride_2
  float odd = tile[T * 33 * stride];  // banks_padded_column
  float all = tile[T * 32 * stride];  // banks_column
  float same = tile[T / 16 * stride]; // banks_broadcast
  out[T] = one + two + odd + all + same;
}

__global__ void wide_banks(double *out) {
  const double *tile = filled_tile<double>();
  double value = tile[T ^ 1]; // banks_doubles
  out[T] = value;
}

__global__ void atomics(int *bins) {
  atomicAdd(bins, 1);              // one_bin
  atomicAdd(bins + 32 + T / 4, 1); // eight_bins
}

/* The even and the odd lanes store in different turns, so their stores are different requests. */
__global__ void alternating(float *out, int turns) {
#pragma unroll 1
  for (int i = 0; i < turns; i++)
    if ((i ^ T) & 1)
      out[32 * (i % 16) + T] = i; // alternating
}

__device__ __noinline__ float fetch(const float *in, int index) {
  return in[index]; // called
}

__global__ void calls(const float *in, float *out, int turns) {
  float sum = T % 2 ? fetch(in, T) : 0;
#pragma unroll 1
  for (int i = 0; i < turns; i++)
    sum = sum * sum + fetch(in, T + 32 * i); // operations
  out[T] = sum;
}

/* Lane T goes round T + 1 times, in each of three outer rounds. */
__global__ void uneven(float *out, int turns) {
  float value = T;
#pragma unroll 1
  for (int outer = 0; outer < turns; outer++)
#pragma unroll 1
    for (int i = 0; i <= T; i++)
      value = __builtin_fmaf(value, value, 1); // uneven
  out[T] = value;
}

/* A matrix of SIZE by SIZE, in blocks of 32 by 8. */
enum { SIZE = 64 };
#define X (blockIdx.x * 32 + threadIdx.x)
#define Y (blockIdx.y * 32 + threadIdx.y)

__global__ void transpose_naive(const float *in, float *out) {
  for (int i = 0; i < 32; i += 8)
    out[X * SIZE + Y + i] = in[(Y + i) * SIZE + X];
}

template <int Padding> __global__ void transpose_tiled(const float *in, float *out) {
  __shared__ float tile[32][32 + Padding];
  for (int i = 0; i < 32; i += 8)
    tile[threadIdx.y + i][threadIdx.x] = in[(Y + i) * SIZE + X];
  __syncthreads();
  out += (blockIdx.x * 32 + threadIdx.y) * SIZE + blockIdx.y * 32 + threadIdx.x;
  for (int i = 0; i < 32; i += 8)
    out[i * SIZE] = tile[threadIdx.x][threadIdx.y + i];
  // </td><script>document.title=1</script>&amp;
}

int main() {
  float *in, *out;
  cudaMalloc(&in, SIZE * SIZE * sizeof(float));
  cudaMalloc(&out, SIZE * SIZE * sizeof(float));
  cudaMemset(in, 0, SIZE * SIZE * sizeof(float));
  for (auto kernel : {coalesced, misaligned, permuted, strided, scattered, broadcast})
    kernel<<<2, 32>>>(in, out);
  vectors<<<2, 32>>>((float4 *)in, out);
  member<<<2, 32>>>((Point *)in, out);
  banks<<<2, 32>>>(out, 1);
  wide_banks<<<2, 32>>>((double *)out);
  atomics<<<2, 32>>>((int *)out);
  alternating<<<2, 32>>>(out, 3000);
  calls<<<2, 32>>>(in, out, 5);
  uneven<<<2, 32>>>(out, 3);
  for (auto kernel : {transpose_naive, transpose_tiled<0>, transpose_tiled<1>})
    kernel<<<dim3(2, 2), dim3(32, 8)>>>(in, out);
  return cudaDeviceSynchronize();
}
