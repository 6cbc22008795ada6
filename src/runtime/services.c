/* What the runtime gives a program that asks for it: the environment, and a way to call the host.
 */
#include "abi/program.h"
#include "runtime/objects.h"
#include "runtime/rpc/server.h"

#include <string.h>
#include <unistd.h>

ferry_status rt_program_add_environment(struct ferry_program *program) {
  void *symbol;
  FERRY_TRY(ferry_status_optional(
      ferry_program_global(program, FERRY_ENVIRONMENT_SYMBOL, &symbol, NULL)));
  if (!symbol || !environ)
    return NULL;
  /* A whole program is given its environment at its start, and may then empty it. */
  struct ferry_kernel *begin;
  FERRY_TRY(ferry_status_optional(ferry_program_kernel(program, "_begin", &begin)));
  if (begin)
    return NULL;
  FERRY_TRY(ferry_memory_copy_strings(program->device, environ, &program->environment));
  return ferry_memory_copy(symbol, (void *)&program->environment, sizeof(char **), NULL);
}

/* LLVM's GPU libc gets its memory from the host. */
static void *lend(void *context, size_t size, size_t alignment) {
  struct ferry_device *device = context;
  device->has_lent_memory = true;
  void *memory;
  return posix_memalign(&memory, FERRY_MAX(alignment, sizeof(max_align_t)), size) ? NULL : memory;
}

static void take_back(void *context, void *address) {
  (void)context;
  free(address);
}

ferry_status rt_program_add_rpc(struct ferry_program *program, unsigned warp_size) {
  struct ferry_device *device = program->device;
  void *symbol;
  size_t client_size, size;
  FERRY_TRY(ferry_status_optional(
      ferry_program_global(program, FERRY_RPC_SYMBOL, &symbol, &client_size)));
  if (!symbol)
    return NULL;
  /* A warp holds a port only for one call, and waits its turn if none is free. */
  unsigned ports =
      rt_has(device, FERRY_CAP_CPU) ? 64 : FERRY_MIN(device->info.compute_units * 32, 4096);
  FERRY_TRY(ferry_rpc_buffer_size(ports, warp_size, client_size, &size));
  if (!program->rpc_buffer)
    FERRY_TRY(ferry_memory_allocate(device, FERRY_MEMORY_PINNED, size, NULL, &program->rpc_buffer));
  memset(program->rpc_buffer, 0, size);
  FERRY_AUTO_FREE void *client = ferry_alloc(1, client_size);
  struct ferry_rpc_channel *channel;
  FERRY_TRY(ferry_rpc_open(program->rpc_buffer, ports, warp_size, client, &channel));
  ferry_status status = ferry_memory_copy(symbol, client, client_size, NULL);
  if (status) {
    ferry_rpc_close(channel);
    return status;
  }
  program->lender =
      (struct ferry_rpc_allocator){.context = device, .allocate = lend, .release = take_back};
  if (rt_has(device, FERRY_CAP_HOST_MEMORY))
    ferry_rpc_lend(channel, &program->lender);
  program->channel = channel;
  pthread_mutex_lock(&device->lock);
  FERRY_PUSH(&device->channels, channel);
  pthread_mutex_unlock(&device->lock);
  return NULL;
}

ferry_status rt_program_remove_services(struct ferry_program *program) {
  struct ferry_device *device = program->device;
  if (program->channel) {
    pthread_mutex_lock(&device->lock);
    RT_REMOVE(&device->channels, program->channel);
    pthread_mutex_unlock(&device->lock);
    ferry_rpc_close(program->channel);
  }
  void *blocks[] = {program->rpc_buffer, (void *)program->environment};
  ferry_status status = NULL;
  for (size_t i = 0; i < FERRY_COUNT(blocks); i++)
    if (blocks[i])
      status = ferry_status_first(status, ferry_memory_free(blocks[i], NULL));
  return status;
}
