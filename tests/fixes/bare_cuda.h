// The least that clang needs to compile a launch.
#include <host_defines.h>

struct dim3 {
  dim3(unsigned = 1) {}
  unsigned x, y, z;
};
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
extern "C" int cudaDeviceSynchronize();
