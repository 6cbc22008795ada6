/* The program's own host functions. */
#include "ferry/rpc.h"
#include "runtime/rpc/call.h"
#include "runtime/rpc/server.h"
#include "support/alloc.h"
#include "support/table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct registration {
  ferry_host_function function;
  void *context;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_table registrations;
static _Thread_local unsigned calls_from_kernels;

bool ferry_rpc_in_host_function(void) { return calls_from_kernels; }

void ferry_host_register(const char *name, ferry_host_function function, void *context) {
  pthread_mutex_lock(&lock);
  struct registration *registration = ferry_table_get(&registrations, name, strlen(name));
  if (!registration) {
    registration = ferry_alloc(1, sizeof *registration);
    ferry_table_put(&registrations, name, strlen(name), registration);
  }
  *registration = (struct registration){function, context};
  pthread_mutex_unlock(&lock);
}

/* Returns false if there is no such function. */
static bool invoke(const char *name, const struct ferry_buffer *input, struct ferry_buffer *output,
                   int64_t *out_result) {
  pthread_mutex_lock(&lock);
  const struct registration *entry = ferry_table_get(&registrations, name, strlen(name));
  struct registration found = entry ? *entry : (struct registration){0};
  pthread_mutex_unlock(&lock);
  if (!found.function)
    return false;
  if (output->size)
    memset(output->data, 0, output->size);
  *out_result = found.function(found.context, input->data, input->size, output->data, output->size);
  return true;
}

static void report_missing(const char *name) {
  fflush(stdout);
  ferry_status_report(
      ferry_fail(FERRY_NOT_FOUND,
                 "no host function is called '%s'; pass it to ferry_host_register first", name));
}

int64_t ferry_host_call(const char *name, const void *input, size_t input_size, void *output,
                        size_t output_size) {
  struct ferry_buffer copy = {0};
  ferry_buffer_append(&copy, input ? input : "", input_size);
  int64_t result;
  if (!invoke(name, &copy, &(struct ferry_buffer){.data = output, .size = output_size}, &result)) {
    report_missing(name);
    abort();
  }
  ferry_buffer_free(&copy);
  return result;
}

static int64_t call_by_name(struct ferry_rpc_call *call) {
  const char *name = call->frames[0].data;
  struct ferry_buffer *output = &call->output;
  output->data = ferry_grow(output->data, &output->capacity, call->words[0], 1);
  output->size = call->words[0];
  int64_t result = 0;
  calls_from_kernels++;
  call->reply[1] = invoke(name, &call->frames[1], output, &result);
  calls_from_kernels--;
  if (!call->reply[1] && !atomic_exchange(&call->program->asserted, true))
    report_missing(name);
  return result;
}

/* LLVM's rpc_host_call. */
static int64_t call_by_address(struct ferry_rpc_call *call) {
  return (int64_t)((unsigned long long (*)(void *))call->words[0])(call->frames[0].data);
}

const struct ferry_rpc_service *ferry_rpc_function_service(uint32_t opcode) {
  switch (opcode) {
    FERRY_RPC_SERVE(FERRY_RPC_CALL_NAME, "RRr!Ss", call_by_name)
    FERRY_RPC_SERVE(FERRY_RPC_CALL_ADDRESS, "Rr!s", call_by_address)
  }
  return NULL;
}
