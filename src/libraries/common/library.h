/* What cuBLAS, cuRAND and cuFFT share. Each call becomes a piece of host work in a stream. On the
 * virtual GPU that work computes the result, and on an NVIDIA GPU it calls NVIDIA's library. */
#pragma once

#include "api/cuda/internal.h"
#include "support/alloc.h"
#include "support/status.h"

/* The call in progress, for traces and reports. Use it in the function that the program called. */
#define LIBRARY_ORIGIN(name) (&(struct ferry_origin){name, .caller = __builtin_return_address(0)})

typedef FERRY_LIST(struct ferry_access) library_accesses;

/* A shared library that is opened on first use, and stays open. */
struct library {
  const char *files[4]; /* tried in order */
  const char *advice;   /* for when none is there */
  void *_Atomic handle;
};

ferry_status library_function(struct library *library, const char *name, void **out_function);

/* Calls the function `name` of one of NVIDIA's libraries, which ferry declares alike. Gives a
 * ferry_status. */
#define LIBRARY_CALL(library, name, ...)                                                           \
  ({                                                                                               \
    void *function_;                                                                               \
    library_function(library, #name, &function_)                                                   \
        ?: library_result(#name, ((__typeof__(&name))function_)(__VA_ARGS__));                     \
  })
ferry_status library_result(const char *name, int result);

/* The device of a stream, if it is virtual or else if `vendors` can run on it. Otherwise it is
 * null, and stderr has the reason. */
const struct ferry_device_info *library_device(cudaStream_t stream, struct library *vendors,
                                               const struct ferry_origin *origin);

static inline bool library_is_virtual(const struct ferry_device_info *device) {
  return device->caps & FERRY_CAP_CPU;
}

/* These three say whether they succeeded, and leave the runtime's last error alone. */
bool library_submit(cudaStream_t stream, const struct ferry_work *work);
bool library_wait(cudaStream_t stream, const struct ferry_origin *origin);
/* Runs work on the current device, in a stream of its own, and waits for it. */
bool library_run_now(const struct ferry_work *work);

/* Waits for all of a device's work, before the state that it may use is freed. */
void library_finish(const struct ferry_device_info *device, const struct ferry_origin *origin);

/* Zeroed room for intermediate results, whose size the program chooses. */
ferry_status library_allocate(size_t count, size_t size, void **out_room);

/* Prints a failure as a warning about the call, frees it, and says whether there was one. */
bool library_warn(const struct ferry_origin *origin, ferry_status status);

/* For the GetProperty calls: a part of a version. False if there is no such part. */
bool library_property(int type, int major, int minor, int *out_value);
