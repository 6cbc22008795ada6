/* Entering and leaving a call, errors' names, and finding calls by name. */
#include "api/driver/call.h"

#include "api/driver/context.h"
#include "runtime/observe.h"
#include "support/file.h"
#include "support/text.h"

#include <dlfcn.h>
#include <string.h>

static _Thread_local struct ferry_origin current_call;

cudaError_t driver_enter(const char *name, const void *caller, enum driver_need need,
                         bool per_thread) {
  current_call = (struct ferry_origin){.action = name, .caller = caller};
  __ferry_cuda_call_as(name, caller);
  if (per_thread)
    __ferry_cuda_call_per_thread();
  /* libgomp learns by this error that it must put off freeing memory. */
  if (need != NEEDS_NOTHING && __ferry_cuda_in_callback())
    return cudaErrorNotPermitted;
  driver_context_follow_runtime();
  /* cuInit starts the runtime. A program that has used the runtime API need not call it. */
  if (need != NEEDS_NOTHING && !__ferry_cuda_has_started())
    return cudaErrorInitializationError;
  return need == NEEDS_CONTEXT ? driver_context_check_current() : cudaSuccess;
}

/* Null for a number that is no CUresult. */
static const char *name_of(int result) {
  switch (result) {
#define __FERRY_RESULT(value, name)                                                                \
  case value:                                                                                      \
    return #name;
#include <ferry/driver/results.def>
#undef __FERRY_RESULT
  }
  return NULL;
}

static CUresult result_of(cudaError_t error) {
  if (name_of(error))
    return (CUresult)error;
  if (error == cudaErrorInvalidDeviceFunction)
    return CUDA_ERROR_INVALID_HANDLE;
  if (error == cudaErrorInvalidSymbol)
    return CUDA_ERROR_NOT_FOUND;
  /* The runtime's other codes below this one all name a wrong argument. */
  return error < cudaErrorNoDevice ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_UNKNOWN;
}

CUresult driver_leave(cudaError_t error) {
  driver_context_guide_runtime();
  __ferry_cuda_call_as(NULL, NULL);
  CUresult result = result_of(error);
  if (result && result != CUDA_ERROR_NOT_READY && ferry_process_observer())
    ferry_process_observer()->call_failed(&current_call, name_of(result), true);
  return result;
}

/* Under `ferry run`, ferry's own CUDA back end may take this library for NVIDIA's. */
static bool is_ferry_itself(const void *caller) {
  Dl_info library;
  return dladdr(caller, &library) &&
         ferry_after_prefix(ferry_path_name(library.dli_fname), "libferry-");
}

static cudaError_t initialise(unsigned flags, const void *caller) {
  DRIVER_REQUIRE(!flags);
  if (is_ferry_itself(caller))
    return cudaErrorNoDevice;
  return cudaGetDeviceCount(&(int){0});
}

DRIVER_CALL(cuInit, NEEDS_NOTHING, (unsigned flags), initialise(flags, __builtin_return_address(0)))
DRIVER_CALL(cuDriverGetVersion, NEEDS_NOTHING, (int *out_version),
            DRIVER_GIVE(out_version, CUDA_VERSION))

static CUresult give_text(CUresult result, const char *text, const char **out_text) {
  if (out_text)
    *out_text = name_of(result) ? text : NULL;
  return out_text && *out_text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult result, const char **out_name) {
  return give_text(result, name_of(result), out_name);
}

CUresult cuGetErrorString(CUresult result, const char **out_text) {
  return give_text(result, cudaGetErrorString((cudaError_t)result), out_text);
}

/* A symbol that a name stands for, from a version of CUDA on. Null marks one that ferry lacks. */
struct symbol {
  const char *name;
  int since;
  const char *symbol, *per_thread_suffix;
};

/* The first row that fits counts. These calls have changed their parameters over time. */
static const struct symbol symbols[] = {
    {"cuCtxCreate", 12050, "cuCtxCreate_v4", ""},
    {"cuCtxCreate", 11040, "cuCtxCreate_v3", ""},
    {"cuGetProcAddress", 12000, "cuGetProcAddress_v2", ""},
    {"cuGetProcAddress", 0, "cuGetProcAddress", ""},
    {"cuStreamGetCaptureInfo", 12030, NULL, ""},
    {"cuStreamGetCtx", 12050, NULL, ""},
    {"cuMemAdvise", 12020, NULL, ""},
    {"cuMemPrefetchAsync", 12020, NULL, ""},
    {"cuGraphGetEdges", 12030, NULL, ""},
    {"cuGraphAddDependencies", 12030, NULL, ""},
    {"cuGraphRemoveDependencies", 12030, NULL, ""},
    {"cuGraphExecUpdate", 12000, "cuGraphExecUpdate_v2", ""},
    {"cuGraphExecUpdate", 0, NULL, ""},
    {"cuStreamGetCaptureInfo", 11030, "cuStreamGetCaptureInfo_v2", "_ptsz"},
    {"cuStreamGetCaptureInfo", 0, NULL, ""},
    {"cuGetExportTable", 0, "cuGetExportTable", ""},
#define __FERRY_CU(name, version, per_thread, ...) {#name, 0, #name #version, #per_thread},
#include <ferry/driver/calls.def>
#undef __FERRY_CU
};

/* The process may hold NVIDIA's library too, so the search is in this one alone. */
static void *own_symbol(const char *name) {
  Dl_info self;
  dladdr(symbols, &self);
  void *library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void *address = dlsym(library, name);
  dlclose(library);
  return address;
}

static void *find_call(const char *name, int version, bool per_thread) {
  for (size_t i = 0; i < FERRY_COUNT(symbols); i++) {
    const struct symbol *row = &symbols[i];
    if (version < row->since || strcmp(name, row->name) != 0)
      continue;
    if (!row->symbol)
      return NULL;
    FERRY_AUTO_FREE char *symbol =
        ferry_format("%s%s", row->symbol, per_thread ? row->per_thread_suffix : "");
    return own_symbol(symbol);
  }
  return NULL;
}

CUresult cuGetProcAddress(const char *name, void **out_function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *out_found) {
  if (!name || !out_function || version > CUDA_VERSION ||
      flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
    return CUDA_ERROR_INVALID_VALUE;
  *out_function = find_call(name, version, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
  if (out_found)
    *out_found = *out_function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return CUDA_SUCCESS;
}

CUresult first_get_proc_address(const char *name, void **out_function, int version,
                                cuuint64_t flags) __asm__("cuGetProcAddress");

CUresult first_get_proc_address(const char *name, void **out_function, int version,
                                cuuint64_t flags) {
  CUresult result = cuGetProcAddress(name, out_function, version, flags, NULL);
  return result || *out_function ? result : CUDA_ERROR_NOT_FOUND;
}
