#include "observers/check/history.h"

#include "observers/check/host/guards.h"
#include "observers/check/lock.h"
#include "observers/check/reports/findings.h"

/* How many histories wait for their host memory to be mapped again. */
enum { BEQUEST_LIMIT = 256 };

static struct bequest {
  const void *host;
  size_t size;
  struct chunk_history *history;
} bequests[BEQUEST_LIMIT];
static size_t bequest_count;

static struct chunk_history *history_of(struct chunk_name chunk) {
  return &chunk.region->history[chunk.index];
}

void ferry_history_prepare(struct region *region) {
  ferry_records_lock();
  if (!region->history)
    region->history = ferry_alloc(ferry_region_chunks(region), sizeof *region->history);
  ferry_records_unlock();
}

/* Takes the mark at `link` out of its list. */
static void drop_mark(struct mark **link) {
  struct mark *mark = *link;
  *link = mark->next;
  ferry_operation_release(mark->operation);
  free(mark);
}

static void free_history(struct chunk_history *history, size_t size) {
  for (size_t i = 0; history && i <= size / CHUNK_SIZE; i++)
    while (history[i].past)
      drop_mark(&history[i].past);
  free(history);
}

void ferry_history_forget(struct region *region) {
  free_history(region->history, region->range.size);
  region->history = NULL;
}

static bool has_pending_marks(const struct region *region) {
  for (size_t i = 0; region->history && i < ferry_region_chunks(region); i++)
    for (const struct mark *mark = region->history[i].past; mark; mark = mark->next)
      if (!ferry_operation_is_awaited(mark->operation))
        return true;
  return false;
}

void ferry_history_bequeath(struct region *region) {
  if (!region->host || !has_pending_marks(region))
    return;
  struct bequest *bequest = &bequests[bequest_count++ % BEQUEST_LIMIT];
  free_history(bequest->history, bequest->size);
  *bequest = (struct bequest){region->host, region->range.size, region->history};
  region->history = NULL;
}

void ferry_history_inherit(struct region *region) {
  for (size_t i = 0; i < FERRY_MIN(bequest_count, BEQUEST_LIMIT) && !region->history; i++)
    if (bequests[i].host == region->host && bequests[i].size == region->range.size) {
      region->history = bequests[i].history;
      bequests[i] = (struct bequest){0};
    }
}

static bool kinds_race(enum access_kind a, enum access_kind b) {
  return (ferry_kind_writes(a) || ferry_kind_writes(b)) &&
         !(ferry_kind_is_atomic(a) && ferry_kind_is_atomic(b));
}

bool ferry_history_clashes(struct chunk_name chunk, const struct usage *usage) {
  for (const struct mark *mark = history_of(chunk)->fresh; mark; mark = mark->next)
    for (size_t i = 0; i < CHUNK_WORDS && kinds_race(mark->kind, usage->kind); i++)
      if (ferry_mark_word(mark, i) & usage->bits[i])
        return true;
  return false;
}

void ferry_history_add_fresh(struct chunk_name chunk, struct operation *operation,
                             const struct usage *usage) {
  struct chunk_history *history = history_of(chunk);
  struct mark *mark = history->fresh;
  while (mark && (mark->place != usage->place || mark->kind != usage->kind))
    mark = mark->next;
  if (!mark) {
    uint64_t common = UINT64_MAX;
    for (size_t i = 0; i < CHUNK_WORDS; i++)
      common &= usage->bits[i];
    bool whole = common == UINT64_MAX;
    mark = ferry_alloc(1, sizeof *mark + (whole ? 0 : sizeof usage->bits));
    *mark = (struct mark){history->fresh, ferry_operation_retain(operation), usage->place,
                          usage->kind, whole};
    history->fresh = mark;
  }
  for (size_t i = 0; i < CHUNK_WORDS && !mark->whole; i++)
    mark->bits[i] |= usage->bits[i];
}

void ferry_history_drop_fresh(struct chunk_name chunk) {
  while (history_of(chunk)->fresh)
    drop_mark(&history_of(chunk)->fresh);
}

static bool follows(const struct operation *later, const struct operation *earlier) {
  return ferry_order_follows(later->order, earlier->queue, earlier->position);
}

/* Whether `waiter` may have been told through memory to go on after `other`. A copy can set a flag,
 * and so can a kernel, after a fence. */
static bool may_have_waited(const struct mark *waiter, const struct mark *other) {
  if (!other->operation->kernel)
    return waiter->operation->waits;
  return waiter->operation->waits && other->operation->releases;
}

static bool marks_race(const struct mark *fresh, const struct mark *past) {
  return kinds_race(fresh->kind, past->kind) && !follows(fresh->operation, past->operation) &&
         !may_have_waited(fresh, past) && !may_have_waited(past, fresh) &&
         !ferry_operation_follows_waiter(fresh->operation, past->operation);
}

bool ferry_history_find_race(struct chunk_name chunk, const char *other, struct clash *out_clash) {
  const struct chunk_history *history = history_of(chunk);
  const char *bytes = ferry_region_bytes(chunk.region) + chunk.index * CHUNK_SIZE;
  size_t first = CHUNK_SIZE;
  for (const struct mark *fresh = history->fresh; fresh; fresh = fresh->next)
    for (const struct mark *past = history->past; past; past = past->next) {
      if (!marks_race(fresh, past))
        continue;
      bool may_repeat = other && fresh->kind == PLAIN_WRITE && past->kind == PLAIN_WRITE;
      for (size_t at = 0; at < first; at++) {
        uint64_t both = ferry_mark_word(fresh, at / 64) & ferry_mark_word(past, at / 64);
        if (!both) {
          at |= 63;
        } else if (both >> at % 64 & 1 && !(may_repeat && bytes[at] == other[at])) {
          first = at;
          *out_clash = (struct clash){chunk.region, chunk.index * CHUNK_SIZE + at, fresh, past};
        }
      }
    }
  return first < CHUNK_SIZE;
}

/* Takes from `past` the bytes for which `fresh` now stands, and returns whether none is left. What
 * would race with the earlier access also races with a later one that is no weaker. */
static bool supersede(struct mark *past, const struct mark *fresh) {
  if (!follows(fresh->operation, past->operation))
    return false;
  if (ferry_operation_is_awaited(past->operation))
    return true;
  if (fresh->kind != PLAIN_WRITE && fresh->kind != past->kind)
    return false;
  if (fresh->whole || past->whole)
    return fresh->whole;
  uint64_t left = 0;
  for (size_t i = 0; i < CHUNK_WORDS; i++) {
    past->bits[i] &= ~fresh->bits[i];
    left |= past->bits[i];
  }
  return !left;
}

/* Operations that nothing orders could leave any number of marks. The oldest give way. */
enum { MARK_LIMIT = 256 };

void ferry_history_commit(struct chunk_name chunk) {
  struct chunk_history *history = history_of(chunk);
  struct mark **end = &history->fresh;
  for (; *end; end = &(*end)->next) {
    size_t kept = 0;
    for (struct mark **link = &history->past; *link;) {
      if (kept == MARK_LIMIT || supersede(*link, *end)) {
        drop_mark(link);
      } else {
        link = &(*link)->next;
        kept++;
      }
    }
    /* Which of several reads a trial has seen depends on how it shared out the blocks. */
    if ((*end)->kind != PLAIN_WRITE)
      (*end)->place = NO_PLACE;
  }
  *end = history->past;
  history->past = history->fresh;
  history->fresh = NULL;
}

static void set_bits(uint64_t bits[CHUNK_WORDS], size_t start, size_t end) {
  for (size_t at = start, count; at < end; at += count) {
    count = FERRY_MIN(end - at, 64 - at % 64);
    bits[at / 64] |= (UINT64_MAX >> (64 - count)) << at % 64;
  }
}

void ferry_history_use_range(struct operation *operation, struct region *region, size_t offset,
                             size_t size, bool writes, const char *bytes) {
  if (!operation->order || !region->watched || !size)
    return;
  bool lasts = !ferry_operation_is_awaited(operation), reported = false;
  if (!lasts && !region->history)
    return;
  ferry_history_prepare(region);
  for (size_t index = offset / CHUNK_SIZE; index * CHUNK_SIZE < offset + size; index++) {
    struct chunk_name chunk = {region, index};
    if (!lasts && !history_of(chunk)->past)
      continue;
    size_t base = index * CHUNK_SIZE;
    struct usage usage = {.kind = writes ? PLAIN_WRITE : PLAIN_READ};
    set_bits(usage.bits, FERRY_MAX(offset, base) - base,
             FERRY_MIN(offset + size - base, CHUNK_SIZE));
    ferry_history_add_fresh(chunk, operation, &usage);
    const char *after = bytes ? (const char *)((uintptr_t)bytes - offset + base) : NULL;
    struct clash clash;
    if (!reported && (reported = ferry_history_find_race(chunk, after, &clash)))
      ferry_found_clash(&clash);
    ferry_history_commit(chunk);
  }
  ferry_guard_range(operation, region, offset, offset + size, writes);
}

static const struct mark *marks_at(const struct region *region, size_t offset) {
  bool has_any = region->history && offset < region->live_size;
  return has_any ? region->history[offset / CHUNK_SIZE].past : NULL;
}

static bool covers(const struct mark *mark, size_t offset) {
  return ferry_mark_word(mark, offset % CHUNK_SIZE / 64) >> offset % 64 & 1;
}

bool ferry_history_has_news(const struct operation *operation, const struct region *region,
                            size_t offset) {
  for (const struct mark *mark = marks_at(region, offset); mark; mark = mark->next)
    if (covers(mark, offset) && ferry_kind_writes(mark->kind) &&
        !follows(operation, mark->operation))
      return true;
  return false;
}

const struct mark *ferry_history_pending(const struct region *region, size_t offset,
                                         bool only_writes) {
  for (const struct mark *mark = marks_at(region, offset); mark; mark = mark->next) {
    bool is_signal = mark->operation->talks_to_host && ferry_kind_is_atomic(mark->kind);
    if (covers(mark, offset) && !is_signal && !ferry_operation_may_be_known_done(mark->operation) &&
        (!only_writes || ferry_kind_writes(mark->kind)))
      return mark;
  }
  return NULL;
}
