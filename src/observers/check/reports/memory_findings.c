#include "observers/check/kernel/locate.h"
#include "observers/check/reports/wording.h"

/* How much memory is searched for the pointer that led to a host address, and how far below that
 * address the pointer may be. */
enum { HOLDER_SIZE_LIMIT = 1 << 20, HOLDER_DISTANCE_LIMIT = 1 << 26 };

struct pending {
  struct report *report;
  uint32_t read;
};
static FERRY_LIST(struct pending) pending;

static const char *verb_of(bool writes) { return writes ? "write" : "read"; }

static struct report *open_for_access(enum rule rule, const struct attempt *attempt,
                                      const struct region *region, const char *title) {
  struct report *report =
      ferry_report_in_kernel(rule, attempt->place, region ? region->name : NULL, title);
  if (!report)
    return NULL;
  ferry_report_note(report, ferry_at(attempt->place), "%s of %s by %s", verb_of(attempt->writes),
                    ferry_say_bytes(attempt->size),
                    ferry_say_thread_in_kernel(ferry_running_thread()));
  if (region)
    ferry_note_region(report, "the address is", region, attempt->address);
  return report;
}

static void hint_at_bounds(struct report *report, const struct region *region, uintptr_t address) {
  if (ferry_is_mapped(region))
    ferry_report_hint(report, "make the array section in the map clause cover every element that "
                              "is used (it is [first:count]), or correct the index");
  else if (region->kind == REGION_DYNAMIC_SHARED && address >= region->range.start)
    ferry_report_hint(report, "ask for more dynamic shared memory at the launch (its size is in "
                              "bytes), or correct the index");
  else if (region->kind == REGION_DEVICE && address >= region->range.start)
    ferry_report_hint(report, "guard the access with a test of the index, or allocate more (the "
                              "size is in bytes)");
}

static void found_in_region(const struct attempt *attempt, const struct region *region) {
  bool stale = region->freed && !ferry_region_distance(region, attempt->address);
  enum rule rule = stale ? RULE_USE_AFTER_FREE : RULE_OUT_OF_BOUNDS;
  if (ferry_place(attempt->place)->reported & 1u << rule)
    return;
  const char *title = ferry_phrase(stale ? "%s of freed %s" : "out-of-bounds %s of %s",
                                   verb_of(attempt->writes), ferry_say_memory(region));
  struct report *report = open_for_access(rule, attempt, region, title);
  if (!report)
    return;
  if (!stale)
    hint_at_bounds(report, region, attempt->address);
  else if (ferry_is_mapped(region))
    ferry_report_hint(report, "keep the data mapped until its last use on the device");
  ferry_report_publish(report);
}

void ferry_found_absent_block(const struct attempt *attempt) {
  if (!ferry_may_report() || ferry_place(attempt->place)->reported & 1u << RULE_USE_AFTER_FREE)
    return;
  const char *title = ferry_phrase("%s of the shared memory of a block that is not running",
                                   verb_of(attempt->writes));
  struct report *report = open_for_access(RULE_USE_AFTER_FREE, attempt, NULL, title);
  if (!report)
    return;
  ferry_report_hint(report, "call cluster.sync() before the first access to another block, and "
                            "again after the last");
  ferry_report_publish(report);
}

struct holder {
  const struct region *region;
  size_t offset, distance;
};

static void look_for_holder(const struct region *region, uintptr_t address, struct holder *best) {
  const char *bytes = ferry_region_bytes(region);
  for (size_t offset = 0; offset + sizeof address <= region->live_size; offset += sizeof address) {
    uintptr_t value;
    memcpy(&value, bytes + offset, sizeof value);
    if (address - value < best->distance)
      *best = (struct holder){region, offset, address - value};
  }
}

static void explain_host_pointer(struct report *report, uintptr_t address) {
  const struct launch *launch = ferry_runner->launch;
  struct holder holder = {.distance = HOLDER_DISTANCE_LIMIT};
  look_for_holder(ferry_runner->arguments, address, &holder);
  for (const struct region *region = NULL; (region = ferry_region_after(region));)
    if (region->watched && region->live_size <= HOLDER_SIZE_LIMIT)
      look_for_holder(region, address, &holder);
  bool member = holder.region && holder.region != ferry_runner->arguments;
  if (member) {
    ferry_note_region(report, "the pointer is stored", holder.region,
                      holder.region->range.start + holder.offset);
  } else if (holder.region) {
    ferry_report_note(report, (struct trail){0}, "the pointer came as an argument of the launch");
  }
  if (ferry_is_openmp(launch->operation->kernel) && member)
    ferry_report_hint(report, "mapping a pointer does not map what it points to; add an array "
                              "section for that, as in map(s, s.data[0:n])");
  else if (ferry_is_openmp(launch->operation->kernel))
    ferry_report_hint(report, "map the data with an array section, as in map(p[0:n])");
  else if (holder.region)
    ferry_report_hint(report, "copy the data to device memory and use that address, or allocate it "
                              "as managed memory");
}

static const struct thread *owner_of_stack(const struct runner *runner, uintptr_t address) {
  for (size_t i = 0; i < runner->blocks.count; i++) {
    const struct thread *threads = runner->blocks.items[i]->threads;
    for (uint32_t j = 0; j < runner->blocks.items[i]->thread_count; j++)
      if (address - threads[j].stack < threads[j].stack_size)
        return &threads[j];
  }
  return NULL;
}

void ferry_found_bad_address(const struct attempt *attempt, const struct region *region) {
  if (!ferry_may_report())
    return;
  if (region) {
    found_in_region(attempt, region);
    return;
  }
  uint32_t rules = 1u << RULE_NULL_POINTER | 1u << RULE_HOST_POINTER | 1u << RULE_FOREIGN_LOCAL;
  if (ferry_place(attempt->place)->reported & rules)
    return;
  const struct thread *owner = owner_of_stack(ferry_runner, attempt->address);
  struct report *report;
  if (attempt->address < NULL_PAGE_SIZE) {
    report = open_for_access(RULE_NULL_POINTER, attempt, NULL, "null pointer used on the device");
  } else if (owner) {
    report = open_for_access(RULE_FOREIGN_LOCAL, attempt, NULL,
                             "use of another thread's local variable");
    if (report)
      ferry_report_hint(report, "only %s can reach it; put it in shared or global memory",
                        ferry_say_thread(owner->block->record, owner->index));
  } else {
    report = open_for_access(RULE_HOST_POINTER, attempt, NULL,
                             "host or wild pointer used on the device");
    if (report)
      explain_host_pointer(report, attempt->address);
  }
  if (report)
    ferry_report_publish(report);
}

void ferry_found_misaligned(const struct attempt *attempt, uint32_t alignment,
                            const struct region *region) {
  struct report *report = open_for_access(RULE_MISALIGNED, attempt, region, "misaligned access");
  if (!report)
    return;
  ferry_report_hint(report,
                    "this type needs an address that is a multiple of %u; align the data, "
                    "or copy it with memcpy",
                    alignment);
  ferry_report_publish(report);
}

static void report_undefined(uint32_t read, uint32_t use, const struct region *region,
                             uintptr_t address) {
  const char *title =
      ferry_phrase("use of uninitialised %s", region ? ferry_say_memory(region) : "memory");
  struct report *report =
      ferry_report_in_kernel(RULE_UNINITIALISED, read, region ? region->name : NULL, title);
  if (!report)
    return;
  ferry_report_note(report, ferry_at(read), "read of %s by %s",
                    ferry_say_bytes(ferry_place(read)->size),
                    ferry_say_thread_in_kernel(ferry_running_thread()));
  if (ferry_place(use)->frame->line != ferry_place(read)->frame->line)
    ferry_report_note(report, ferry_at(use), "the value is used");
  if (region) {
    ferry_note_region(report, region->kind == REGION_LOCAL ? NULL : "the address is", region,
                      address);
    ferry_hint_at_definition(report, region);
  }
  FERRY_PUSH(&pending, (struct pending){report, read});
  /* The debugger must stop while the thread is still there. */
  if (ferry_runner->launch->debugged)
    ferry_found_flush();
}

void ferry_found_undefined(uint32_t read, uint32_t use) {
  const struct place *place = ferry_place(read);
  if (!ferry_may_report() || place->reported & 1u << RULE_UNINITIALISED)
    return;
  if (!place->unset) {
    report_undefined(read, use, ferry_region_at(place->undefined_at), place->undefined_at);
    return;
  }
  struct region *local = ferry_region_of_object(place->unset, 0, place->unset->size);
  report_undefined(read, use, local, 0);
  ferry_region_recycle(local);
}

void ferry_found_stale_device(const struct access *read) {
  const struct region *region = read->shadow->region;
  struct attempt attempt = {read->place, read->shadow->start + read->offset, read->size, false};
  struct report *report = open_for_access(RULE_STALE_COPY, &attempt, region,
                                          "the device reads data that the host has since changed");
  if (!report)
    return;
  ferry_report_hint(report, "a map clause copies nothing while the data is already mapped; add "
                            "'#pragma omp target update to(...)' after the host's change");
  ferry_report_publish(report);
}

void ferry_found_flush(void) {
  for (size_t i = 0; i < pending.count; i++) {
    const struct pending *each = &pending.items[i];
    if (ferry_place(each->read)->raced_first)
      ferry_report_discard(each->report);
    else
      ferry_report_publish(each->report);
  }
  pending.count = 0;
}

void ferry_found_bad_free(uintptr_t address, struct trail trail) {
  const struct region *region = ferry_region_near(address);
  bool twice = region && region->freed && region->range.start == address;
  enum rule rule = twice ? RULE_DOUBLE_FREE : RULE_INVALID_FREE;
  if ((!trail.origin && !ferry_may_report()) || !ferry_report_claim(rule, trail, NULL))
    return;
  struct report *report =
      ferry_report_open(rule, twice ? "double free" : "free of an address that was not allocated");
  if (!trail.origin)
    report->launch = ferry_runner->launch->operation->trail;
  ferry_report_note(report, trail, "freed%s by %s", twice ? " again" : "", ferry_say_agent(trail));
  if (region)
    ferry_note_region(report, "the address is", region, address);
  if (!twice)
    ferry_report_hint(report, "free the very address that the matching allocator returned");
  ferry_report_publish(report);
}

static bool is_leak(const struct region *region) {
  if (!region->watched || region->freed || region->kind == REGION_GLOBAL)
    return false;
  /* The libraries keep some blocks to the end, such as the buffers of streams. */
  uint32_t place = region->allocation.place;
  return place ? !(ferry_place(place)->flags & FERRY_SITE_LIBRARY) : !!region->allocation.origin;
}

struct leak {
  const struct region *first;
  size_t count, bytes;
};

static int compare_leaks(const void *left, const void *right) {
  const struct leak *a = left, *b = right;
  return (a->first->serial > b->first->serial) - (a->first->serial < b->first->serial);
}

void ferry_found_leaks(void) {
  FERRY_LIST(struct leak) leaks = {0};
  for (const struct region *region = NULL; (region = ferry_region_after(region));) {
    if (!is_leak(region))
      continue;
    size_t i = 0;
    while (i < leaks.count &&
           (leaks.items[i].first->allocation.place != region->allocation.place ||
            leaks.items[i].first->allocation.origin != region->allocation.origin))
      i++;
    if (i == leaks.count)
      FERRY_PUSH(&leaks, (struct leak){.first = region});
    leaks.items[i].count++;
    leaks.items[i].bytes += region->range.size;
  }
  if (leaks.count)
    qsort(leaks.items, leaks.count, sizeof *leaks.items, compare_leaks);
  for (size_t i = 0; i < leaks.count; i++) {
    const struct leak *leak = &leaks.items[i];
    const struct region *region = leak->first;
    if (!ferry_report_claim(RULE_LEAK, region->allocation, region->name))
      continue;
    struct report *report = ferry_report_open(
        RULE_LEAK, "leak of %s of %s in %zu allocation%s", ferry_say_bytes(leak->bytes),
        ferry_say_memory(region), leak->count, leak->count == 1 ? "" : "s");
    const struct ferry_origin *origin = region->allocation.origin;
    ferry_report_note(report, region->allocation, "%sallocated by %s",
                      region->name ? ferry_phrase("'%s' ", region->name) : "",
                      origin ? ferry_say_agent(region->allocation) : "a kernel");
    if (ferry_is_mapped(region))
      ferry_report_hint(report, "release it with target exit data");
    ferry_report_publish(report);
  }
  free(leaks.items);
}
