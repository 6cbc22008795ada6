# A cuFFT plan for several devices leaves each its documented part, and gives one device's result.
. "$(dirname "$0")/../lib.sh"

cat >spread.c <<'END'
#include <assert.h>
#include <cufftXt.h>
#include <string.h>
enum { X = 5, Y = 4, BYTES = X * Y * sizeof(cufftComplex) };
int main(void) {
  cufftComplex given[X][Y], wanted[X][Y], got[X][Y], *whole;
  for (int i = 0; i < X * Y; i++)
    given[i / Y][i % Y] = make_cuComplex(i * 7 % 11, i % 3);
  cufftHandle single, spread;
  size_t sizes[2] = {1, 1};
  assert(!cudaMalloc((void **)&whole, BYTES) && !cudaMemcpy(whole, given, BYTES, cudaMemcpyDefault));
  assert(!cufftCreate(&single));
  assert(!cufftXtMakePlanMany(single, 2, (long long[]){X, Y}, 0, 1, 0, CUDA_C_32F, 0, 1, 0,
                              CUDA_C_32F, 1, sizes, CUDA_C_32F));
  assert(!cufftXtExec(single, whole, whole, CUFFT_FORWARD));
  assert(!cudaMemcpy(wanted, whole, BYTES, cudaMemcpyDefault) && !cudaFree(whole));

  cudaLibXtDesc *data, *natural;
  assert(!cufftCreate(&spread) && cufftXtSetGPUs(spread, 2, (int[]){0, 2}) == CUFFT_INVALID_DEVICE);
  assert(!cufftXtSetGPUs(spread, 2, (int[]){1, 0}));
  assert(!cufftMakePlan2d(spread, X, Y, CUFFT_C2C, sizes) && sizes[1] == 0);
  assert(!cufftXtMalloc(spread, &data, CUFFT_XT_FORMAT_INPLACE));
  assert(!cufftXtMalloc(spread, &natural, CUFFT_XT_FORMAT_INPLACE));
  assert(!cufftXtMemcpy(spread, data, given, CUFFT_COPY_HOST_TO_DEVICE));
  assert(!cufftXtExecDescriptorC2C(spread, data, data, CUFFT_FORWARD));
  assert(!cufftXtMemcpy(spread, got, data, CUFFT_COPY_DEVICE_TO_HOST) && !memcmp(got, wanted, BYTES));
  assert(wanted[0][0].y == 19);

  /* The second device has the last two columns, and in the natural order the last two rows. */
  assert(!cufftXtMemcpy(spread, natural, data, CUFFT_COPY_DEVICE_TO_DEVICE));
  assert(!cudaMemcpy(got, data->descriptor->data[1], sizeof *got, cudaMemcpyDefault));
  assert(!memcmp(&got[0][2], &wanted[1][2], 2 * sizeof **got));
  assert(!cudaMemcpy(got, natural->descriptor->data[1], 2 * sizeof *got, cudaMemcpyDefault));
  assert(!memcmp(got, wanted[3], 2 * sizeof *got));
  int current = -1;
  assert(!cudaGetDevice(&current) && current == 0);
  return cufftXtFree(data) || cufftXtFree(natural) || cufftDestroy(spread) || cufftDestroy(single);
}
END
ferry cc spread.c -lcudart -lcufft -o spread
export FERRY_DEVICE=virtual FERRY_VIRTUAL_DEVICES=2
./spread
exits 0 ferry run --check ./spread
lacks err 'error|warning'
