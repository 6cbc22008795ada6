/* The back end's side of observers/observer.h. */
#pragma once

#include "observers/observer.h"

/* Null if nothing watches. It is set before `discover`. */
extern const struct ferry_observer *ferry_virtual_observer;

/* For each shared object of device code: once before any of it runs, and before it is closed.
 * `description` is what the instrument passes gave, or null. */
void ferry_virtual_code_loaded(const void *description, struct ferry_services *services);
void ferry_virtual_code_unloading(const void *description);

/* Whether the launch that this thread is in must run on it alone, on a schedule that does not
 * depend on time. */
bool ferry_virtual_runs_alone(void);

/* For the signal handler, with a bad access outside a kernel. True: return, to try it again. */
bool ferry_virtual_host_fault(void *address, void *instruction);

/* The back end's hooks while there is an observer. */
ferry_status ferry_observed_launch(void *device, void *stream, void *kernel,
                                   const struct ferry_launch *request);
struct ferry_observed_device ferry_observed_device(void *device);
