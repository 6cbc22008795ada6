/* Streams and events. */
#include "api/driver/context.h"

static cudaError_t destroy_stream(void *stream) { return cudaStreamDestroy(stream); }
static cudaError_t destroy_event(void *event) { return cudaEventDestroy(event); }

static cudaError_t create_stream(CUstream *out_stream, unsigned flags, int priority) {
  DRIVER_TRY(cudaStreamCreateWithPriority(out_stream, flags, priority));
  return driver_context_own(*out_stream, destroy_stream);
}

static cudaError_t create_event(CUevent *out_event, unsigned flags) {
  DRIVER_TRY(cudaEventCreateWithFlags(out_event, flags));
  return driver_context_own(*out_event, destroy_event);
}

static cudaError_t get_context(CUstream stream, CUcontext *out_context) {
  int device;
  DRIVER_TRY(cudaStreamGetDevice(stream, &device));
  return DRIVER_GIVE(out_context, driver_context_on(device));
}

DRIVER_CALL(cuStreamCreate, NEEDS_CONTEXT, (CUstream * out_stream, unsigned flags),
            create_stream(out_stream, flags, 0))
DRIVER_CALL(cuStreamCreateWithPriority, NEEDS_CONTEXT,
            (CUstream * out_stream, unsigned flags, int priority),
            create_stream(out_stream, flags, priority))
DRIVER_CALL(cuStreamDestroy, NEEDS_INIT, (CUstream stream),
            driver_context_release(stream, destroy_stream))
DRIVER_ALIAS(cuStreamDestroy, cuStreamDestroy_v2);
DRIVER_CALL_ON_STREAM(cuStreamGetFlags, _ptsz, (CUstream stream, unsigned *out_flags),
                      cudaStreamGetFlags(stream, out_flags))
DRIVER_CALL_ON_STREAM(cuStreamGetPriority, _ptsz, (CUstream stream, int *out_priority),
                      cudaStreamGetPriority(stream, out_priority))
DRIVER_CALL_ON_STREAM(cuStreamGetId, _ptsz, (CUstream stream, unsigned long long *out_id),
                      cudaStreamGetId(stream, out_id))
DRIVER_CALL_ON_STREAM(cuStreamGetCtx, _ptsz, (CUstream stream, CUcontext *out_context),
                      get_context(stream, out_context))
DRIVER_CALL_ON_STREAM(cuStreamQuery, _ptsz, (CUstream stream), cudaStreamQuery(stream))
DRIVER_CALL_ON_STREAM(cuStreamSynchronize, _ptsz, (CUstream stream), cudaStreamSynchronize(stream))
DRIVER_CALL_ON_STREAM(cuStreamWaitEvent, _ptsz, (CUstream stream, CUevent event, unsigned flags),
                      cudaStreamWaitEvent(stream, event, flags))
DRIVER_CALL_ON_STREAM(cuStreamAddCallback, _ptsz,
                      (CUstream stream, CUstreamCallback callback, void *data, unsigned flags),
                      cudaStreamAddCallback(stream, (cudaStreamCallback_t)(void *)callback, data,
                                            flags))
DRIVER_CALL_ON_STREAM(cuLaunchHostFunc, _ptsz, (CUstream stream, CUhostFn function, void *data),
                      cudaLaunchHostFunc(stream, function, data))

DRIVER_CALL(cuEventCreate, NEEDS_CONTEXT, (CUevent * out_event, unsigned flags),
            create_event(out_event, flags))
DRIVER_CALL(cuEventDestroy, NEEDS_INIT, (CUevent event),
            driver_context_release(event, destroy_event))
DRIVER_ALIAS(cuEventDestroy, cuEventDestroy_v2);
DRIVER_CALL_ON_STREAM(cuEventRecord, _ptsz, (CUevent event, CUstream stream),
                      cudaEventRecord(event, stream))
DRIVER_CALL_ON_STREAM(cuEventRecordWithFlags, _ptsz,
                      (CUevent event, CUstream stream, unsigned flags),
                      cudaEventRecordWithFlags(event, stream, flags))
DRIVER_CALL(cuEventQuery, NEEDS_INIT, (CUevent event), cudaEventQuery(event))
DRIVER_CALL(cuEventSynchronize, NEEDS_INIT, (CUevent event), cudaEventSynchronize(event))
DRIVER_CALL(cuEventElapsedTime, NEEDS_INIT, (float *out_milliseconds, CUevent start, CUevent end),
            cudaEventElapsedTime(out_milliseconds, start, end))
DRIVER_ALIAS(cuEventElapsedTime_v2, cuEventElapsedTime);
