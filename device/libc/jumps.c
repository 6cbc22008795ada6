/* The note that a longjmp leaves for its thread's callers. The device link writes all calls of
 * these functions (src/compiler/lto/jumps.c). A setjmp is named by the address of its result. */
#include "libc/internal.h"

/* Threads that share a note take turns, and tell by `owner` whose it is. */
static struct note {
  uint32_t owner;
  int value;
  int *target;
} notes[THREAD_PLACES];

static struct note *own_note(void) { return &notes[thread_place()]; }

ABI(void __ferry_setjmp(int **buffer, int *result)) {
  *buffer = result;
  *result = 0;
}

ABI(NOINLINE void __ferry_longjmp(int *const *buffer, int value)) {
  struct note *note = own_note();
  for (uint32_t nobody = 0; !gpu_compare_exchange(&note->owner, &nobody, thread_tag()); nobody = 0)
    gpu_pause();
  note->value = value ? value : 1;
  note->target = *buffer;
}

/* A plain read will do: only this thread ever writes its own tag. */
ABI(__attribute__((always_inline)) bool __ferry_is_jumping(void)) {
  return own_note()->owner == thread_tag();
}

/* Ends the jump, if this is where it goes. */
ABI(bool __ferry_land(int *result)) {
  struct note *note = own_note();
  if (note->target != result)
    return false;
  *result = note->value;
  unlock(&note->owner);
  return true;
}

ABI(void __ferry_miss_landing(void)) {
  __ferry_panic("longjmp found no setjmp: it was another thread's, or its function has returned\n");
}
