#include "observers/check/kernel/shadows.h"

#include "observers/check/kernel/trial.h"

struct shadow ferry_unchecked, ferry_invalid;

/* The next of the runner's shadows from `*slot` on, or null. */
static struct shadow *next_shadow(const struct runner *runner, size_t *slot) {
  while (*slot < runner->shadows.capacity) {
    const struct ferry_table_slot *each = &runner->shadows.slots[(*slot)++];
    if (each->key)
      return each->value;
  }
  return NULL;
}

static size_t cell_count(size_t bytes, unsigned shift) { return ((bytes - 1) >> shift) + 1; }

/* Spare arrays for whole chunks are linked through their first cell. Keeping them spares each
 * launch the page faults. */
static cell *take_cells(struct runner *runner, size_t bytes, unsigned shift) {
  size_t count = cell_count(bytes, shift);
  runner->cell_bytes += count * sizeof(cell);
  cell *cells = bytes == CHUNK_SIZE ? runner->spare_cells[shift] : NULL;
  if (!cells)
    return ferry_alloc(count, sizeof *cells);
  runner->spare_cells[shift] = (cell *)*cells;
  return memset(cells, 0, count * sizeof *cells);
}

static void return_cells(struct runner *runner, cell *cells, size_t bytes, unsigned shift) {
  if (!cells)
    return;
  runner->cell_bytes -= cell_count(bytes, shift) * sizeof(cell);
  if (bytes != CHUNK_SIZE) {
    free(cells);
    return;
  }
  *cells = (cell)runner->spare_cells[shift];
  runner->spare_cells[shift] = cells;
}

/* The region's record may have been recycled, so this does not look at it. */
static size_t chunk_size(const struct shadow *shadow, size_t index) {
  return FERRY_MIN(CHUNK_SIZE, shadow->size - index * CHUNK_SIZE);
}

void ferry_shadow_prepare(struct runner *runner, struct shadow *shadow, size_t index, unsigned kind,
                          unsigned shift) {
  struct chunk *chunk = &shadow->chunks[index];
  if (!chunk->cells[PLAIN_WRITE] && !chunk->cells[PLAIN_READ] && !chunk->cells[ATOMIC_CELLS]) {
    chunk->granule_shift = shift;
    FERRY_PUSH(&shadow->used, index);
  }
  if (shadow->lasts && kind != PLAIN_READ && !chunk->cells[kind])
    ferry_trial_save(runner, (struct chunk_name){shadow->region, index});
  unsigned old_shift = chunk->granule_shift;
  chunk->granule_shift = shift = FERRY_MIN(shift, old_shift);
  size_t bytes = chunk_size(shadow, index), count = cell_count(bytes, shift);
  for (unsigned each = 0; each < CELL_KINDS; each++) {
    cell *old = chunk->cells[each];
    if (old ? shift == old_shift : each != kind)
      continue;
    chunk->cells[each] = take_cells(runner, bytes, shift);
    for (size_t i = 0; old && i < count; i++)
      chunk->cells[each][i] = old[i >> (old_shift - shift)];
    return_cells(runner, old, bytes, old_shift);
  }
}

static void forget_chunk(struct runner *runner, struct shadow *shadow, size_t index) {
  struct chunk *chunk = &shadow->chunks[index];
  for (size_t kind = 0; kind < CELL_KINDS; kind++)
    return_cells(runner, chunk->cells[kind], chunk_size(shadow, index), chunk->granule_shift);
  *chunk = (struct chunk){0};
}

struct shadow *ferry_shadow_create(struct runner *runner, struct region *region) {
  struct shadow *shadow = runner->spare_shadows ?: ferry_alloc(1, sizeof *shadow);
  runner->spare_shadows = shadow->next_spare;
  bool is_shared = ferry_region_is_shared(region);
  *shadow = (struct shadow){.start = region->range.start,
                            .size = is_shared ? 0 : region->live_size,
                            .shift = region->shift,
                            .region = region,
                            .is_shared = is_shared,
                            .lasts = region->watched && !is_shared,
                            .serial = region->serial};
  if (region->watched)
    shadow->chunks = ferry_alloc(ferry_region_chunks(region), sizeof *shadow->chunks);
  if (shadow->lasts)
    ferry_history_prepare(region);
  return shadow;
}

void ferry_shadow_close(struct runner *runner, struct shadow *shadow) {
  while (shadow->used.count)
    forget_chunk(runner, shadow, shadow->used.items[--shadow->used.count]);
  shadow->size = 0;
  shadow->spoiled_by = NO_PLACE;
}

void ferry_shadow_recycle(struct runner *runner, struct shadow *shadow) {
  ferry_shadow_close(runner, shadow);
  free(shadow->used.items);
  free(shadow->chunks);
  *shadow = (struct shadow){.next_spare = runner->spare_shadows};
  runner->spare_shadows = shadow;
}

struct shadow *ferry_shadow_of(struct runner *runner, struct region *region) {
  struct shadow *shadow = ferry_table_get(&runner->shadows, (const void *)&region, sizeof(void *));
  if (!shadow) {
    shadow = ferry_shadow_create(runner, region);
    ferry_table_put(&runner->shadows, (const void *)&region, sizeof(void *), shadow);
  }
  return shadow;
}

void ferry_shadows_forget(struct runner *runner, const struct region *region) {
  struct shadow *shadow = ferry_table_get(&runner->shadows, (const void *)&region, sizeof(void *));
  if (!shadow)
    return;
  ferry_table_remove(&runner->shadows, (const void *)&region, sizeof(void *));
  ferry_shadow_recycle(runner, shadow);
}

void ferry_shadows_review(struct runner *runner) {
  FERRY_LIST(const struct region *) gone = {0};
  struct shadow *shadow;
  for (size_t slot = 0; (shadow = next_shadow(runner, &slot));)
    if (shadow->region->serial != shadow->serial || !shadow->region->live_size)
      FERRY_PUSH(&gone, shadow->region);
  for (size_t i = 0; i < gone.count; i++)
    ferry_shadows_forget(runner, gone.items[i]);
  free((void *)gone.items);
}

void ferry_shadows_drop(struct runner *runner) {
  struct shadow *shadow;
  for (size_t slot = 0; (shadow = next_shadow(runner, &slot));)
    ferry_shadow_recycle(runner, shadow);
  ferry_table_free(&runner->shadows);
}

/* --- From cells to marks. */

typedef FERRY_LIST(struct usage) usage_list;

static struct usage *find_usage(usage_list *usages, uint32_t place, enum access_kind kind) {
  for (size_t i = 0; i < usages->count; i++)
    if (usages->items[i].place == place && usages->items[i].kind == kind)
      return &usages->items[i];
  FERRY_PUSH(usages, (struct usage){.place = place, .kind = kind});
  return &usages->items[usages->count - 1];
}

static struct usage *usage_of(usage_list *usages, unsigned kind, cell key) {
  bool reads = kind == ATOMIC_CELLS && !(key & CELL_WRITES);
  return find_usage(usages, ferry_cell_place(key), reads ? ATOMIC_READ : kind);
}

/* Cells that agree in the bits of `mask` go in one usage. */
static void add_usages(usage_list *usages, const cell *cells, size_t bytes, unsigned shift,
                       unsigned kind, cell mask) {
  size_t count = cell_count(bytes, shift);
  cell all = UINT64_MAX, any = 0;
  for (size_t i = 0; i < count; i++) {
    all &= cells[i];
    any |= cells[i];
  }
  /* Most often one instruction has used the whole chunk. */
  if (bytes == CHUNK_SIZE && all && (all & mask) == (any & mask)) {
    memset(usage_of(usages, kind, all & mask)->bits, UINT8_MAX, CHUNK_SIZE / 8);
    return;
  }
  struct usage *usage = NULL;
  cell last = 0;
  for (size_t i = 0; i < count && any; i++) {
    if (!cells[i])
      continue;
    if (!usage || (cells[i] & mask) != last)
      usage = usage_of(usages, kind, last = cells[i] & mask);
    usage->bits[(i << shift) / 64] |= ferry_low_bits(1u << shift) << (i << shift) % 64;
  }
}

static void fold_chunk(struct runner *runner, const struct shadow *shadow, size_t index,
                       usage_list *usages) {
  const struct chunk *chunk = &shadow->chunks[index];
  usages->count = 0;
  for (unsigned kind = 0; kind < CELL_KINDS; kind++) {
    /* A trial's marks are never reported as fresh, and only writes keep their place after that. */
    cell mask = CELL_WRITES;
    if (kind == PLAIN_WRITE || !runner->on_trial)
      mask |= ferry_low_bits(PLACE_BITS);
    if (chunk->cells[kind])
      add_usages(usages, chunk->cells[kind], chunk_size(shadow, index), chunk->granule_shift, kind,
                 mask);
  }
  ferry_trial_mark(runner, (struct chunk_name){shadow->region, index}, usages->items,
                   usages->count);
}

void ferry_shadows_fold(struct runner *runner) {
  usage_list usages = {0};
  struct shadow *shadow;
  for (size_t slot = 0; (shadow = next_shadow(runner, &slot));)
    while (shadow->used.count) {
      size_t index = shadow->used.items[--shadow->used.count];
      if (!runner->launch->muted && !runner->launch->abandoned)
        fold_chunk(runner, shadow, index, &usages);
      forget_chunk(runner, shadow, index);
    }
  free(usages.items);
}
