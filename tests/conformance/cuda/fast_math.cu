// The fast forms keep the bounds of the CUDA programming guide, and copies of records are whole.
#include "check.h"

#include <float.h>

__device__ bool within_ulp(float found, double wanted, double ulp) {
  return fabs(found - wanted) <=
         ulp * ldexp((double)FLT_EPSILON, ilogb(fmax(fabs(wanted), (double)FLT_MIN)));
}

__global__ void sweep() {
  float unit = (blockIdx.x * blockDim.x + threadIdx.x + 0.5f) / (gridDim.x * blockDim.x);
  float angle = (2 * unit - 1) * 3.1415926f, near_one = 0.5f + 1.5f * unit;
  float exponent = 180 * unit - 100, wide = exp2f(250 * unit - 140);
  CHECK(fabs(__sinf(angle) - sin((double)angle)) <= exp2(-21.19));
  CHECK(fabs(__cosf(angle) - cos((double)angle)) <= exp2(-21.19));
  CHECK(fabs(__logf(near_one) - log((double)near_one)) <= exp2(-21.41));
  CHECK(fabs(__log2f(near_one) - log2((double)near_one)) <= exp2(-22.0));
  CHECK(within_ulp(__expf(exponent), exp((double)exponent), 2.5 + fabs(1.173 * exponent)));
  CHECK(within_ulp(rsqrtf(wide), 1 / sqrt((double)wide), 2));
  CHECK(within_ulp(__fdividef(near_one, angle), (double)near_one / angle, 2));
  if (wide < 0.5f || wide > 2)
    CHECK(within_ulp(__log2f(wide), log2((double)wide), 2));
}

__global__ void special_values() {
  float zero = opaque(0.f), infinity = opaque(INFINITY);
  CHECK(__expf(-infinity) == 0 && __expf(infinity) == infinity && __expf(zero) == 1);
  CHECK(__logf(zero) == -infinity && __logf(infinity) == infinity && isnan(__logf(zero - 1)));
  CHECK(isnan(__expf(opaque(NAN))) && isnan(__sinf(infinity)));
  CHECK(rsqrtf(zero) == infinity && rsqrtf(infinity) == 0);
  CHECK(fabsf(__powf(zero + 2, 10) - 1024) < 0.01f);
  CHECK(__dp4a(opaque(0x01ff0203), 0x02030405, 100) == 100 + 2 - 3 + 8 + 15);
  CHECK(__dp4a(opaque(0x01ff0203u), 0x02030405u, 0u) == 2 + 765 + 8 + 15);
  CHECK(__dp2a_lo(opaque((int)0xfffe0003), 0x010204ff, 1) == 1 - 3 - 8);
  CHECK(__dp2a_hi(opaque(0xfffe0003u), 0x010204ffu, 1u) == 1 + 6 + 0xfffe);
}

template <class T, int Count> struct Record {
  T fields[Count];
};

template <class T, int Count> __global__ void copy_record(Record<T, Count> *records) {
  records[1] = records[0];
}

template <class T, int Count> static void check_copy() {
  Record<T, Count> *records;
  const size_t size = sizeof *records;
  OK(cudaMallocManaged(&records, 3 * size));
  unsigned char *bytes = (unsigned char *)records;
  for (size_t i = 0; i < 3 * size; i++)
    bytes[i] = i < size ? i * 7 + 1 : 0;
  copy_record<<<1, 1>>>(records);
  OK(cudaDeviceSynchronize());
  CHECK(memcmp(bytes, bytes + size, size) == 0 && bytes[2 * size] == 0);
  OK(cudaFree(records));
}

__global__ void read_only(const float4 *in, const char *letters) {
  CHECK(__ldg(in + 1).z == 7 && __ldg(&in->y) == 2 && __ldg(letters + 1) == 'b');
}

int main() {
  sweep<<<16, 128>>>();
  special_values<<<1, 1>>>();
  check_copy<float4, 8>();
  check_copy<double, 41>();
  check_copy<short, 77>();

  float4 *in;
  OK(cudaMallocManaged(&in, 3 * sizeof *in));
  in[0] = make_float4(1, 2, 3, 4), in[1] = make_float4(5, 6, 7, 8);
  memcpy(in + 2, "abc", 4);
  read_only<<<1, 1>>>(in, (const char *)(in + 2));
  int status = finish();
  OK(cudaFree(in));
  return status;
}
