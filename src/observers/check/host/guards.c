#include "observers/check/host/guards.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
  /* A process may have only so many mappings, and each guard splits one. */
  GUARDABLE_LIMIT = 4096,
  GUARD_LIMIT = 1024,
  /* Such memory is poisoned, so all of it is touched at once. */
  SIZE_LIMIT = 1 << 30,
};

/* Whole pages, as offsets in the region. */
struct guard {
  struct operation *operation;
  struct region *region;
  size_t start, end;
  bool writes;
};

static FERRY_LIST(struct guard) guards;
static size_t guardable_count;
static unsigned suspensions;
_Atomic bool ferry_guards_have_registered;

static size_t page_size(void) { return (size_t)getpagesize(); }

static size_t mapped_size(size_t size) { return ferry_round_up(size, page_size()); }

static bool can_be_guarded(const struct region *region) {
  return (region->guardable || ferry_region_is_registered(region)) && !region->freed;
}

/* The offsets of the page boundaries at or after, and at or before, an offset. Registered memory
 * need not start at one. */
static size_t boundary_after(const struct region *region, size_t offset) {
  return mapped_size(region->range.start + offset) - region->range.start;
}

static size_t boundary_before(const struct region *region, size_t offset) {
  return offset - FERRY_MIN(offset, (region->range.start + offset) % page_size());
}

struct region *ferry_guardable_create(enum region_kind kind, size_t size) {
  if (guardable_count == GUARDABLE_LIMIT || size > SIZE_LIMIT)
    return NULL;
  int file = memfd_create("ferry-checked", MFD_CLOEXEC);
  if (file < 0)
    return NULL;
  size_t length = mapped_size(size);
  void *memory = MAP_FAILED;
  if (ftruncate(file, (off_t)length) == 0)
    memory = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  struct region *region = memory == MAP_FAILED ? NULL : ferry_region_alias(kind, memory, size);
  if (region && mmap((void *)region->range.start, length, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
    ferry_region_remove(region);
    region = NULL;
  }
  close(file);
  if (region) {
    region->guardable = true;
    guardable_count++;
  } else if (memory != MAP_FAILED) {
    munmap(memory, length);
  }
  return region;
}

static bool protect(const struct region *region, size_t start, size_t end, int protection) {
  return start < end && mprotect((char *)region->range.start + start, end - start, protection) == 0;
}

/* This fails for a registered file that is mapped only for reading. No operation writes to one, so
 * it stays readable. */
static bool open_pages(const struct region *region, size_t start, size_t end) {
  return protect(region, start, end, PROT_READ | PROT_WRITE);
}

/* Gives the pages the protection that their guards ask for. Guards of writes are the stricter, so
 * they come last. */
static void apply_guards(const struct region *region, size_t start, size_t end) {
  open_pages(region, start, end);
  if (suspensions && ferry_region_is_registered(region))
    return;
  for (int writes = false; writes <= true; writes++)
    for (size_t i = 0; i < guards.count; i++) {
      const struct guard *guard = &guards.items[i];
      if (guard->region == region && guard->writes == writes)
        protect(region, FERRY_MAX(start, guard->start), FERRY_MIN(end, guard->end),
                writes ? PROT_NONE : PROT_READ);
    }
}

static struct guard take_guard(size_t index) {
  struct guard guard = guards.items[index];
  guards.items[index] = guards.items[--guards.count];
  ferry_operation_release(guard.operation);
  return guard;
}

void ferry_guards_remove(const struct region *region) {
  for (size_t i = guards.count; i--;)
    if (guards.items[i].region == region) {
      struct guard guard = take_guard(i);
      open_pages(region, guard.start, guard.end);
    }
}

/* Sets the protection of registered memory, for the guards of reads or for those of writes. */
static void protect_registered(bool writes, int protection) {
  for (size_t i = 0; i < guards.count; i++) {
    const struct guard *guard = &guards.items[i];
    if (guard->writes == writes && ferry_region_is_registered(guard->region))
      protect(guard->region, guard->start, guard->end, protection);
  }
}

void ferry_guards_suspend(void) {
  if (suspensions++ || !ferry_guards_have_registered)
    return;
  protect_registered(false, PROT_READ | PROT_WRITE);
  protect_registered(true, PROT_READ | PROT_WRITE);
}

void ferry_guards_resume(void) {
  if (--suspensions || !ferry_guards_have_registered)
    return;
  protect_registered(false, PROT_READ);
  protect_registered(true, PROT_NONE);
}

void ferry_guardable_destroy(struct region *region) {
  ferry_guards_remove(region);
  size_t length = mapped_size(region->range.size);
  /* The range stays reserved, as the rest of the arena is. A failure only keeps the pages. */
  // NOLINTNEXTLINE(bugprone-unused-return-value)
  mmap((void *)region->range.start, length, PROT_NONE,
       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  munmap(region->memory, length);
  guardable_count--;
}

/* A system call fails on a protected page, and programs do read files into one half of a pinned
 * buffer while the other is being copied. So there a page is guarded only if all of it was used. */
static bool guards_parts(const struct region *region) {
  return region->guardable && (region->kind == REGION_MANAGED || region->range.size <= page_size());
}

void ferry_guard_range(struct operation *operation, struct region *region, size_t start, size_t end,
                       bool writes) {
  if (!can_be_guarded(region) || ferry_operation_may_be_known_done(operation) || start == end)
    return;
  bool parts = guards_parts(region);
  bool takes_last_page = parts || (region->guardable && end == region->range.size);
  struct guard guard = {
      operation, region, parts ? boundary_before(region, start) : boundary_after(region, start),
      takes_last_page ? boundary_after(region, end) : boundary_before(region, end), writes};
  for (size_t i = 0; i < guards.count; i++) {
    const struct guard *old = &guards.items[i];
    if (old->region == region && old->start == guard.start && old->end == guard.end &&
        old->writes == writes && old->operation->queue == operation->queue) {
      take_guard(i);
      break;
    }
  }
  if (guard.start >= guard.end || guards.count == GUARD_LIMIT)
    return;
  if (ferry_region_is_registered(region))
    ferry_guards_have_registered = true;
  ferry_operation_retain(operation);
  FERRY_PUSH(&guards, guard);
  apply_guards(region, guard.start, guard.end);
}

static bool is_used(struct chunk_name chunk, bool writes) {
  size_t count = 0;
  for (size_t i = 0; i < CHUNK_WORDS; i++) {
    uint64_t word = 0;
    for (const struct mark *mark = chunk.region->history[chunk.index].fresh; mark;
         mark = mark->next)
      if (!writes || ferry_kind_writes(mark->kind))
        word |= ferry_mark_word(mark, i);
    count += __builtin_popcountll(word);
  }
  return guards_parts(chunk.region) ? count : count == ferry_chunk_size(chunk.region, chunk.index);
}

static void guard_runs(struct operation *operation, const chunk_list *chunks, bool writes) {
  struct region *region = NULL;
  size_t start = 0, end = 0;
  for (size_t i = 0; i < chunks->count; i++) {
    struct chunk_name chunk = chunks->items[i];
    if (!can_be_guarded(chunk.region) || !is_used(chunk, writes))
      continue;
    size_t offset = chunk.index * CHUNK_SIZE;
    if (chunk.region != region || offset > (guards_parts(region) ? mapped_size(end) : end)) {
      if (region)
        ferry_guard_range(operation, region, start, end, writes);
      region = chunk.region;
      start = offset;
    }
    end = offset + ferry_chunk_size(region, chunk.index);
  }
  if (region)
    ferry_guard_range(operation, region, start, end, writes);
}

void ferry_guard_chunks(struct operation *operation, const chunk_list *chunks) {
  guard_runs(operation, chunks, false);
  guard_runs(operation, chunks, true);
}

void ferry_guards_lift(void) {
  FERRY_LIST(struct guard) lifted = {0};
  for (size_t i = guards.count; i--;)
    if (ferry_operation_may_be_known_done(guards.items[i].operation))
      FERRY_PUSH(&lifted, take_guard(i));
  for (size_t i = 0; i < lifted.count; i++)
    apply_guards(lifted.items[i].region, lifted.items[i].start, lifted.items[i].end);
  free(lifted.items);
}

bool ferry_guard_fault(struct region *region, uintptr_t address, const struct mark **out_mark) {
  size_t offset = address - region->range.start, page = boundary_before(region, offset);
  if (!can_be_guarded(region) || !open_pages(region, page, page + page_size()))
    return false;
  bool readable = false, closed = false;
  for (size_t i = 0; i < guards.count; i++) {
    const struct guard *guard = &guards.items[i];
    if (guard->region == region && offset >= guard->start && offset < guard->end) {
      closed |= guard->writes;
      readable |= !guard->writes;
    }
  }
  /* On a closed page the access may be a read, which races only with writes. */
  if (closed || readable)
    *out_mark = ferry_history_pending(region, offset, closed);
  return true;
}
