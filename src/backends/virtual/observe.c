#include "backends/virtual/observe.h"

#include "backends/virtual/device.h"
#include "backends/virtual/module.h"

const struct ferry_observer *ferry_virtual_observer;

static _Thread_local bool alone;

struct launch {
  struct ferry_observed_launch observed;
  void *device, *kernel;
};

void ferry_virtual_code_loaded(const void *description, struct ferry_services *services) {
  if (ferry_virtual_observer && ferry_virtual_observer->add_code)
    ferry_virtual_observer->add_code(description, services);
}

void ferry_virtual_code_unloading(const void *description) {
  if (ferry_virtual_observer && ferry_virtual_observer->remove_code)
    ferry_virtual_observer->remove_code(description);
}

bool ferry_virtual_runs_alone(void) { return alone; }

bool ferry_virtual_host_fault(void *address, void *instruction) {
  const struct ferry_observer *observer = ferry_virtual_observer;
  return observer && observer->host_fault && observer->host_fault(address, instruction);
}

static ferry_status prepare(const struct ferry_observed_launch *observed) {
  const struct launch *launch = (const struct launch *)observed;
  return ferry_virtual_prepare(launch->device, launch->kernel, observed->request);
}

static ferry_status run(const struct ferry_observed_launch *observed, enum ferry_spread spread) {
  const struct launch *launch = (const struct launch *)observed;
  /* A kernel's call to the host may launch another kernel on this thread. */
  bool outer = alone;
  alone = spread == FERRY_ON_ONE_THREAD;
  ferry_status status =
      ferry_virtual_launch(launch->device, NULL, launch->kernel, observed->request);
  alone = outer;
  return status;
}

ferry_status ferry_observed_launch(void *device, void *stream, void *kernel,
                                   const struct ferry_launch *request) {
  (void)stream;
  struct launch launch = {
      {.request = request,
       .kernel = ((const struct ferry_virtual_kernel *)kernel)->name,
       .host_only_waits = ((const struct ferry_virtual_device *)device)->host.only_waits,
       .prepare = prepare,
       .run = run},
      device,
      kernel};
  return ferry_virtual_observer->launch(&launch.observed);
}

struct ferry_observed_device ferry_observed_device(void *device) {
  return (struct ferry_observed_device){.handle = device,
                                        .allocate = ferry_virtual_allocate,
                                        .release = ferry_virtual_release,
                                        .copy = ferry_virtual_copy,
                                        .fill = ferry_virtual_fill};
}
