/* Calls that ferry lacks, but that common libraries name, so that those cannot load without them.
 * Each says once that it is not supported. */
#include "api/driver/call.h"

#include <stdatomic.h>

/* In C a name may stand for a later version of the call, so the symbol is given apart. */
#define REFUSE(name, ...)                                                                          \
  CUresult refuse_##name(void) __asm__(#name);                                                     \
  CUresult refuse_##name(void) {                                                                   \
    static atomic_bool has_warned;                                                                 \
    if (!atomic_exchange(&has_warned, true))                                                       \
      ferry_warn(__VA_ARGS__);                                                                     \
    return CUDA_ERROR_NOT_SUPPORTED;                                                               \
  }
#define LEFT_OUT(name) REFUSE(name, "ferry's CUDA driver does not support " #name)

REFUSE(cuGetExportTable,
       "this program uses NVIDIA's own CUDA runtime or libraries, which need undocumented parts of "
       "NVIDIA's driver; rebuild it with ferry-nvcc")

#include "api/driver/left_out.def"
