/* What a thread knows of the releases that other threads have made (see order.c). Each release has
 * a serial number, and a clock has the last that is known for each atomic variable.
 *
 * Clocks never change, so threads share them. A null clock knows nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each level includes those before it. */
enum knowledge {
  ACQUIRED_FOR_DEVICE,
  ACQUIRED_FOR_BLOCK,
  HEARD, /* read, with no acquire since */
  KNOWLEDGE_LEVELS,
};

struct clock;

/* Each of these replaces `*clock`. */
void ferry_clock_drop(struct clock **clock);
void ferry_clock_join(struct clock **clock, struct clock *other);
void ferry_clock_hear(struct clock **clock, uint32_t variable, uint32_t serial);
/* Raises all that has been heard to `level`. */
void ferry_clock_acquire(struct clock **clock, enum knowledge level);

/* The serial number of the variable's last release that is known at this level, or 0. */
uint32_t ferry_clock_read(const struct clock *clock, uint32_t variable, enum knowledge level);
