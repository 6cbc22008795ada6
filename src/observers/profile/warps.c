/* Puts the events of a warp's threads together into the steps that the warp would take.
 *
 * The first lane to get to a site in some context adds a step to the warp's log. The others join
 * it, and most often find it as the next after their last. A lane that is far ahead gives way, so
 * that the log stays short. A step is counted when all lanes have joined it, or when the warp ends.
 */
#include "observers/profile/counts.h"

#include <pthread.h>
#include <string.h>

enum {
  FIRST_CAPACITY = 32,
  /* Past this many open steps the oldest is counted, and a lane that comes to it later makes a new
     one. */
  STEP_LIMIT = 1 << 14,
  STEPS_IN_ROUND = 256,
};

struct step {
  const struct ferry_event_site *site;
  uint64_t context;
  uint64_t lanes, shared_lanes;
  uint64_t earlier; /* the last step before it in the same bucket */
};

/* Steps are numbered from 1, and lie in a ring. */
struct warp {
  struct step *steps;
  uintptr_t *addresses; /* as many as the warp has lanes, for each step */
  uint64_t *buckets;
  uint64_t capacity, first, end;
  uint64_t live_lanes;
  uint64_t round, round_end; /* the step at which the lanes that are ahead give way */
};

struct thread {
  struct ferry_profiled_thread public;
  uint64_t next_step, bit;
  struct warp *warp;
  struct block *block;
  uint32_t lane, warp_size;
  uintptr_t stack, stack_size;
};

enum { THREAD_LIMIT = 1024, WARP_LIMIT = 32 };

struct block {
  const struct ferry_block_state *state;
  struct kernel_profile *kernel;
  uintptr_t shared, arguments, arguments_size;
  uint32_t live_threads;
  FERRY_LIST(struct counts) by_site;
  FERRY_LIST(uint32_t) used_sites;
  struct warp warps[WARP_LIMIT];
  struct thread threads[THREAD_LIMIT];
};

/* The blocks of one host thread. */
struct blocks {
  struct block *last;
  FERRY_LIST(struct block *) all;
};

static _Thread_local __attribute__((tls_model("initial-exec"))) struct blocks blocks;
static pthread_key_t exit_key;
static void (*give_way)(void);

static struct step *step_at(const struct warp *warp, uint64_t number) {
  return &warp->steps[number & (warp->capacity - 1)];
}

static uintptr_t *addresses_at(const struct warp *warp, uint64_t number, uint32_t warp_size) {
  return &warp->addresses[(number & (warp->capacity - 1)) * warp_size];
}

static uint64_t *bucket_of(const struct warp *warp, const struct ferry_event_site *site,
                           uint64_t context) {
  return &warp->buckets[(context + (uint64_t)site->number * 0x9e37) & (warp->capacity - 1)];
}

static void count_oldest(struct block *block, struct warp *warp) {
  uint64_t number = warp->first++;
  const struct step *step = step_at(warp, number);
  uint32_t site = step->site->number;
  while (block->by_site.count <= site)
    FERRY_PUSH(&block->by_site, (struct counts){0});
  struct counts *counts = &block->by_site.items[site];
  if (!(counts->of[WARP_INSTRUCTIONS] | counts->of[GLOBAL_REQUESTS] | counts->of[SHARED_REQUESTS]))
    FERRY_PUSH(&block->used_sites, site);
  struct request request = {step->site->kind, step->site->size, step->lanes, step->shared_lanes,
                            addresses_at(warp, number, block->kernel->warp_size)};
  ferry_model_request(block->kernel, request, counts);
}

/* Counts the oldest steps, as far as no lane can still join them. */
static void count_complete(struct block *block, struct warp *warp) {
  while (warp->first < warp->end && !(warp->live_lanes & ~step_at(warp, warp->first)->lanes))
    count_oldest(block, warp);
}

static void link_step(struct warp *warp, uint64_t number) {
  struct step *step = step_at(warp, number);
  uint64_t *bucket = bucket_of(warp, step->site, step->context);
  step->earlier = *bucket;
  *bucket = number;
}

static void free_log(struct warp *warp) {
  free(warp->steps);
  free(warp->addresses);
  free(warp->buckets);
}

static void grow_log(struct warp *warp, uint32_t warp_size) {
  enum { WIDEST_WARP = 64 };
  struct warp old = *warp;
  warp->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
  warp->steps = ferry_alloc(warp->capacity, sizeof *warp->steps);
  warp->addresses = ferry_alloc(warp->capacity * WIDEST_WARP, sizeof *warp->addresses);
  warp->buckets = ferry_alloc(warp->capacity, sizeof *warp->buckets);
  for (uint64_t number = warp->first; number < warp->end; number++) {
    *step_at(warp, number) = *step_at(&old, number);
    memcpy(addresses_at(warp, number, warp_size), addresses_at(&old, number, warp_size),
           warp_size * sizeof(uintptr_t));
    link_step(warp, number);
  }
  free_log(&old);
}

static uint64_t add_step(const struct thread *thread, const struct ferry_event_site *site,
                         uint64_t context) {
  struct warp *warp = thread->warp;
  if (warp->end - warp->first == warp->capacity)
    count_complete(thread->block, warp);
  if (warp->end - warp->first == STEP_LIMIT)
    count_oldest(thread->block, warp);
  else if (warp->end - warp->first == warp->capacity)
    grow_log(warp, thread->warp_size);
  *step_at(warp, warp->end) = (struct step){.site = site, .context = context};
  link_step(warp, warp->end);
  return warp->end++;
}

static bool can_join(const struct thread *thread, uint64_t number,
                     const struct ferry_event_site *site, uint64_t context) {
  const struct step *step = step_at(thread->warp, number);
  return step->site == site && step->context == context && !(step->lanes & thread->bit);
}

/* It is seldom called, so its callers should not have to save their registers. */
static __attribute__((noinline, preserve_most)) uint64_t
find_step(const struct thread *thread, const struct ferry_event_site *site, uint64_t context) {
  struct warp *warp = thread->warp;
  for (;;) {
    uint64_t number = warp->capacity ? *bucket_of(warp, site, context) : 0;
    for (; number >= warp->first; number = step_at(warp, number)->earlier)
      if (can_join(thread, number, site, context))
        return number;
    if (warp->end < warp->round_end || warp->live_lanes == thread->bit)
      return add_step(thread, site, context);
    /* The first lane to come back starts the next round. */
    uint64_t round = warp->round;
    give_way();
    if (warp->round == round) {
      warp->round++;
      warp->round_end = warp->end + STEPS_IN_ROUND;
    }
  }
}

static inline uint64_t join(struct thread *thread, const struct ferry_event_site *site,
                            uint64_t context) {
  const struct warp *warp = thread->warp;
  uint64_t number = thread->next_step;
  if (number - warp->first >= warp->end - warp->first || !can_join(thread, number, site, context))
    number = find_step(thread, site, context);
  thread->next_step = number + 1;
  step_at(warp, number)->lanes |= thread->bit;
  return number;
}

static void note_stretch(struct ferry_profiled_thread *thread, const struct ferry_event_site *site,
                         uint64_t context) {
  join((struct thread *)thread, site, context);
}

static void note_rounds(struct ferry_profiled_thread *public, const struct ferry_event_site *site,
                        uint64_t context, uint64_t count) {
  struct thread *thread = (struct thread *)public;
  if (!count)
    return;
  uint64_t number = join(thread, site, context);
  addresses_at(thread->warp, number, thread->warp_size)[thread->lane] = count;
}

static void note_access(struct ferry_profiled_thread *public, const struct ferry_event_site *site,
                        uint64_t context, const void *pointer) {
  struct thread *thread = (struct thread *)public;
  const struct block *block = thread->block;
  uintptr_t address = (uintptr_t)pointer;
  if (address - thread->stack < thread->stack_size ||
      address - block->arguments < block->arguments_size)
    return;
  uint64_t number = join(thread, site, context);
  addresses_at(thread->warp, number, thread->warp_size)[thread->lane] = address;
  if (address - block->shared < FERRY_SHARED_LIMIT)
    step_at(thread->warp, number)->shared_lanes |= thread->bit;
}

static void note_range(struct ferry_profiled_thread *thread, const struct ferry_event_site *site,
                       uint64_t context, const void *address, uint64_t size) {
  for (uint64_t offset = 0; offset < size; offset += site->size)
    note_access(thread, site, context + (offset << 32) + offset * 0x101,
                (const char *)address + offset);
}

static void end_block(struct block *block) {
  for (size_t i = 0; i < WARP_LIMIT; i++) {
    block->warps[i].live_lanes = 0;
    count_complete(block, &block->warps[i]);
  }
  block->live_threads = 0;
  ferry_profile_add(block->kernel, block->used_sites.items, block->used_sites.count,
                    block->by_site.items);
  while (block->used_sites.count)
    block->by_site.items[block->used_sites.items[--block->used_sites.count]] = (struct counts){0};
}

void ferry_profile_end_blocks(void) {
  for (size_t i = 0; i < blocks.all.count; i++)
    if (blocks.all.items[i]->live_threads)
      end_block(blocks.all.items[i]);
}

static void finish(struct ferry_profiled_thread *public) {
  struct thread *thread = (struct thread *)public;
  thread->warp->live_lanes &= ~thread->bit;
  if (!thread->warp->live_lanes)
    count_complete(thread->block, thread->warp);
  if (--thread->block->live_threads == 0)
    end_block(thread->block);
}

static void free_blocks(void *unused) {
  (void)unused;
  for (size_t i = 0; i < blocks.all.count; i++) {
    struct block *block = blocks.all.items[i];
    for (size_t j = 0; j < WARP_LIMIT; j++)
      free_log(&block->warps[j]);
    free(block->by_site.items);
    free(block->used_sites.items);
    free(block);
  }
  free((void *)blocks.all.items);
}

static __attribute__((noinline, preserve_most)) struct block *
find_block(const struct ferry_block_state *state) {
  for (size_t i = 0; i < blocks.all.count; i++)
    if (blocks.all.items[i]->state == state)
      return blocks.all.items[i];
  struct block *block = ferry_alloc(1, sizeof *block);
  block->state = state;
  FERRY_PUSH(&blocks.all, block);
  pthread_setspecific(exit_key, &blocks);
  return block;
}

static __attribute__((noinline, preserve_most)) void
begin_block(struct block *block, const struct ferry_profiled_kernel *kernel,
            const void *arguments) {
  /* A fault has ended the last one. */
  if (block->live_threads)
    end_block(block);
  const uint32_t *size = block->state->size;
  block->kernel = ferry_profile_of(kernel);
  block->shared = (uintptr_t)block->state->shared;
  block->arguments = (uintptr_t)arguments;
  block->arguments_size = block->kernel->arguments_size;
  block->live_threads = size[0] * size[1] * size[2];
  for (uint32_t first = 0; first < block->live_threads; first += kernel->warp_size) {
    struct warp *warp = &block->warps[first / kernel->warp_size];
    warp->live_lanes =
        UINT64_MAX >> (64 - FERRY_MIN(block->live_threads - first, kernel->warp_size));
    warp->first = warp->end = FERRY_MAX(warp->end, 1);
    warp->round_end = warp->end + STEPS_IN_ROUND;
  }
}

static struct ferry_profiled_thread *find(const struct ferry_thread_state *state,
                                          const struct ferry_profiled_kernel *kernel,
                                          const void *arguments) {
  struct block *block = blocks.last;
  if (!block || block->state != state->block)
    block = blocks.last = find_block(state->block);
  const uint32_t *size = state->block->size;
  uint32_t index = state->id[0] + size[0] * (state->id[1] + size[1] * state->id[2]);
  struct thread *thread = &block->threads[index];
  if (!kernel)
    return &thread->public;
  /* A block's threads start in order. */
  if (index == 0)
    begin_block(block, kernel, arguments);
  uint32_t lane = index & (kernel->warp_size - 1);
  struct warp *warp = &block->warps[index >> __builtin_ctz(kernel->warp_size)];
  *thread = (struct thread){.next_step = warp->first,
                            .bit = UINT64_C(1) << lane,
                            .warp = warp,
                            .block = block,
                            .lane = lane,
                            .warp_size = kernel->warp_size,
                            .stack = (uintptr_t)state->stack,
                            .stack_size = state->stack_size};
  return &thread->public;
}

void ferry_profile_fill_hooks(struct ferry_profile_hooks *hooks,
                              const struct ferry_services *services) {
  if (!give_way) {
    give_way = services->poll;
    pthread_key_create(&exit_key, free_blocks);
  }
  *hooks = (struct ferry_profile_hooks){find,        finish,      note_stretch,
                                        note_rounds, note_access, note_range};
}
