/* Follows each mbarrier of a block from its init to its inval. */
#pragma once

#include "observers/check/kernel/threads.h"

enum mbarrier_misuse {
  MBARRIER_NEVER_SET,
  MBARRIER_SET_IN_NO_ORDER,
  MBARRIER_INVALIDATED,
  MBARRIER_OVERWRITTEN,
  MBARRIER_NO_COUNT,
  MBARRIER_TOO_MANY_ARRIVALS,
};

/* Around each operation of the running thread on an mbarrier. */
void ferry_mbarrier_before(const struct open_atomic *operation);
void ferry_mbarrier_after(const struct open_atomic *operation);
