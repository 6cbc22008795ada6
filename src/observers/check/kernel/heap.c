/* The hooks around the device's allocators. The real allocator still decides whether there is room,
 * and supplies the memory; its caller gets an address in the arena. */
#include "observers/check/kernel/hooks.h"
#include "observers/check/kernel/trial.h"
#include "observers/check/reports/findings.h"

static struct trail here(void) { return ferry_at(ferry_running_thread()->place); }

/* Regions cannot come and go while several cores look at them. */
static void end_trial(void) {
  if (ferry_runner->on_trial)
    ferry_trial_abandon();
}

static void free_block(struct region *region) {
  ferry_shadows_forget(ferry_runner, region);
  ferry_region_free(region, here());
}

static void *adopt(void *memory, uint64_t size, uint32_t zeroed) {
  end_trial();
  struct region *region = memory ? ferry_region_alias(REGION_HEAP_BLOCK, memory, size) : NULL;
  if (!region)
    return NULL;
  region->watched = true;
  region->allocation = here();
  if (!zeroed)
    ferry_region_undefine(region);
  return (void *)region->range.start;
}

static struct region *find_block(void *address) {
  struct region *region = ferry_region_find((uintptr_t)address);
  bool found = region && region->kind == REGION_HEAP_BLOCK && !region->freed &&
               region->range.start == (uintptr_t)address;
  return found ? region : NULL;
}

static void *resolve(void *address) {
  end_trial();
  const struct region *region = find_block(address);
  if (address && !region)
    ferry_found_bad_free((uintptr_t)address, here());
  return region ? region->memory : NULL;
}

static void *disown(void *address) {
  void *memory = resolve(address);
  if (memory)
    free_block(find_block(address));
  return memory;
}

static void *readopt(void *address, void *memory, uint64_t size) {
  struct region *old = find_block(address);
  void *moved = adopt(memory, size, false);
  if (old && moved)
    ferry_region_copy_defined(find_block(moved), 0, old, 0, FERRY_MIN(size, old->range.size));
  if (old && (memory || !size))
    free_block(old);
  return moved;
}

static uint64_t measure(void *address) {
  const struct region *region = find_block(address);
  return region ? region->range.size : 0;
}

void ferry_hooks_for_heap(struct ferry_check_hooks *hooks) {
  hooks->adopt = adopt;
  hooks->resolve = resolve;
  hooks->disown = disown;
  hooks->readopt = readopt;
  hooks->measure = measure;
}
