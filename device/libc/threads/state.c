#include "libc/threads/state.h"

#include <stdlib.h>
#include <string.h>

struct destructor {
  void (*function)(void *);
  void *object;
  struct destructor *next;
};

/* Threads that share a place take turns. Only its owner uses the state. */
static struct {
  uint32_t owner;
  struct thread_state *state;
} places[THREAD_PLACES + 1];

bool __ferry_has_thread_states;

/* The first thread outlives all others, so it has a place to itself. */
static uint32_t own_place(void) { return gpu_thread_in_grid() ? thread_place() : THREAD_PLACES; }

static void *needed(void *memory) {
  if (!memory)
    __ferry_panic("the heap has no room for a thread's variables; raise FERRY_HEAP_SIZE\n");
  return memory;
}

/* A plain read will do: only this thread ever writes its own tag. */
struct thread_state *__ferry_existing_thread_state(void) {
  uint32_t place = own_place();
  return places[place].owner == thread_tag() ? places[place].state : NULL;
}

NOINLINE static struct thread_state *new_state(void) {
  uint32_t place = own_place();
  for (uint32_t nobody = 0; !gpu_compare_exchange(&places[place].owner, &nobody, thread_tag());
       nobody = 0)
    gpu_pause();
  gpu_fence_device(__ATOMIC_ACQUIRE);
  __ferry_has_thread_states = true;
  return places[place].state = needed(calloc(1, sizeof(struct thread_state)));
}

struct thread_state *__ferry_thread_state(void) {
  return __ferry_existing_thread_state() ?: new_state();
}

NOINLINE static void *new_variable(size_t number, size_t count, const void *pattern, size_t size,
                                   size_t alignment) {
  struct thread_state *state = __ferry_thread_state();
  if (!state->variables) {
    state->variables = (void **)needed(calloc(count, sizeof(void *)));
    state->variable_count = count;
  }
  void *copy = needed(aligned_alloc(alignment, MAX(size, 1)));
  return state->variables[number] = memcpy(copy, pattern, size);
}

/* The device link writes the calls of this (src/compiler/lto/thread_locals.c). */
ABI(void *__ferry_thread_local(size_t number, size_t count, const void *pattern, size_t size,
                               size_t alignment)) {
  const struct thread_state *state = __ferry_existing_thread_state();
  if (state && state->variables && state->variables[number])
    return state->variables[number];
  return new_variable(number, count, pattern, size, alignment);
}

/* As with atexit, a program that registers none has no call through a pointer. */
static bool has_destructors;

ABI(int __cxa_thread_atexit(void (*function)(void *), void *object, void *library)) {
  (void)library;
  struct thread_state *state = __ferry_thread_state();
  struct destructor *added = needed(malloc(sizeof *added));
  *added = (struct destructor){function, object, state->destructors};
  state->destructors = added;
  has_destructors = true;
  return 0;
}

/* A destructor may add another. */
void __ferry_destroy_thread_locals(void) {
  struct thread_state *state = __ferry_existing_thread_state();
  while (has_destructors && state && state->destructors) {
    struct destructor first = *state->destructors;
    free(state->destructors);
    state->destructors = first.next;
    first.function(first.object);
  }
}

void __ferry_end_thread(void) {
  struct thread_state *state = __ferry_existing_thread_state();
  if (!state)
    return;
  __ferry_destroy_thread_locals();
  for (size_t number = 0; number < state->variable_count; number++)
    free(state->variables[number]);
  free((void *)state->variables);
  free(state);
  unlock(&places[own_place()].owner);
}
