#include "backends/cuda/driver.h"

#include "backends/hardware/kernel.h"
#include "support/file.h"
#include "support/text.h"

#include <string.h>

struct ferry_cu_functions ferry_cu;

static const struct meaning {
  CUresult result;
  enum ferry_code code;
  const char *advice;
} meanings[] = {
    {CUDA_ERROR_OUT_OF_MEMORY, FERRY_NO_MEMORY, NULL},
    {CUDA_ERROR_DEINITIALIZED, FERRY_DRIVER,
     "the driver has shut down as the process exits; finish GPU work before main returns"},
    {CUDA_ERROR_STUB_LIBRARY, FERRY_DRIVER,
     "this libcuda is the toolkit's stub for linking; take its folder off LD_LIBRARY_PATH"},
    {CUDA_ERROR_DEVICE_UNAVAILABLE, FERRY_DRIVER,
     "another process may hold the GPU in exclusive mode; see nvidia-smi"},
    {CUDA_ERROR_NO_DEVICE, FERRY_UNAVAILABLE, "check CUDA_VISIBLE_DEVICES"},
    {CUDA_ERROR_SYSTEM_NOT_READY, FERRY_DRIVER, "start the service nvidia-fabricmanager"},
    {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, FERRY_DRIVER,
     "libcuda and the kernel module differ in version; reboot after a driver update"},
    {CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, FERRY_DRIVER,
     "libcuda is newer than the kernel module; reboot, or remove the cuda-compat package"},
    {CUDA_ERROR_NOT_SUPPORTED, FERRY_UNSUPPORTED, NULL},
    {CUDA_ERROR_NOT_FOUND, FERRY_NOT_FOUND, NULL},
    /* The runtime answers FERRY_NO_IMAGE by trying the bundle's next image. */
    {CUDA_ERROR_INVALID_IMAGE, FERRY_NO_IMAGE, "the cubin may be from a newer toolkit"},
    {CUDA_ERROR_INVALID_SOURCE, FERRY_NO_IMAGE, "the cubin may be from a newer toolkit"},
    {CUDA_ERROR_NO_BINARY_FOR_GPU, FERRY_NO_IMAGE, NULL},
    {CUDA_ERROR_UNSUPPORTED_PTX_VERSION, FERRY_NO_IMAGE, "update the NVIDIA driver"},
    {CUDA_ERROR_INVALID_PTX, FERRY_COMPILE, NULL},
    {CUDA_ERROR_JIT_COMPILER_NOT_FOUND, FERRY_COMPILE,
     "install the driver's libnvidia-ptxjitcompiler, or build where ptxas is installed"},
    {CUDA_ERROR_JIT_COMPILATION_DISABLED, FERRY_COMPILE, "unset CUDA_DISABLE_PTX_JIT"},
    {CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, FERRY_RESOURCES, "use fewer threads in a block"},
    {CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, FERRY_RESOURCES, "use fewer blocks"},
    {CUDA_ERROR_INVALID_CLUSTER_SIZE, FERRY_BAD_LAUNCH, NULL},
    {CUDA_ERROR_ILLEGAL_ADDRESS, FERRY_BAD_ACCESS, FERRY_FAULT_ADVICE},
    {CUDA_ERROR_INVALID_ADDRESS_SPACE, FERRY_BAD_ACCESS, FERRY_FAULT_ADVICE},
    {CUDA_ERROR_INVALID_PC, FERRY_BAD_ACCESS, FERRY_FAULT_ADVICE},
    {CUDA_ERROR_MISALIGNED_ADDRESS, FERRY_MISALIGNED, FERRY_FAULT_ADVICE},
    {CUDA_ERROR_HARDWARE_STACK_ERROR, FERRY_STACK_OVERFLOW, FERRY_FAULT_ADVICE},
    {CUDA_ERROR_ILLEGAL_INSTRUCTION, FERRY_TRAPPED, FERRY_FAULT_ADVICE},
    {CUDA_ERROR_LAUNCH_FAILED, FERRY_TRAPPED, FERRY_FAULT_ADVICE},
    {CUDA_ERROR_ASSERT, FERRY_ASSERTED, NULL},
    {CUDA_ERROR_LAUNCH_TIMEOUT, FERRY_DEVICE_LOST,
     "a GPU that drives a display ends kernels that run for seconds"},
    {CUDA_ERROR_ECC_UNCORRECTABLE, FERRY_DEVICE_LOST, NULL},
    {CUDA_ERROR_NVLINK_UNCORRECTABLE, FERRY_DEVICE_LOST, NULL},
    {CUDA_ERROR_CONTEXT_IS_DESTROYED, FERRY_DEVICE_LOST, NULL},
};

ferry_status ferry_cu_fail(const char *function, CUresult result) {
  struct meaning meaning = {result, FERRY_DRIVER, NULL};
  for (size_t i = 0; i < FERRY_COUNT(meanings); i++)
    if (meanings[i].result == result)
      meaning = meanings[i];
  const char *name = NULL, *text = NULL;
  int length = (int)strcspn(function, "_"); /* without the version suffix */
  ferry_status status =
      ferry_cu.cuGetErrorName(result, &name) || ferry_cu.cuGetErrorString(result, &text)
          ? ferry_fail(meaning.code, "%.*s failed with error %d", length, function, result)
          : ferry_fail(meaning.code, "%.*s failed with %s (%s)", length, function, name, text);
  return meaning.advice ? ferry_library_advise(status, meaning.code, meaning.advice) : status;
}

static ferry_status open_library(void) {
  static const char *const names[] = {FERRY_CUDA_FUNCTIONS(FERRY_LIBRARY_NAME) NULL};
  const char *chosen = ferry_env("FERRY_CUDA_DRIVER");
  bool certain = chosen || ferry_file_exists("/dev/nvidiactl");
  /* A module that makes its nodes on first use (or a container that was given no GPU), WSL with any
   * vendor's GPU, and Jetson. */
  if (!certain && !ferry_file_exists("/proc/driver/nvidia") && !ferry_file_exists("/dev/dxg") &&
      !ferry_file_exists("/dev/nvgpu"))
    return ferry_fail(FERRY_UNAVAILABLE, "no NVIDIA GPU: there is no /dev/nvidiactl");

  const char *const paths[] = {chosen ? chosen : "libcuda.so.1", NULL};
  ferry_status status = ferry_library_open(paths, names, &ferry_cu);
  if (!status)
    return NULL;
  if (chosen)
    return ferry_library_advise(status, FERRY_DRIVER,
                                "FERRY_CUDA_DRIVER must name NVIDIA's libcuda.so.1, or be unset");
  if (ferry_status_code(status) == FERRY_UNSUPPORTED)
    return ferry_library_advise(status, FERRY_DRIVER, "update the NVIDIA driver to 520 or later");
  return ferry_library_advise(status, certain ? FERRY_DRIVER : FERRY_UNAVAILABLE,
                              "install the NVIDIA driver's library (Debian: libcuda1; Docker: run "
                              "with --gpus), or name it in FERRY_CUDA_DRIVER");
}

ferry_status ferry_cu_start(int *out_version) {
  FERRY_TRY(open_library());
  CUresult result = ferry_cu.cuInit(0);
  if (result == CUDA_ERROR_UNKNOWN)
    return ferry_library_advise(ferry_cu_fail("cuInit", result), FERRY_DRIVER,
                                "check that nvidia-smi works and that /dev/nvidia-uvm exists "
                                "(nvidia-modprobe -u -c 0)");
  FERRY_TRY(ferry_cu_check("cuInit", result));
  return CUDA_CALL(cuDriverGetVersion, out_version);
}
