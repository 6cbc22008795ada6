/* What the environment asks of the virtual GPU. It is read once, by `discover`. */
#pragma once

#include "image/arch.h"

#include <stddef.h>
#include <stdint.h>

enum ferry_tier { FERRY_TIER_BEST, FERRY_TIER_FIBERS, FERRY_TIER_LANES };

struct ferry_virtual_settings {
  unsigned devices, cores;
  struct ferry_arch arch;
  enum ferry_tier tier;
  bool remarks;
  size_t stack_bytes;   /* 0 unless the user chose */
  unsigned lane_width;  /* 0 unless the user chose */
  uint64_t patience_ns; /* with a full device on which no block ends */
};

extern struct ferry_virtual_settings ferry_virtual_settings;

ferry_status ferry_virtual_settings_read(void);
