/* Memory, and copies. Each copy has a thread, so nothing but its signals orders it. */
#include "standins/hsa/standin.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

#define ALIAS_BIT ((uintptr_t)1 << 62)

struct copy {
  void *to;
  const void *from;
  size_t size;
  struct standin_block *blocks[2];
  struct signal *after, *completion;
  bool fails;
};

static uintptr_t alias_bit(void) { return ferry_env_flag("STANDIN_HSA_ALIAS") ? ALIAS_BIT : 0; }

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void **out_address) {
  ENTER(true);
  hsa_agent_t owner = {pool.handle / POOL_KINDS};
  enum pool kind = pool.handle % POOL_KINDS;
  bool on_host = owner.handle == CPU_AGENT;
  REQUIRE(size && !flags, "the size must not be 0, and flags must");
  REQUIRE(on_host ? kind == FINE_POOL || kind == KERNARG_POOL : kind == COARSE_POOL,
          "host memory must be fine-grained, and device memory coarse-grained");
  struct standin_block *block =
      on_host ? standin_allocate(STANDIN_PINNED_MEMORY, 0, size)
              : standin_allocate(STANDIN_DEVICE_MEMORY, standin_hsa_gpu(__func__, owner), size);
  if (!block)
    return size > STANDIN_MEMORY_BYTES ? HSA_STATUS_ERROR_INVALID_ALLOCATION
                                       : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  if (on_host)
    block->reachable_by = 0;
  block->for_arguments = kind == KERNARG_POOL;
  *out_address = (void *)block->range.start;
  return HSA_STATUS_SUCCESS;
}

static struct standin_block *block_at(const char *function, const void *address, bool locked) {
  struct standin_block *block = standin_find(function, address, 0);
  if (!block || block->range.start != (uintptr_t)address ||
      block->kind == STANDIN_GLOBAL_VARIABLE ||
      locked != (block->kind == STANDIN_REGISTERED_MEMORY))
    standin_breach(function, "%p is not the start of memory of the right kind", address);
  return block;
}

hsa_status_t hsa_amd_memory_pool_free(void *address) {
  ENTER_TO_RELEASE();
  standin_release(block_at(__func__, address, false));
  return result;
}

static unsigned agent_bits(const hsa_agent_t *agents, size_t count) {
  unsigned bits = 0;
  for (size_t i = 0; i < count; i++)
    bits |= 1u << standin_hsa_gpu(__func__, agents[i]);
  return bits;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *address) {
  ENTER(false);
  REQUIRE(count && !flags, "there must be agents, and no flags");
  block_at(__func__, address, false)->reachable_by |= agent_bits(agents, count);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *address, size_t size, hsa_agent_t *agents, int count,
                                         hsa_amd_memory_pool_t pool, uint32_t flags,
                                         void **out_address) {
  ENTER(true);
  REQUIRE(size && count > 0 && !flags && pool.handle / POOL_KINDS == CPU_AGENT,
          "it takes a size, agents, a pool of the host and no flags");
  struct standin_block *block = standin_adopt(STANDIN_REGISTERED_MEMORY, 0, address, size);
  REQUIRE(block, "the memory is locked already");
  block->reachable_by = agent_bits(agents, count);
  *out_address = (void *)((uintptr_t)address | alias_bit());
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_unlock(void *address) {
  ENTER_TO_RELEASE();
  standin_release(block_at(__func__, address, true));
  return result;
}

static void *run_copy(void *argument) {
  struct copy *copy = argument;
  LOCK_SCOPE();
  while (copy->after && copy->after->value && !standin_hsa_lost)
    standin_wait(0);
  bool failed = standin_hsa_lost || copy->fails;
  standin_unlock();
  if (!failed)
    memcpy(copy->to, copy->from, copy->size);
  standin_lock();
  for (int i = 0; i < 2; i++)
    copy->blocks[i]->users--;
  if (copy->after)
    copy->after->users--;
  copy->completion->users--;
  copy->completion->value = failed ? -1 : copy->completion->value - 1;
  standin_changed();
  free(copy);
  return NULL;
}

static bool is_on_gpu(const struct standin_block *block) {
  return block->kind == STANDIN_DEVICE_MEMORY || block->kind == STANDIN_GLOBAL_VARIABLE;
}

static struct standin_block *use_buffer(const void *address, size_t size, unsigned gpus) {
  struct standin_block *block =
      standin_find(__func__, (void *)((uintptr_t)address & ~ALIAS_BIT), size);
  REQUIRE(block && (block->reachable_by & gpus) == gpus, "an agent cannot reach %p", address);
  REQUIRE(((uintptr_t)address & ALIAS_BIT) ==
              (block->kind == STANDIN_REGISTERED_MEMORY ? alias_bit() : 0),
          "locked memory must be named by its address on the GPU");
  block->users++;
  return block;
}

/* It only reads ROCm's own tables, so it has no fault to inject. */
hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info,
                                  void *(*allocate)(size_t), uint32_t *out_count,
                                  hsa_agent_t **out_agents) {
  LOCK_SCOPE();
  REQUIRE(info->size == sizeof *info && !allocate && !out_count && !out_agents,
          "the size must be set, and the list of agents is not modelled");
  struct standin_block *block = standin_find(__func__, address, 0);
  info->type = block ? HSA_EXT_POINTER_TYPE_HSA : HSA_EXT_POINTER_TYPE_UNKNOWN;
  if (block) {
    info->agentBaseAddress = (void *)block->range.start;
    info->sizeInBytes = block->range.size;
    info->agentOwner.handle = is_on_gpu(block) ? FIRST_GPU_AGENT + block->device : CPU_AGENT;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from,
                                       hsa_agent_t from_agent, size_t size, uint32_t count,
                                       const hsa_signal_t *after, hsa_signal_t completion) {
  ENTER(false);
  bool to_host = to_agent.handle == CPU_AGENT, from_host = from_agent.handle == CPU_AGENT;
  REQUIRE(!to_host || !from_host, "a copy with no GPU is not modelled");
  unsigned gpus = agent_bits(to_host ? &from_agent : &to_agent, 1);
  REQUIRE(size && completion.handle, "a copy needs a size and a signal");
  REQUIRE(count <= 1, "more than one dependence is not modelled");
  REQUIRE((uintptr_t)to - (uintptr_t)from >= size && (uintptr_t)from - (uintptr_t)to >= size,
          "the buffers overlap");
  struct copy *copy = ferry_alloc(1, sizeof *copy);
  *copy = (struct copy){.to = (void *)((uintptr_t)to & ~ALIAS_BIT),
                        .from = (void *)((uintptr_t)from & ~ALIAS_BIT),
                        .size = size,
                        .blocks = {use_buffer(to, size, gpus), use_buffer(from, size, gpus)},
                        .after = count ? standin_hsa_use_signal(__func__, *after) : NULL,
                        .completion = standin_hsa_use_signal(__func__, completion),
                        .fails = standin_count_call("copy_engine", false) != STANDIN_WELL};
  bool crosses = is_on_gpu(copy->blocks[0]) != is_on_gpu(copy->blocks[1]);
  REQUIRE(!crosses || (to_host != is_on_gpu(copy->blocks[0]) && to_host != from_host),
          "a copy across the bus gets a copy engine only if each buffer is named with its owner");
  REQUIRE(copy->completion->value == 1, "the signal would not fall to 0");
  standin_start_thread(run_copy, copy);
  return HSA_STATUS_SUCCESS;
}
