/* Throwing and catching (Itanium C++ ABI, exception handling, level II). The device link writes the
 * unwinding itself, with calls of the __ferry_ functions here (src/compiler/lto/exceptions.c). */
#include "libc/cxx/abi.h"
#include "libc/threads/state.h"

#include <stdlib.h>

/* Precedes a thrown object. */
struct header {
  _Alignas(16) const struct type_info *type;
  void (*destroy)(void *);
  uint32_t references; /* from flights and from std::exception_ptr */
};

/* One throw of an object. std::rethrow_exception can have several under way. */
struct flight {
  void *object;
  void *value; /* what the chosen handler gets */
  struct flight *outer;
  int handlers; /* that have it; negative while it is being thrown again */
};

static struct header *header_of(void *object) { return (struct header *)object - 1; }

static void *needed(void *memory) {
  if (!memory)
    __ferry_uncaught("std::bad_alloc", NULL);
  return memory;
}

/* --- Thrown objects. */

void *__cxa_allocate_exception(size_t size) {
  return (struct header *)needed(malloc(sizeof(struct header) + size)) + 1;
}

ABI(void __cxa_free_exception(void *object)) { free(header_of(object)); }

ABI(void *__cxa_init_primary_exception(void *object, const struct type_info *type,
                                       void (*destroy)(void *))) {
  *header_of(object) = (struct header){.type = type, .destroy = destroy};
  return header_of(object);
}

ABI(const struct type_info *__ferry_exception_type(void *object)) {
  return header_of(object)->type;
}

ABI(void __ferry_hold_exception(void *object)) {
  gpu_fetch(add, &header_of(object)->references, 1);
}

ABI(NOINLINE void __ferry_release_exception(void *object)) {
  gpu_fence_device(__ATOMIC_RELEASE);
  if (gpu_fetch(sub, &header_of(object)->references, 1) != 1)
    return;
  gpu_fence_device(__ATOMIC_ACQUIRE);
  if (header_of(object)->destroy)
    header_of(object)->destroy(object);
  __cxa_free_exception(object);
}

/* --- Unwinding. */

/* How many threads are on their way to a landing pad. Nearly always none is, and then the test
 * after a call is one load. A plain read will do, since a thread needs to see only its own part. */
static uint32_t unwinding_count;

/* It is weak so that no optimiser learns that it returns, before the link has made that right. */
ABI(__attribute__((weak)) NOINLINE void __ferry_unwind(struct flight *flight)) {
  __ferry_thread_state()->landing = flight;
  gpu_fetch(add, &unwinding_count, 1);
}

NOINLINE static bool is_this_thread_unwinding(void) {
  const struct thread_state *state = __ferry_existing_thread_state();
  return state && state->landing;
}

ABI(bool __ferry_is_unwinding(void)) {
  return __builtin_expect(unwinding_count, 0) && is_this_thread_unwinding();
}

ABI(NOINLINE struct flight *__ferry_land_exception(void)) {
  struct thread_state *state = __ferry_thread_state();
  struct flight *flight = state->landing;
  state->landing = NULL;
  gpu_fetch(sub, &unwinding_count, 1);
  return flight;
}

/* Gives `selected` if an earlier clause has set it, and else `selector` if this clause takes the
 * exception. A null `wanted` takes any. */
ABI(NOINLINE int __ferry_try_clause(int selected, struct flight *flight,
                                    const struct type_info *wanted, int selector)) {
  if (selected)
    return selected;
  const struct type_info *type = header_of(flight->object)->type;
  return !wanted || __ferry_handler_takes(wanted, flight->object, type, &flight->value) ? selector
                                                                                        : 0;
}

static _Noreturn void unwind(struct flight *flight) {
  __ferry_thread_state()->uncaught_count++;
  __ferry_unwind(flight);
  __builtin_unreachable();
}

/* --- Ending the program. */

static void (*terminate_handler)(void);

CXX("_ZSt13set_terminatePFvvE", void *set_terminate(void (*handler)(void))) {
  void *old = (void *)terminate_handler;
  terminate_handler = handler;
  return old;
}

CXX("_ZSt13get_terminatev", void *get_terminate(void)) { return (void *)terminate_handler; }

/* `object` is the exception that is to blame, or null. */
static _Noreturn void terminate_for(void *object) {
  if (terminate_handler) {
    terminate_handler();
    abort();
  }
  if (object)
    __ferry_uncaught_object(object, header_of(object)->type);
  __ferry_end_with("terminate called without an active exception");
}

ABI(void *__ferry_current_exception(void)) {
  const struct flight *flight = __ferry_catches ? __ferry_thread_state()->caught : NULL;
  return flight ? flight->object : NULL;
}

CXX("_ZSt9terminatev", NOINLINE _Noreturn void terminate(void)) {
  terminate_for(__ferry_current_exception());
}

/* --- Throwing. */

ABI(NOINLINE _Noreturn void __ferry_throw_again(void *object)) {
  if (!__ferry_catches)
    terminate_for(object);
  struct flight *flight = needed(malloc(sizeof *flight));
  *flight = (struct flight){.object = object};
  __ferry_hold_exception(object);
  unwind(flight);
}

void __cxa_throw(void *object, const struct type_info *type, void (*destroy)(void *)) {
  /* A program that catches nothing needs no destructor for its exceptions. */
  __cxa_init_primary_exception(object, type, __ferry_catches ? destroy : NULL);
  __ferry_throw_again(object);
}

ABI(NOINLINE _Noreturn void __cxa_rethrow(void)) {
  if (!__ferry_current_exception())
    terminate();
  struct flight *flight = __ferry_thread_state()->caught;
  /* A destructor that runs on the way may throw it once more. */
  if (flight->handlers < 0)
    __ferry_throw_again(flight->object);
  flight->handlers = -flight->handlers;
  unwind(flight);
}

CXX("_ZSt19uncaught_exceptionsv", int uncaught_count(void)) {
  return __ferry_catches ? (int)__ferry_thread_state()->uncaught_count : 0;
}

CXX("_ZSt18uncaught_exceptionv", bool has_uncaught(void)) { return uncaught_count() > 0; }

/* --- Catching. */

ABI(void *__cxa_get_exception_ptr(struct flight *flight)) { return flight->value; }

ABI(NOINLINE void *__cxa_begin_catch(struct flight *flight)) {
  struct thread_state *state = __ferry_thread_state();
  state->uncaught_count--;
  flight->handlers = abs(flight->handlers) + 1;
  if (state->caught != flight) {
    flight->outer = state->caught;
    state->caught = flight;
  }
  return flight->value;
}

ABI(NOINLINE void __cxa_end_catch(void)) {
  struct thread_state *state = __ferry_thread_state();
  struct flight *flight = state->caught;
  bool flies_on = flight->handlers < 0;
  flight->handlers += flies_on ? 1 : -1;
  if (flight->handlers)
    return;
  state->caught = flight->outer;
  if (flies_on)
    return;
  void *object = flight->object;
  free(flight);
  __ferry_release_exception(object);
}

/* The exception is not one that the function's `throw(...)` lists. */
ABI(_Noreturn void __cxa_call_unexpected(struct flight *flight)) {
  __cxa_begin_catch(flight);
  terminate();
}

/* The exception has left the kernel. */
ABI(void __ferry_miss_handler(void)) { __cxa_call_unexpected(__ferry_land_exception()); }
