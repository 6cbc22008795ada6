#include "observers/check/reports/wording.h"

static const char *say_operation(const struct operation *operation) {
  return operation->kernel ? ferry_say_kernel(operation->kernel)
                           : ferry_say_agent(operation->trail);
}

static struct trail trail_of_mark(const struct mark *mark) {
  return mark->place ? ferry_at(mark->place) : mark->operation->trail;
}

static void note_mark(struct report *report, const struct mark *mark, bool first) {
  const char *access = ferry_say_access(mark->kind, ferry_place(mark->place)->flags);
  const char *start = first ? "" : ferry_phrase("races with %s ", *access == 'a' ? "an" : "a");
  ferry_report_note(report, trail_of_mark(mark), "%s%s by %s", start, access,
                    say_operation(mark->operation));
  if (mark->place)
    ferry_report_note(report, mark->operation->trail, "which was launched");
}

void ferry_found_clash(const struct clash *clash) {
  const struct region *region = clash->region;
  if (!ferry_report_claim(RULE_RACE, trail_of_mark(clash->fresh), region->name))
    return;
  /* The same two lines often race again, the other way round. */
  if (clash->past->place)
    ferry_report_claim(RULE_RACE, trail_of_mark(clash->past), region->name);
  struct report *report =
      ferry_report_open(RULE_RACE, "data race in %s between operations that nothing orders",
                        ferry_say_memory(region));
  note_mark(report, clash->fresh, true);
  note_mark(report, clash->past, false);
  ferry_note_region(report, "the address is", region, region->range.start + clash->offset);
  if (ferry_is_openmp(clash->fresh->operation->kernel) || ferry_is_mapped(region))
    ferry_report_hint(
        report, "order the nowait constructs with depend clauses, or put a taskwait between them");
  else
    ferry_report_hint(report,
                      "put both in one stream, or make the second wait for an event that is "
                      "recorded after the first; in a graph, add an edge");
  ferry_report_publish(report);
}

void ferry_found_host_race(const struct region *region, uintptr_t address, const struct mark *mark,
                           struct trail trail) {
  if (!ferry_report_claim(RULE_RACE, trail, NULL))
    return;
  struct report *report = ferry_report_open(
      RULE_RACE, "the host uses %s that queued work is still using", ferry_say_memory(region));
  ferry_report_note(report, trail, "%s by the host",
                    ferry_kind_writes(mark->kind) ? "access" : "write");
  note_mark(report, mark, false);
  ferry_note_region(report, "the address is", region, address);
  ferry_report_hint(
      report, "wait for that work first, as with cudaStreamSynchronize or cudaDeviceSynchronize");
  ferry_report_publish(report);
}

void ferry_found_host_access(uintptr_t address, struct trail trail) {
  const struct region *region = ferry_region_near(address);
  struct report *report;
  if (region && region->freed) {
    report = ferry_report_open(RULE_USE_AFTER_FREE, "use of freed %s", ferry_say_memory(region));
  } else if (region && ferry_region_is_host_visible(region)) {
    report = ferry_report_open(RULE_OUT_OF_BOUNDS, "out-of-bounds access to %s",
                               ferry_say_memory(region));
  } else {
    report = ferry_report_open(RULE_DEVICE_POINTER, "device pointer used on the host");
    ferry_report_hint(report, "copy the data to host memory and use that copy");
  }
  ferry_report_note(report, trail, "access by the host%s",
                    ferry_is_in_runtime_library(trail.origin->caller) ? ", in a library" : "");
  if (region)
    ferry_note_region(report, "the address is", region, address);
  ferry_report_publish(report);
}

void ferry_found_stale_host(const struct mapping_story *story, size_t offset, size_t size,
                            struct trail trail) {
  if (!ferry_report_claim(RULE_STALE_COPY, trail, story->name))
    return;
  struct report *report =
      ferry_report_open(RULE_STALE_COPY, "the host reads data that a kernel has since changed");
  ferry_report_note(report, trail, "read of %s by the host", ferry_say_bytes(size));
  ferry_report_note(report, story->mapped, "the address is at offset %zu of %s, mapped by %s",
                    offset, story->name ? ferry_phrase("'%s'", story->name) : "data",
                    ferry_say_agent(story->mapped));
  if (story->unmapped.origin)
    ferry_report_hint(
        report,
        "the device's copy was dropped when the mapping ended; use map(tofrom:) or map(from:)");
  else
    ferry_report_hint(report, "the data is still mapped, so nothing has copied it back; add "
                              "'#pragma omp target update from(...)' before the read");
  ferry_report_publish(report);
}

void ferry_found_bad_copy(uintptr_t address, size_t size, bool writes, struct trail trail,
                          const struct region *region) {
  bool stale = region->freed && !ferry_region_distance(region, address);
  enum rule rule = stale ? RULE_USE_AFTER_FREE : RULE_OUT_OF_BOUNDS;
  if (!ferry_report_claim(rule, trail, region->name))
    return;
  struct report *report =
      ferry_report_open(rule, stale ? "copy %s freed %s" : "out-of-bounds copy %s %s",
                        writes ? "to" : "from", ferry_say_memory(region));
  ferry_report_note(report, trail, "%s of %s by %s", writes ? "write" : "read",
                    ferry_say_bytes(size), ferry_say_agent(trail));
  ferry_note_region(report, "the address is", region, address);
  if (ferry_region_holds(region, address, 1))
    ferry_report_hint(report, "only %s fit from there on",
                      ferry_say_bytes(region->range.start + region->range.size - address));
  ferry_report_publish(report);
}

void ferry_found_host_overrun(struct trail trail, size_t size, struct host_buffer buffer) {
  if (!ferry_report_claim(RULE_OUT_OF_BOUNDS, trail, trail.origin->variable))
    return;
  bool maps = ferry_is_map(trail.origin);
  struct report *report =
      ferry_report_open(RULE_OUT_OF_BOUNDS, "%s runs past the end of its host buffer",
                        maps ? "array section" : "copy");
  const char *variable = trail.origin->variable;
  ferry_report_note(report, trail, "%s%s takes %s, but %s ends after %s", ferry_say_agent(trail),
                    variable ? ferry_phrase(" of '%s'", variable) : "", ferry_say_bytes(size),
                    buffer.kind, ferry_say_bytes(buffer.room));
  ferry_report_hint(report, "%s",
                    maps ? "an array section is [first:count], and counts elements"
                         : "correct the size, which is in bytes, or make the buffer larger");
  ferry_report_publish(report);
}

void ferry_found_undefined_input(struct trail trail, const struct region *region, size_t offset) {
  if (!ferry_report_claim(RULE_UNINITIALISED, trail, region->name))
    return;
  struct report *report =
      ferry_report_open(RULE_UNINITIALISED, "use of uninitialised %s", ferry_say_memory(region));
  ferry_report_note(report, trail, "read by %s", ferry_say_agent(trail));
  ferry_note_region(report, "the address is", region, region->range.start + offset);
  ferry_hint_at_definition(report, region);
  ferry_report_publish(report);
}

void ferry_found_wrong_direction(struct trail trail, const char *stated, const char *actual) {
  if (!ferry_report_claim(RULE_COPY_DIRECTION, trail, NULL))
    return;
  struct report *report =
      ferry_report_open(RULE_COPY_DIRECTION, "the kind of a copy contradicts its pointers");
  ferry_report_note(report, trail, "%s is told to copy from %s, but its pointers lead from %s",
                    ferry_say_agent(trail), stated, actual);
  ferry_report_hint(report, "the destination comes first; swap the pointers, or correct the kind");
  ferry_report_publish(report);
}

bool ferry_found_unread_error(struct trail trail, const char *error, bool has_result) {
  struct report *report =
      ferry_report_open(RULE_UNREAD_ERROR, "a %s failed, and the program never asked",
                        has_result ? "call" : "launch");
  ferry_report_note(report, trail, "%s gave %s", has_result ? ferry_say_agent(trail) : "the launch",
                    error);
  ferry_report_hint(report, "%s; FERRY_CUDA_LOG=1 prints the reason",
                    has_result ? "test the result of each call"
                               : "call cudaGetLastError after each launch");
  return ferry_report_publish(report);
}
