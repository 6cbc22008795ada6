# Programs from ferry's first release call symbols that fill the structs of that time.
. "$(dirname "$0")/../lib.sh"

cat >stored.cu <<'END'
#include <assert.h>
#include <string.h>
extern "C" int old_properties(void *, int) __asm__("cudaGetDeviceProperties_ferry");
extern "C" int old_attributes(void *, const void *) __asm__("cudaFuncGetAttributes");
__global__ void kernel() {}
template <class T> T at(const char *bytes, size_t offset) { return *(const T *)(bytes + offset); }
int main() {
  alignas(8) char bytes[2048];
  memset(bytes, 7, sizeof bytes);
  assert(!old_properties(bytes, 0));
  assert(!strcmp(bytes + 256, "sm_86") && at<size_t>(bytes, 560) == 99 << 10);
  assert(at<int>(bytes, 616) == 8 && at<int>(bytes, 620) == 6 && at<int>(bytes, 624) == 32);
  assert(bytes[1128 - 1] == 0 && bytes[1128] == 7);
  memset(bytes, 7, sizeof bytes);
  assert(!old_attributes(bytes, (const void *)kernel));
  assert(at<int>(bytes, 24) == 1024 && bytes[56] == 7);
}
END
ferry c++ --offload-arch=sm_86 stored.cu -o stored
./stored
