/* The 64-bit word of an mbarrier on the virtual GPU. The checker reads it too. */
#pragma once

enum {
  FERRY_MBARRIER_COUNT_BITS = 20, /* from bit 0: the arrivals that this phase still needs */
  FERRY_MBARRIER_PHASE_SHIFT = 63,
};
