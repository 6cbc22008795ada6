#include "observers/check/reports/wording.h"

#include "observers/check/kernel/trial.h"

bool ferry_may_report(void) {
  if (ferry_runner->launch->muted)
    return false;
  if (ferry_runner->on_trial)
    ferry_trial_abandon();
  return true;
}

struct report *ferry_report_in_kernel(enum rule rule, uint32_t place, const char *subject,
                                      const char *title) {
  if (!ferry_may_report() || !ferry_report_claim(rule, ferry_at(place), subject))
    return NULL;
  struct report *report = ferry_report_open(rule, "%s", title);
  report->launch = ferry_runner->launch->operation->trail;
  return report;
}

const char *ferry_say_access(enum access_kind kind, uint32_t site_flags) {
  const char *verb = ferry_kind_writes(kind) ? "write" : "read";
  if (!ferry_kind_is_atomic(kind))
    return verb;
  return ferry_phrase("%s %s", site_flags & FERRY_SITE_VOLATILE ? "volatile" : "atomic", verb);
}

const char *ferry_say_bytes(size_t count) {
  return ferry_phrase("%zu byte%s", count, count == 1 ? "" : "s");
}

static const char *say_position(const uint32_t id[3], const uint32_t size[3]) {
  if (size[2] > 1)
    return ferry_phrase("(%u,%u,%u)", id[0], id[1], id[2]);
  return size[1] > 1 ? ferry_phrase("(%u,%u)", id[0], id[1]) : ferry_phrase("%u", id[0]);
}

const char *ferry_say_thread(const struct block_record *block, uint32_t thread) {
  const struct ferry_launch *launch = ferry_runner->launch->request;
  const uint32_t *size = launch->block;
  uint32_t id[] = {thread % size[0], thread / size[0] % size[1], thread / size[0] / size[1]};
  return ferry_phrase("thread %s of block %s", say_position(id, size),
                      say_position(block->id, launch->grid));
}

bool ferry_is_openmp(const char *kernel) {
  return kernel && ferry_after_prefix(kernel, FERRY_OPENMP_PREFIX);
}

const char *ferry_say_kernel(const char *symbol) {
  if (strcmp(symbol, "_start") == 0)
    return "the program";
  return ferry_phrase(ferry_is_openmp(symbol) ? "the %s" : "kernel %s", ferry_plain_name(symbol));
}

const char *ferry_say_thread_in_kernel(const struct thread *thread) {
  return ferry_phrase("%s in %s", ferry_say_thread(thread->block->record, thread->index),
                      ferry_say_kernel(thread->block->runner->kernel->name));
}

const char *ferry_say_agent(struct trail trail) {
  if (!trail.origin)
    return ferry_say_thread_in_kernel(ferry_running_thread());
  return trail.origin->action ? trail.origin->action : "the host";
}

const char *ferry_say_memory(const struct region *region) {
  static const char *const names[] = {
      [REGION_DEVICE] = "device memory",
      [REGION_PINNED] = "pinned memory",
      [REGION_MANAGED] = "managed memory",
      [REGION_HEAP_BLOCK] = "heap memory",
      [REGION_GLOBAL] = "global memory",
      [REGION_SHARED] = "shared memory",
      [REGION_DYNAMIC_SHARED] = "dynamic shared memory",
      [REGION_LOCAL] = "local memory",
      [REGION_ARGUMENTS] = "kernel arguments",
  };
  return names[region->kind];
}

bool ferry_is_map(const struct ferry_origin *origin) {
  return origin && origin->action && ferry_after_prefix(origin->action, "map");
}

bool ferry_is_mapped(const struct region *region) {
  return ferry_is_map(region->allocation.origin);
}

/* A static local's symbol has its function in front. */
static const char *say_name(const struct region *region) {
  const char *name = ferry_plain_name(region->name), *last = strstr(name, ")::");
  return last ? last + strlen(")::") : name;
}

static const char *say_action(const char *verb, struct trail trail) {
  return trail.origin && trail.origin->action ? ferry_phrase("%s by %s", verb, trail.origin->action)
                                              : verb;
}

static const char *say_where(const struct region *region, uintptr_t address) {
  size_t distance = ferry_region_distance(region, address), offset = address - region->range.start;
  if (address < region->range.start)
    return ferry_phrase("%s before", ferry_say_bytes(distance));
  if (offset < region->range.size)
    return ferry_phrase("at offset %zu of", offset);
  return distance ? ferry_phrase("%s past the end of", ferry_say_bytes(distance))
                  : "just past the end of";
}

static const char *say_how_made(const struct region *region) {
  if (region->declared)
    return ", declared";
  if (region->kind == REGION_DYNAMIC_SHARED)
    return ", sized by the launch";
  if (region->allocation.origin || region->allocation.place)
    return say_action(", allocated", region->allocation);
  return "";
}

void ferry_note_region(struct report *report, const char *subject, const struct region *region,
                       uintptr_t address) {
  const char *extent =
      ferry_phrase("%s of %s", ferry_say_bytes(region->range.size), ferry_say_memory(region));
  const char *what = region->name ? ferry_phrase("'%s' (%s)", say_name(region), extent) : extent;
  const char *start =
      subject ? ferry_phrase("%s %s", subject, say_where(region, address)) : "the variable is";
  struct note *note =
      ferry_report_note(report, region->allocation, "%s %s%s", start, what, say_how_made(region));
  if (region->declared)
    FERRY_PUSH(&note->stack, *region->declared);
  if (region->freed)
    ferry_report_note(report, region->release, "%s", say_action("and freed", region->release));
}

void ferry_hint_at_definition(struct report *report, const struct region *region) {
  if (ferry_is_mapped(region))
    ferry_report_hint(report,
                      "%s does not copy the host's values to the device; use map(to:), "
                      "map(tofrom:) or target update, or write the data first",
                      region->allocation.origin->action);
  else if (ferry_region_is_shared(region))
    ferry_report_hint(report, "shared memory starts with no value in each block; write it first, "
                              "then wait at a barrier");
  else if (region->kind == REGION_DEVICE || ferry_region_is_host_visible(region))
    ferry_report_hint(report, "new %s is not zeroed; copy to it or fill it first",
                      ferry_say_memory(region));
  else if (region->kind == REGION_LOCAL)
    ferry_report_hint(report, "give the variable a value where it is declared");
}
