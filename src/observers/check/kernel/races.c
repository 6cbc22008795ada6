#include "observers/check/kernel/races.h"

#include "observers/check/reports/findings.h"

static bool is_past(const struct thread *thread, cell past) {
  return !past || ferry_order_knows(thread, ferry_cell_thread(past), ferry_cell_time(past));
}

/* A volatile or atomic access never finds a stale value in a cache, so it needs no acquire. */
static bool is_heard_of(const struct thread *thread, cell past) {
  return ferry_order_has_heard(thread, ferry_cell_thread(past), ferry_cell_time(past));
}

static uintptr_t address_of(const struct access *access) {
  return access->shadow->start + access->offset;
}

/* Threads that all store one value, as in `found = 1`, leave the same result in any order. */
static bool changes_nothing(const struct access *access) {
  return access->value && memcmp((void *)(address_of(access) + access->shadow->shift),
                                 access->value, access->size) == 0;
}

static enum race_cause judge_volatile(const struct thread *thread, const struct access *access,
                                      cell past) {
  uint32_t own = ferry_place(access->place)->flags;
  uint32_t other = ferry_place(ferry_cell_place(past))->flags;
  /* A variable that the thread has waited for is a flag, and it is now this thread's turn. */
  if (thread->waited_at == address_of(access))
    return NO_RACE;
  if (own & FERRY_SITE_DATA)
    return thread->waited_at ? STALE_VOLATILE : NO_RACE;
  if (access->kind != ATOMIC_WRITE)
    return NO_RACE;
  if (own & FERRY_SITE_UPDATES || (other & FERRY_SITE_UPDATES && access->changed))
    return LOST_UPDATE;
  /* Any thread may set a flag. But one that has taken a lock, or waited for another, means to be
   * the only writer. And a store loses what atomics have added up. */
  bool is_no_flag = thread->waited_at || past & CELL_LOCKED || other & FERRY_SITE_COMMUTES;
  if (own & FERRY_SITE_VOLATILE && access->changed && is_no_flag &&
      !ferry_order_has_seen(thread, address_of(access)))
    return LOST_UPDATE;
  return NO_RACE;
}

/* For two accesses that are each atomic or volatile, of which one writes. */
static enum race_cause judge_atomics(const struct thread *thread, const struct access *access,
                                     cell past) {
  uint32_t own = ferry_place(access->place)->flags;
  uint32_t other = ferry_place(ferry_cell_place(past))->flags;
  enum race_cause cause = NO_RACE;
  /* An mbarrier is atomic for the whole cluster, whatever the scope of its ordering. */
  if ((own | other) & (FERRY_SITE_LIBRARY | FERRY_SITE_MBARRIER))
    return NO_RACE;
  if ((own | other) & FERRY_SITE_BLOCK_SCOPE &&
      !ferry_block_ran_at(thread->block, ferry_cell_time(past)))
    cause = NARROW_ATOMIC;
  else if ((own | other) & FERRY_SITE_VOLATILE && past & CELL_WRITES)
    cause = judge_volatile(thread, access, past);
  return cause && !is_heard_of(thread, past) ? cause : NO_RACE;
}

static void look_for_race(const struct thread *thread, const struct access *access, size_t offset,
                          const cell past[CELL_KINDS]) {
  bool writes = ferry_kind_writes(access->kind), atomic = ferry_kind_is_atomic(access->kind);
  for (unsigned kind = PLAIN_WRITE; kind <= PLAIN_READ; kind++) {
    if (!past[kind] || (kind == PLAIN_READ && !writes))
      continue;
    bool ordered = atomic ? is_heard_of(thread, past[kind]) : is_past(thread, past[kind]);
    if (!ordered && !(kind == PLAIN_WRITE && changes_nothing(access))) {
      ferry_found_race(access, offset, past[kind], false, UNORDERED);
      return;
    }
  }
  cell other = past[ATOMIC_CELLS];
  if (!other || !(writes || other & CELL_WRITES))
    return;
  enum race_cause cause = NO_RACE;
  if (atomic)
    cause = judge_atomics(thread, access, other);
  else if (!is_past(thread, other) && !ferry_order_has_seen(thread, address_of(access)))
    cause = UNORDERED;
  if (cause)
    ferry_found_race(access, offset, other, true, cause);
}

/* Whether a later access is more likely to race with the new one than with `old`. */
static bool replaces(const struct thread *thread, const struct access *access, cell old) {
  if (!old || access->kind == PLAIN_WRITE)
    return true;
  epoch time = ferry_cell_time(old);
  if (access->kind != PLAIN_READ) {
    bool writes = access->kind == ATOMIC_WRITE;
    if (writes != !!(old & CELL_WRITES))
      return writes;
    uint32_t gained =
        ferry_place(access->place)->flags & ~ferry_place(ferry_cell_place(old))->flags;
    if (gained & (FERRY_SITE_BLOCK_SCOPE | FERRY_SITE_UPDATES))
      return true;
  }
  if (thread->clock)
    return is_past(thread, old);
  return ferry_block_ran_at(thread->block, time) &&
         ferry_order_met(thread, ferry_cell_thread(old), time);
}

/* That tells a lock from a compare-and-swap that only claims an element. */
static bool has_fenced(const struct thread *thread) { return thread->views[BLOCK_SCOPE].own; }

static void check_chunk(const struct access *access, size_t offset, size_t size) {
  struct runner *runner = ferry_runner;
  const struct thread *thread = runner->running;
  size_t start = offset - offset % CHUNK_SIZE;
  struct chunk *chunk = &access->shadow->chunks[offset / CHUNK_SIZE];
  unsigned kind = FERRY_MIN(access->kind, ATOMIC_WRITE);
  unsigned shift = __builtin_ctzll(offset | size | 1u << (GRANULE_SHIFTS - 1));
  if (!chunk->cells[kind] || shift < chunk->granule_shift)
    ferry_shadow_prepare(runner, access->shadow, offset / CHUNK_SIZE, kind, shift);
  shift = chunk->granule_shift;

  bool looks = !runner->launch->muted && !(ferry_place(access->place)->reported & 1u << RULE_RACE);
  cell now = ferry_cell_now(runner, ferry_kind_writes(access->kind), access->place);
  if (thread->lock && access->kind == ATOMIC_WRITE && has_fenced(thread) &&
      ferry_place(access->place)->flags & FERRY_SITE_VOLATILE)
    now |= CELL_LOCKED;
  for (size_t i = (offset - start) >> shift; i < (offset - start + size) >> shift; i++) {
    cell past[CELL_KINDS];
    for (unsigned each = 0; each < CELL_KINDS; each++)
      past[each] = chunk->cells[each] ? chunk->cells[each][i] : 0;
    if (looks)
      look_for_race(thread, access, start + (i << shift), past);
    if (replaces(thread, access, past[kind]))
      chunk->cells[kind][i] = now;
    /* All before a plain write happens before it, or has been reported. */
    for (unsigned each = PLAIN_READ; kind == PLAIN_WRITE && each < CELL_KINDS; each++)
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
