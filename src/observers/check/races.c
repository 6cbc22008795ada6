#include "observers/check/races.h"

#include "observers/check/findings.h"

enum { LARGEST_GRANULE_SHIFT = 3 };

static FERRY_LIST(struct region *) shadowed;
/* Arrays of cells for whole chunks, by granule, linked through their first cell. Keeping them
 * spares each launch the page faults, and lets one host thread use what another has freed. */
static cell *spare_cells[LARGEST_GRANULE_SHIFT + 1];

static size_t chunk_bytes(const struct region *region, size_t index) {
  return FERRY_MIN(CHUNK_SIZE, region->range.size - index * CHUNK_SIZE);
}

static size_t cell_count(size_t bytes, unsigned shift) { return ((bytes - 1) >> shift) + 1; }

static cell *take_cells(size_t bytes, unsigned shift) {
  cell *cells = bytes == CHUNK_SIZE ? spare_cells[shift] : NULL;
  if (!cells)
    return ferry_alloc(cell_count(bytes, shift), sizeof *cells);
  spare_cells[shift] = (cell *)*cells;
  return memset(cells, 0, cell_count(bytes, shift) * sizeof *cells);
}

static void return_cells(cell *cells, size_t bytes, unsigned shift) {
  if (!cells || bytes != CHUNK_SIZE) {
    free(cells);
    return;
  }
  *cells = (cell)spare_cells[shift];
  spare_cells[shift] = cells;
}

void ferry_races_forget(struct region *region) {
  struct shadow *shadow = region->shadow;
  if (!shadow)
    return;
  for (size_t i = shadow->first; i < shadow->end; i++)
    for (size_t kind = 0; kind <= ATOMIC_CELLS; kind++)
      return_cells(shadow->chunks[i].cells[kind], chunk_bytes(region, i),
                   shadow->chunks[i].granule_shift);
  free(shadow);
  region->shadow = NULL;
}

void ferry_races_reset(void) {
  for (size_t i = 0; i < shadowed.count; i++) {
    ferry_races_forget(shadowed.items[i]);
    shadowed.items[i]->awaits_reset = false;
  }
  shadowed.count = 0;
}

static struct chunk *find_chunk(struct region *region, size_t index) {
  struct shadow *shadow = region->shadow;
  if (!shadow) {
    size_t count = region->range.size / CHUNK_SIZE + 1;
    shadow = region->shadow = ferry_alloc(1, sizeof *shadow + count * sizeof *shadow->chunks);
    shadow->first = index;
    if (!region->awaits_reset)
      FERRY_PUSH(&shadowed, region);
    region->awaits_reset = true;
  }
  shadow->first = FERRY_MIN(shadow->first, index);
  shadow->end = FERRY_MAX(shadow->end, index + 1);
  return &shadow->chunks[index];
}

/* Gives the chunk cells of `kind`, for granules no larger than `shift` says. */
static void prepare(struct chunk *chunk, size_t bytes, unsigned kind, unsigned shift) {
  bool empty =
      !chunk->cells[PLAIN_WRITE] && !chunk->cells[PLAIN_READ] && !chunk->cells[ATOMIC_CELLS];
  unsigned old_shift = empty ? shift : chunk->granule_shift;
  chunk->granule_shift = shift = FERRY_MIN(shift, old_shift);
  size_t count = cell_count(bytes, shift);
  for (unsigned each = 0; each <= ATOMIC_CELLS; each++) {
    cell *old = chunk->cells[each];
    if (old ? shift == old_shift : each != kind)
      continue;
    chunk->cells[each] = take_cells(bytes, shift);
    for (size_t i = 0; old && i < count; i++)
      chunk->cells[each][i] = old[i >> (old_shift - shift)];
    return_cells(old, bytes, old_shift);
  }
}

static bool is_past(const struct thread *thread, cell past) {
  return !past || ferry_order_knows(thread, ferry_cell_thread(past), ferry_cell_time(past));
}

/* Threads that all store one value, as in `found = 1`, leave the same result in any order. */
static bool changes_nothing(const struct access *access) {
  const struct region *region = access->region;
  return access->value && memcmp((void *)(region->range.start + region->shift + access->offset),
                                 access->value, access->size) == 0;
}

static void look_for_race(const struct thread *thread, const struct access *access, size_t offset,
                          const cell past[ATOMIC_CELLS + 1], bool writes) {
  bool atomic = access->kind >= ATOMIC_WRITE;
  if (!is_past(thread, past[PLAIN_WRITE]) && !changes_nothing(access))
    ferry_found_race(access, offset, past[PLAIN_WRITE], false);
  else if (writes && !is_past(thread, past[PLAIN_READ]))
    ferry_found_race(access, offset, past[PLAIN_READ], false);
  else if (!atomic && (writes || past[ATOMIC_CELLS] & CELL_WRITES) &&
           !is_past(thread, past[ATOMIC_CELLS]))
    ferry_found_race(access, offset, past[ATOMIC_CELLS], true);
}

/* Whether a later access is more likely to race with the new one than with `old`. */
static bool replaces(const struct thread *thread, enum access_kind kind, cell old) {
  if (!old || kind == PLAIN_WRITE)
    return true;
  if (kind != PLAIN_READ && (kind == ATOMIC_WRITE) != !!(old & CELL_WRITES))
    return kind == ATOMIC_WRITE;
  const struct block *block = thread->block;
  epoch time = ferry_cell_time(old);
  bool same_block = time >= block->resume_time ||
                    (time >= block->start_time && ferry_block_at(time) == block->record);
  return same_block && ferry_order_met(thread, ferry_cell_thread(old), time);
}

static void check_chunk(const struct access *access, size_t offset, size_t size) {
  const struct thread *thread = ferry_checker.running;
  size_t start = offset - offset % CHUNK_SIZE;
  struct chunk *chunk = find_chunk(access->region, offset / CHUNK_SIZE);
  unsigned kind = FERRY_MIN(access->kind, ATOMIC_WRITE);
  unsigned shift = __builtin_ctzll(offset | size | 1u << LARGEST_GRANULE_SHIFT);
  if (!chunk->cells[kind] || shift < chunk->granule_shift)
    prepare(chunk, chunk_bytes(access->region, offset / CHUNK_SIZE), kind, shift);
  shift = chunk->granule_shift;

  bool writes = access->kind == PLAIN_WRITE || access->kind == ATOMIC_WRITE;
  cell now = ferry_cell_now(thread, writes, access->place);
  for (size_t i = (offset - start) >> shift; i < (offset - start + size) >> shift; i++) {
    cell past[ATOMIC_CELLS + 1];
    for (unsigned each = 0; each <= ATOMIC_CELLS; each++)
      past[each] = chunk->cells[each] ? chunk->cells[each][i] : 0;
    if (!(ferry_place(access->place)->reported & 1u << RULE_RACE))
      look_for_race(thread, access, start + (i << shift), past, writes);
    if (replaces(thread, access->kind, past[kind]))
      chunk->cells[kind][i] = now;
    /* All before a plain write happens before it, or has been reported. */
    for (unsigned each = PLAIN_READ; kind == PLAIN_WRITE && each <= ATOMIC_CELLS; each++)
      if (past[each])
        chunk->cells[each][i] = 0;
  }
}

void ferry_races_check(const struct access *access) {
  size_t end = access->offset + access->size;
  for (size_t offset = access->offset, size; offset < end; offset += size) {
    size = FERRY_MIN(end - offset, CHUNK_SIZE - offset % CHUNK_SIZE);
    check_chunk(access, offset, size);
  }
}
