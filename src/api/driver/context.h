/* Contexts. All those of a device share the runtime's one context for it, and so its memory and its
 * default stream. A context that cuCtxCreate made also owns what is created while it is current. */
#pragma once

#include "api/driver/call.h"

/* The runtime API changes a thread's device, and so does a change of context. At the start of a
 * call the context follows the device, and at its end the device follows the context. */
void driver_context_follow_runtime(void);
void driver_context_guide_runtime(void);

cudaError_t driver_context_check_current(void);
/* Of the current context, which must exist. */
CUdevice driver_current_device(void);
/* The current context if it is of this device, else the device's primary one. */
CUcontext driver_context_on(CUdevice device);
cudaError_t driver_context_device(CUcontext context, CUdevice *out_device);

typedef cudaError_t (*driver_release)(void *object);
/* Gives the current context an object that was just made. */
cudaError_t driver_context_own(void *object, driver_release release);
/* Both take an object from its context, and the second releases it. */
void driver_context_disown(void *object, driver_release release);
cudaError_t driver_context_release(void *object, driver_release release);
