#include "backends/virtual/settings.h"

#include "backends/virtual/observe.h"
#include "support/text.h"
#include "support/thread.h"

#include <stdlib.h>
#include <string.h>

enum { DEVICE_LIMIT = 64, LEAST_STACK = 64 << 10, MOST_STACK = 1 << 30 };

struct ferry_virtual_settings ferry_virtual_settings;

static ferry_status read_tier(enum ferry_tier *out_tier) {
  const char *text = ferry_env("FERRY_VIRTUAL_TIER");
  if (!text)
    *out_tier = FERRY_TIER_BEST;
  else if (strcmp(text, "fibers") == 0)
    *out_tier = FERRY_TIER_FIBERS;
  else if (strcmp(text, "lanes") == 0)
    *out_tier = FERRY_TIER_LANES;
  else
    return ferry_fail(FERRY_INVALID, "FERRY_VIRTUAL_TIER is '%s'; it must be fibers or lanes",
                      text);
  return NULL;
}

/* LLVM can make code for any width on any CPU, which tests make use of. */
static ferry_status read_lane_width(unsigned *out_width) {
  const char *text = ferry_env("FERRY_LANES_WIDTH");
  if (!text)
    return NULL;
  if (strcmp(text, "4") != 0 && strcmp(text, "8") != 0 && strcmp(text, "16") != 0)
    return ferry_fail(FERRY_INVALID, "FERRY_LANES_WIDTH is '%s'; it must be 4, 8 or 16", text);
  *out_width = strtoul(text, NULL, 10);
  return NULL;
}

static ferry_status read_stack(size_t *out_bytes) {
  const char *text = ferry_env("FERRY_VIRTUAL_STACK");
  if (!text)
    return NULL;
  uint64_t bytes;
  FERRY_TRY(ferry_parse_size("FERRY_VIRTUAL_STACK", text, &bytes));
  if (bytes < LEAST_STACK || bytes > MOST_STACK)
    return ferry_fail(FERRY_INVALID, "FERRY_VIRTUAL_STACK is %s; it must be from 64K to 1G", text);
  *out_bytes = bytes;
  return NULL;
}

static ferry_status read_patience(uint64_t *out_ns) {
  const char *text = ferry_env("FERRY_VIRTUAL_PATIENCE");
  uint64_t seconds = 20;
  if (text)
    FERRY_TRY(ferry_parse_number("FERRY_VIRTUAL_PATIENCE", text, 1, UINT32_MAX, &seconds));
  *out_ns = seconds * 1000 * 1000 * 1000;
  return NULL;
}

ferry_status ferry_virtual_settings_read(void) {
  struct ferry_virtual_settings *settings = &ferry_virtual_settings;
  const char *devices = ferry_env("FERRY_VIRTUAL_DEVICES"), *arch = ferry_env("FERRY_VIRTUAL_ARCH");
  uint64_t count = 1;
  if (devices)
    FERRY_TRY(ferry_parse_number("FERRY_VIRTUAL_DEVICES", devices, 0, DEVICE_LIMIT, &count));
  settings->devices = count;
  FERRY_TRY(ferry_status_note(ferry_arch_parse(NULL, arch ? arch : "sm_90", &settings->arch),
                              "FERRY_VIRTUAL_ARCH"));
  FERRY_TRY(read_tier(&settings->tier));
  FERRY_TRY(read_lane_width(&settings->lane_width));
  FERRY_TRY(read_stack(&settings->stack_bytes));
  FERRY_TRY(read_patience(&settings->patience_ns));
  settings->remarks = ferry_env_flag("FERRY_REMARKS");
  settings->cores = ferry_usable_cores();
  if (ferry_virtual_observer)
    settings->tier = FERRY_TIER_FIBERS;
  return NULL;
}
