# A .cu file may declare the C library again, and may free a block that another object allocated.
. "$(dirname "$0")/../lib.sh"

cat >take.cu <<'END'
#include <algorithm>
#include <cstring>
#include <malloc.h>
#include <memory>
extern "C" int puts(const char *);
extern "C" double atof(const char *);
extern "C" void *malloc(size_t);
extern "C" __device__ int printf(const char *, ...);
double drand48();
__global__ void take(void **at) {
  char text[8];
  std::memcpy(text, "x=-2.5", 7);
  printf("%d\n", std::abs((int)(2 * atof(std::strchr(text, '=') + 1))));
  *at = malloc(8);
}
void give_back(void **);
int main() {
  std::unique_ptr<FILE, decltype(&fclose)> file(tmpfile(), fclose);
  char word[] = "HOST";
  std::transform(word, word + 4, word, ::tolower);
  void **at;
  cudaMalloc(&at, sizeof *at);
  take<<<1, 1>>>(at);
  cudaDeviceSynchronize();
  puts(word);
  give_back(at);
  return cudaDeviceSynchronize() != cudaSuccess;
}
END
cat >give.cu <<'END'
__global__ void give(void **at) { free(*at); }
void give_back(void **at) { give<<<1, 1>>>(at); }
END
ferry-nvcc -O2 -c take.cu give.cu
ferry-nvcc take.o give.o -o heaps
exits 0 ./heaps
same "$(xargs <out)" "5 host"
