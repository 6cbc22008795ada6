/* Finds the memory that an address of the running thread lies in. After a report the program goes
 * on: an invalid read gives zeros, and an invalid write is lost. */
#pragma once

#include "observers/check/kernel/shadows.h"

struct shadow *ferry_locate_slowly(struct ferry_site *site, uintptr_t address, size_t size,
                                   bool writes);

/* `slot` is that of `site`. */
static inline __attribute__((always_inline)) bool ferry_slot_holds(const struct site_slot *slot,
                                                                   const struct ferry_site *site,
                                                                   const void *pointer,
                                                                   size_t size) {
  uintptr_t address = (uintptr_t)pointer;
  return ferry_shadow_holds(slot->shadow, address, size) && !(address & (site->alignment - 1));
}

static inline __attribute__((always_inline)) struct shadow *
ferry_locate(const struct site_slot *slot, struct ferry_site *site, const void *pointer,
             size_t size, bool writes) {
  if (ferry_slot_holds(slot, site, pointer, size))
    return slot->shadow;
  return ferry_locate_slowly(site, (uintptr_t)pointer, size, writes);
}

/* Zeros that stand in for invalid memory. */
void *ferry_scratch(size_t size);

/* Where to make the access. */
static inline void *ferry_translate(const struct shadow *shadow, void *address, size_t size) {
  return shadow == &ferry_invalid ? ferry_scratch(size) : (char *)address + shadow->shift;
}

/* The region of the running block or of the device that holds `address`, or null. */
struct region *ferry_region_at(uintptr_t address);
