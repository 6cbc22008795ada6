#include "observers/check/defined.h"

/* It is not a number as a float or as a double, and no likely integer. */
static const uint64_t poison = 0xfff5a5c3fff5c3a5;

static size_t map_size(const struct region *region) {
  return region->range.size / 8 + 2 * sizeof(uint64_t);
}

void ferry_region_undefine(struct region *region) {
  if (region->defined)
    memset(region->defined, 0, map_size(region));
  else
    region->defined = ferry_alloc(map_size(region), 1);
}

void ferry_region_poison(struct region *region) {
  uint64_t *words = (uint64_t *)ferry_region_bytes(region);
  for (size_t i = 0; i * sizeof poison < region->range.size; i++)
    words[i] = poison;
  ferry_region_undefine(region);
  region->poisoned = true;
}

/* For a word that has lost the pattern: the bits of its bytes that count as written. Data may match
 * half a word by chance, so a half counts as intact only beside an intact word or the region's end.
 */
static uint8_t written_halves(const struct region *region, size_t index) {
  const uint64_t *words = (const uint64_t *)ferry_region_bytes(region);
  uint64_t changed = words[index] ^ poison;
  bool is_last = (index + 1) * sizeof poison >= region->range.size;
  if (!(changed >> 32) && (is_last || words[index + 1] == poison))
    return 0x0f;
  if (!(changed << 32) && (!index || words[index - 1] == poison))
    return 0xf0;
  return UINT8_MAX;
}

void ferry_region_find_writes(struct region *region, size_t offset, size_t size) {
  if (!region->poisoned || !region->defined)
    return;
  const uint64_t *words = (const uint64_t *)ferry_region_bytes(region);
  size_t end = FERRY_MIN(offset + size, region->range.size);
  for (size_t i = offset / sizeof poison; i * sizeof poison < end; i++)
    if (words[i] != poison)
      region->defined[i] |= written_halves(region, i);
}

void ferry_region_mark(struct region *region, size_t offset, size_t size, uint64_t undefined) {
  uint64_t all = ferry_low_bits(size) << offset % 8, unset = undefined << offset % 8 & all;
  for (uint8_t *byte = region->defined + offset / 8; all; byte++, all >>= 8, unset >>= 8) {
    uint8_t old = __atomic_load_n(byte, __ATOMIC_RELAXED);
    uint8_t gained = ~old & all & ~unset, lost = old & unset;
    if (gained)
      __atomic_fetch_or(byte, gained, __ATOMIC_RELAXED);
    if (lost)
      __atomic_fetch_and(byte, ~lost, __ATOMIC_RELAXED);
  }
}

void ferry_region_define(struct region *region, size_t offset, size_t size) {
  if (!region->defined)
    return;
  size_t head = FERRY_MIN(size, -offset % 8), whole = (size - head) / 8;
  ferry_region_mark(region, offset, head, 0);
  memset(region->defined + (offset + head) / 8, UINT8_MAX, whole);
  ferry_region_mark(region, offset + head + 8 * whole, (size - head) % 8, 0);
}

size_t ferry_region_first_undefined(const struct region *region, size_t offset, size_t size) {
  for (size_t end = offset + size, step; region->defined && offset < end; offset += step) {
    step = FERRY_MIN(end - offset, FERRY_TAINTED_SIZE_LIMIT);
    uint32_t undefined = ferry_region_undefined(region, offset, step);
    if (undefined)
      return offset + __builtin_ctz(undefined);
  }
  return SIZE_MAX;
}

/* Memory that the host writes unseen cannot be made undefined again, unless it is poisoned. */
bool ferry_region_needs_map(const struct region *to, const struct region *from, size_t from_offset,
                            size_t size) {
  return !to->defined && to->watched && !ferry_region_is_host_visible(to) &&
         ferry_region_first_undefined(from, from_offset, size) != SIZE_MAX;
}

void ferry_region_copy_defined(struct region *to, size_t to_offset, struct region *from,
                               size_t from_offset, size_t size) {
  if (from)
    ferry_region_find_writes(from, from_offset, size);
  if (!from || ferry_region_first_undefined(from, from_offset, size) == SIZE_MAX) {
    ferry_region_define(to, to_offset, size);
    return;
  }
  if (ferry_region_needs_map(to, from, from_offset, size))
    to->defined = memset(ferry_alloc(map_size(to), 1), UINT8_MAX, map_size(to));
  bool backwards = to == from && to_offset > from_offset;
  for (size_t done = 0, step; to->defined && done < size; done += step) {
    step = FERRY_MIN(size - done, FERRY_TAINTED_SIZE_LIMIT);
    size_t at = backwards ? size - done - step : done;
    ferry_region_mark(to, to_offset + at, step,
                      ferry_region_undefined(from, from_offset + at, step));
  }
}
