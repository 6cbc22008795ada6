#include "observers/check/wording.h"

#include "support/text.h"

const char *ferry_phrase(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *text = ferry_vformat(format, arguments);
  va_end(arguments);
  return ferry_keep_text(text);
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
  const struct ferry_launch *launch = block->launch->request;
  const uint32_t *size = launch->block;
  uint32_t id[] = {thread % size[0], thread / size[0] % size[1], thread / size[0] / size[1]};
  return ferry_phrase("thread %s of block %s", say_position(id, size),
                      say_position(block->id, launch->grid));
}

bool ferry_is_openmp(const struct launch *launch) {
  return ferry_after_prefix(launch->kernel->name, FERRY_OPENMP_PREFIX);
}

static const char *say_kernel(const struct launch *launch) {
  const char *name = launch->kernel->name;
  if (strcmp(name, "_start") == 0)
    return "the program";
  return ferry_phrase(ferry_is_openmp(launch) ? "the %s" : "kernel %s", ferry_plain_name(name));
}

const char *ferry_say_thread_in_kernel(const struct thread *thread) {
  return ferry_phrase("%s in %s", ferry_say_thread(thread->block->record, thread->index),
                      say_kernel(thread->block->launch));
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

bool ferry_is_mapped(const struct region *region) {
  const struct ferry_origin *origin = region->allocation.origin;
  return origin && origin->action && ferry_after_prefix(origin->action, "map");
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

void ferry_note_region(struct report *report, const char *subject, const struct region *region,
                       uintptr_t address) {
  const char *extent =
      ferry_phrase("%s of %s", ferry_say_bytes(region->range.size), ferry_say_memory(region));
  const char *what = region->name ? ferry_phrase("'%s' (%s)", say_name(region), extent) : extent;
  size_t distance = ferry_region_distance(region, address), offset = address - region->range.start;
  const char *where = address < region->range.start
                          ? ferry_phrase("%s before", ferry_say_bytes(distance))
                      : offset < region->range.size ? ferry_phrase("at offset %zu of", offset)
                      : distance ? ferry_phrase("%s past the end of", ferry_say_bytes(distance))
                                 : "just past the end of";
  const char *made = region->declared                        ? ", declared"
                     : region->kind == REGION_DYNAMIC_SHARED ? ", sized by the launch"
                     : region->allocation.origin || region->allocation.place
                         ? say_action(", allocated", region->allocation)
                         : "";
  struct note *note =
      ferry_report_note(report, region->allocation, "%s %s %s%s", subject, where, what, made);
  if (region->declared)
    FERRY_PUSH(&note->stack, *region->declared);
  if (region->freed)
    ferry_report_note(report, region->release, "%s", say_action("and freed", region->release));
}
