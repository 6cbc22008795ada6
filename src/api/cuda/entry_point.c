/* Finding the functions of ferry's driver API, for programs that do not link it. */
#include "api/cuda/call.h"
#include "support/layout.h"

#include <dlfcn.h>

CUDA_STREAM_CALL(GetDriverEntryPointByVersion,
                 (const char *name, void **out_function, unsigned version, unsigned long long flags,
                  enum cudaDriverEntryPointQueryResult *out_result),
                 (name, out_function, version, flags, out_result)) {
  CUDA_REQUIRE(name && out_function && flags <= cudaEnablePerThreadDefaultStream);
  FERRY_AUTO_FREE char *path = ferry_layout_path("lib/ferry/cuda/lib64/libcuda.so.1");
  /* After -static-libferry, it is loaded already and has no path. */
  void *driver = dlopen("libferry-cuda-driver.so.1", RTLD_NOW | RTLD_NOLOAD)
                     ?: dlopen(path, RTLD_NOW | RTLD_NODELETE);
  if (!driver)
    return cuda_report(cudaErrorInsufficientDriver, ferry_fail(FERRY_UNAVAILABLE, "%s", dlerror()));
  /* Its flags, results and errors have the same values as these. */
  cudaError_t (*find)(const char *, void **, unsigned, unsigned long long,
                      enum cudaDriverEntryPointQueryResult *) =
      dlsym(driver, "cuGetProcAddress_v2");
  if (flags == cudaEnableDefault && cuda_thread.per_thread)
    flags = cudaEnablePerThreadDefaultStream;
  cudaError_t error = find(name, out_function, version, flags, out_result);
  dlclose(driver);
  return error;
}

CUDA_STREAM_FORWARD(GetDriverEntryPoint,
                    (const char *name, void **out_function, unsigned long long flags,
                     enum cudaDriverEntryPointQueryResult *out_result),
                    do_GetDriverEntryPointByVersion(name, out_function, CUDART_VERSION, flags,
                                                    out_result))
