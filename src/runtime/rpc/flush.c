#include "runtime/rpc/flush.h"

#include "support/thread.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

enum { MAY_FLUSH, FLUSHING, ENDED };

static _Atomic uint32_t state;

static bool leave_idle_for(uint32_t next) {
  uint32_t expected = MAY_FLUSH;
  return atomic_compare_exchange_strong(&state, &expected, next);
}

void ferry_flush_in_background(void) {
  if (!leave_idle_for(FLUSHING))
    return;
  /* The thread that has locked the stream may be the one that waits in end_flushing. */
  if (ftrylockfile(stdout) == 0) {
    fflush(stdout);
    funlockfile(stdout);
  }
  state = MAY_FLUSH;
  ferry_word_wake(&state, 1);
}

/* After this, glibc's exit flushes without taking the stream's lock. It would write a second time
 * what another thread is still writing. */
__attribute__((destructor)) static void end_flushing(void) {
  while (!leave_idle_for(ENDED))
    ferry_word_wait(&state, FLUSHING, 0);
}

void ferry_flush_after_fork(void) { state = MAY_FLUSH; }
