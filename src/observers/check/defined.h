/* Which bytes of a region are defined. A mask covers at most FERRY_TAINTED_SIZE_LIMIT bytes. */
#pragma once

#include "observers/check/regions.h"

void ferry_region_undefine(struct region *region);
/* For memory that the host writes unseen. It is filled with a pattern, and counts as undefined
 * where that is intact. There must be room for whole words. */
void ferry_region_poison(struct region *region);
/* Takes the words of a poisoned region that have lost the pattern to be defined. */
void ferry_region_find_writes(struct region *region, size_t offset, size_t size);

void ferry_region_define(struct region *region, size_t offset, size_t size);
/* The region has a `defined` map. Other host threads may mark other bytes meanwhile. */
void ferry_region_mark(struct region *region, size_t offset, size_t size, uint64_t undefined);
/* Whether ferry_region_copy_defined would have to give `to` a map. */
bool ferry_region_needs_map(const struct region *to, const struct region *from, size_t from_offset,
                            size_t size);
/* `from` may be null, for memory that is all defined. The two ranges may overlap. */
void ferry_region_copy_defined(struct region *to, size_t to_offset, struct region *from,
                               size_t from_offset, size_t size);
/* The offset of the first undefined byte in a range of any size, or SIZE_MAX. */
size_t ferry_region_first_undefined(const struct region *region, size_t offset, size_t size);

static inline uint64_t ferry_low_bits(size_t count) { return (UINT64_C(1) << count) - 1; }

/* The mask of the undefined bytes. It reads only the map's bytes that it needs if the range is
 * small, because a wider read would have to wait for a recent store to a neighbour. */
static inline uint32_t ferry_region_undefined(const struct region *region, size_t offset,
                                              size_t size) {
  if (!region->defined)
    return 0;
  uint64_t bits = region->defined[offset / 8];
  if (offset % 8 + size > 8)
    memcpy(&bits, region->defined + offset / 8, sizeof bits);
  return ~bits >> offset % 8 & ferry_low_bits(size);
}
