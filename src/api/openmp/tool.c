#include "api/openmp/tool.h"

#include "api/openmp/libomp.h"
#include "support/text.h"

#include <dlfcn.h>
#include <stdatomic.h>

FROM_LIBOMP void ompt_libomp_connect(ompt_start_tool_result_t *library);

/* A tool registers either form of a callback. The one that ends in _emi sees both endpoints. */
static struct {
  ompt_callback_device_initialize_t device_initialize;
  ompt_callback_device_finalize_t device_finalize;
  ompt_callback_device_load_t device_load;
  ompt_callback_device_unload_t device_unload;
  ompt_callback_target_t target;
  ompt_callback_target_emi_t target_emi;
  ompt_callback_target_data_op_t target_data_op;
  ompt_callback_target_data_op_emi_t target_data_op_emi;
  ompt_callback_target_submit_t target_submit;
  ompt_callback_target_submit_emi_t target_submit_emi;
} callbacks;

static ompt_data_t *(*get_task_data)(void), *(*get_target_task_data)(void);
static int host, device_count;
static _Atomic ompt_id_t last_id;

/* The construct that this thread is in. It is all zero in a routine such as omp_target_alloc. */
static _Thread_local struct construct {
  ompt_id_t id, operation;
  ompt_data_t data, *target_task;
  const void *caller;
} current;

static int initialise(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *data) {
  (void)initial_device, (void)data;
  ompt_get_callback_t get = (ompt_get_callback_t)lookup("ompt_get_callback");
#define FETCH(name) get(ompt_callback_##name, (ompt_callback_t *)&callbacks.name)
  FETCH(device_initialize);
  FETCH(device_finalize);
  FETCH(device_load);
  FETCH(device_unload);
  FETCH(target);
  FETCH(target_emi);
  FETCH(target_data_op);
  FETCH(target_data_op_emi);
  FETCH(target_submit);
  FETCH(target_submit_emi);
  get_task_data = (ompt_data_t * (*)(void)) lookup("ompt_get_task_data");
  get_target_task_data = (ompt_data_t * (*)(void)) lookup("ompt_get_target_task_data");
  return true;
}

static void finalise(ompt_data_t *data) {
  (void)data;
  for (int device = 0; callbacks.device_finalize && device < device_count; device++)
    callbacks.device_finalize(device);
}

static bool are_in_one_file(const void *a, const void *b) {
  Dl_info first, second;
  return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

/* libomp and this library define the name too. */
static bool is_users_tool(const void *start) {
  return start && !are_in_one_file(start, (const void *)ompt_libomp_connect) &&
         !are_in_one_file(start, &host);
}

/* Connecting starts libomp, which takes longer than all the rest of a short program. */
void ferry_omp_tool_connect(int host_number) {
  static ompt_start_tool_result_t library = {.initialize = initialise, .finalize = finalise};
  host = host_number;
  if (!ompt_libomp_connect)
    return;
  if (ferry_env("OMP_TOOL_LIBRARIES") || is_users_tool(dlsym(RTLD_DEFAULT, "ompt_start_tool")) ||
      is_users_tool(dlsym(RTLD_NEXT, "ompt_start_tool")))
    ompt_libomp_connect(&library);
}

bool ferry_omp_tool_watches_data(void) {
  return callbacks.target_data_op || callbacks.target_data_op_emi;
}

/* Without a look-up function, the tool knows that the device has no tracing interface. */
void ferry_omp_tool_device_found(int device, const char *type) {
  device_count = device + 1;
  if (callbacks.device_initialize)
    callbacks.device_initialize(device, type, NULL, NULL, NULL);
}

void ferry_omp_tool_image_loaded(int device, const char *file, struct ferry_bytes image) {
  if (callbacks.device_load)
    callbacks.device_load(device, file, -1, (void *)ompt_addr_none, image.size, (void *)image.data,
                          (void *)ompt_addr_none, (uintptr_t)image.data);
}

void ferry_omp_tool_image_unloaded(int device, struct ferry_bytes image) {
  if (callbacks.device_unload)
    callbacks.device_unload(device, (uintptr_t)image.data);
}

void ferry_omp_tool_construct(ompt_scope_endpoint_t endpoint, ompt_target_t kind, int device,
                              const void *caller) {
  if (!get_task_data)
    return;
  /* libomp has a task only for threads that it knows. */
  __kmpc_global_thread_num(NULL);
  if (endpoint == ompt_scope_begin)
    current = (struct construct){
        .id = ++last_id, .target_task = get_target_task_data(), .caller = caller};
  if (callbacks.target_emi)
    callbacks.target_emi(kind, endpoint, device, get_task_data(), current.target_task,
                         &current.data, caller);
  else if (callbacks.target)
    callbacks.target(kind, endpoint, device, get_task_data(), current.id, caller);
  if (endpoint == ompt_scope_end)
    current = (struct construct){0};
}

void ferry_omp_tool_launch(ompt_scope_endpoint_t endpoint, unsigned teams) {
  if (callbacks.target_submit_emi)
    callbacks.target_submit_emi(endpoint, &current.data, &current.operation, teams);
  else if (callbacks.target_submit && endpoint == ompt_scope_begin)
    callbacks.target_submit(current.id, ++last_id, teams);
}

void ferry_omp_tool_data(ompt_scope_endpoint_t endpoint, struct ferry_omp_data_event event) {
  if (!ferry_omp_tool_watches_data())
    return;
  struct place {
    void *address;
    int device;
  } from = {(void *)event.host, host}, to = {(void *)event.on_device, event.device};
  if (event.kind == ompt_target_data_transfer_from_device ||
      event.kind == ompt_target_data_delete) {
    struct place on_host = from;
    from = to;
    to = on_host;
  }
  if (callbacks.target_data_op_emi)
    callbacks.target_data_op_emi(endpoint, current.target_task, &current.data, &current.operation,
                                 event.kind, from.address, from.device, to.address, to.device,
                                 event.size, current.caller);
  else if (endpoint == ompt_scope_end)
    callbacks.target_data_op(current.id, ++last_id, event.kind, from.address, from.device,
                             to.address, to.device, event.size, current.caller);
}
