#include "observers/check/kernel/clocks.h"

#include "support/alloc.h"

#include <string.h>

/* A clock that has heard of more variables than this forgets those that were released longest ago,
 * and then takes every release up to their time to be known. That can hide a race with an old
 * access, but it never makes one up. */
enum { ENTRY_LIMIT = 512 };

struct entry {
  uint32_t variable;
  uint32_t serials[KNOWLEDGE_LEVELS];
};

struct clock {
  uint32_t references, count;
  uint32_t floor;
  struct entry entries[]; /* sorted by variable */
};

static struct clock *create(size_t capacity) {
  struct clock *clock = ferry_alloc(1, sizeof *clock + capacity * sizeof *clock->entries);
  clock->references = 1;
  return clock;
}

void ferry_clock_drop(struct clock **clock) {
  if (*clock && --(*clock)->references == 0)
    free(*clock);
  *clock = NULL;
}

static int compare_numbers(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

static void forget_older_half(struct clock *clock) {
  FERRY_AUTO_FREE uint32_t *serials = ferry_alloc(clock->count, sizeof *serials);
  for (size_t i = 0; i < clock->count; i++)
    serials[i] = clock->entries[i].serials[HEARD];
  qsort(serials, clock->count, sizeof *serials, compare_numbers);
  clock->floor = serials[clock->count / 2];
  uint32_t kept = 0;
  for (size_t i = 0; i < clock->count; i++)
    if (clock->entries[i].serials[HEARD] > clock->floor)
      clock->entries[kept++] = clock->entries[i];
  clock->count = kept;
}

static struct clock *merge(const struct clock *a, const struct clock *b) {
  struct clock *both = create(a->count + b->count);
  both->floor = FERRY_MAX(a->floor, b->floor);
  for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
    uint32_t left = i < a->count ? a->entries[i].variable : UINT32_MAX;
    uint32_t right = j < b->count ? b->entries[j].variable : UINT32_MAX;
    struct entry entry = left <= right ? a->entries[i++] : b->entries[j++];
    if (left == right) {
      for (enum knowledge level = 0; level < KNOWLEDGE_LEVELS; level++)
        entry.serials[level] = FERRY_MAX(entry.serials[level], b->entries[j].serials[level]);
      j++;
    }
    if (entry.serials[HEARD] > both->floor)
      both->entries[both->count++] = entry;
  }
  if (both->count > ENTRY_LIMIT)
    forget_older_half(both);
  return both;
}

static bool are_equal(const struct clock *a, const struct clock *b) {
  return a->floor == b->floor && a->count == b->count &&
         memcmp(a->entries, b->entries, a->count * sizeof *a->entries) == 0;
}

/* Where it can, the result is one of the two. Threads that know the same then share one clock, and
 * joining them again costs nothing. */
void ferry_clock_join(struct clock **clock, struct clock *other) {
  if (!other || other == *clock)
    return;
  struct clock *both = *clock ? merge(*clock, other) : NULL;
  if (both && are_equal(both, *clock) && !are_equal(both, other)) {
    free(both);
    return;
  }
  if (!both || are_equal(both, other)) {
    free(both);
    both = other;
    both->references++;
  }
  ferry_clock_drop(clock);
  *clock = both;
}

void ferry_clock_hear(struct clock **clock, uint32_t variable, uint32_t serial) {
  struct clock *news = create(1);
  news->entries[news->count++] = (struct entry){variable, {[HEARD] = serial}};
  ferry_clock_join(clock, news);
  ferry_clock_drop(&news);
}

void ferry_clock_acquire(struct clock **clock, enum knowledge level) {
  const struct clock *old = *clock;
  bool changes = false;
  for (size_t i = 0; old && i < old->count; i++)
    changes |= old->entries[i].serials[level] != old->entries[i].serials[HEARD];
  if (!changes)
    return;
  struct clock *raised = create(old->count);
  raised->count = old->count;
  raised->floor = old->floor;
  for (size_t i = 0; i < old->count; i++) {
    raised->entries[i] = old->entries[i];
    for (enum knowledge each = level; each < HEARD; each++)
      raised->entries[i].serials[each] = old->entries[i].serials[HEARD];
  }
  ferry_clock_drop(clock);
  *clock = raised;
}

uint32_t ferry_clock_read(const struct clock *clock, uint32_t variable, enum knowledge level) {
  if (!clock)
    return 0;
  /* An entry starts with its variable. */
  const struct entry *entry =
      bsearch(&variable, clock->entries, clock->count, sizeof *entry, compare_numbers);
  return FERRY_MAX(clock->floor, entry ? entry->serials[level] : 0);
}
