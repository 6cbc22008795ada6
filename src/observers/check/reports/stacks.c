#include "observers/check/reports/stacks.h"

#include "support/file.h"
#include "support/symbols.h"
#include "support/table.h"

#include <dlfcn.h>
#include <string.h>

static void add_frame(struct stack *stack, struct ferry_source_frame frame, bool library) {
  const char *symbol = frame.function;
  if (symbol && strcmp(symbol, "_start") == 0 && stack->count)
    return;
  frame.function = symbol ? ferry_plain_name(symbol) : NULL;
  /* One frame is enough for the functions that a target region is cut into. */
  if (symbol && ferry_after_prefix(symbol, FERRY_OPENMP_PREFIX)) {
    FERRY_AUTO_FREE char *brief = ferry_strdup(frame.function);
    char *line = strstr(brief, " on line ");
    if (line && frame.file)
      *line = '\0';
    frame.function = ferry_keep_text(brief);
    for (size_t i = 0; i < stack->count; i++)
      if (stack->items[i].function && strcmp(stack->items[i].function, frame.function) == 0)
        return;
  } else if (library && stack->user < stack->count && ferry_after_prefix(symbol, "__")) {
    return;
  }
  if (stack->user == stack->count && (library || ferry_is_system_header(frame.file)))
    stack->user++;
  FERRY_PUSH(stack, frame);
}

/* Takes ":NUMBER" off the end of `text`. */
static uint32_t take_number(char *text) {
  char *colon = strrchr(text, ':');
  if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
    return 0;
  *colon = '\0';
  return strtoul(colon + 1, NULL, 10);
}

/* From "FILE:LINE[:COLUMN]". The frame has no file if the text has no line. */
static struct ferry_source_frame parse_location(const char *location) {
  FERRY_AUTO_FREE char *file = ferry_strdup(location);
  uint32_t last = take_number(file), before = take_number(file);
  struct ferry_source_frame frame = {.line = last};
  if (before)
    frame = (struct ferry_source_frame){.line = before, .column = last};
  if (frame.line)
    frame.file = ferry_keep_text(file);
  return frame;
}

bool ferry_is_in_runtime_library(const void *code) {
  static const char *const names[] = {"libc.so",   "libstdc++.so",   "libomp",    "libferry",
                                      "libcuda",   "libcublas",      "libcurand", "libcufft",
                                      "libamdhip", "libLLVMOffload", "ld-linux",  NULL};
  Dl_info object;
  return dladdr(code, &object) && ferry_has_any_prefix(ferry_path_name(object.dli_fname), names);
}

static void add_question(struct ferry_strings *arguments, const void *return_address) {
  uintptr_t address;
  FERRY_AUTO_FREE char *file = ferry_file_of_code(return_address, &address);
  if (!file || ferry_is_in_runtime_library(return_address))
    return;
  /* The symbolizer takes either kind of quote, and has no escapes. */
  char quote = strchr(file, '"') ? '\'' : '"';
  ferry_strings_addf(arguments, "%c%s%c %#zx", quote, file, quote, (size_t)address - 1);
}

/* A launch's caller is seen twice: once in the origin, and once on the stack. */
static bool is_wanted(const struct stack *stack, const struct ferry_source_frame *frame) {
  if (strcmp(frame->function, "??") == 0 || strcmp(frame->function, "_start") == 0 ||
      strstr(frame->function, "__device_stub__") || ferry_is_system_header(frame->file))
    return false;
  for (size_t i = 0; i < stack->count; i++)
    if (stack->items[i].function == frame->function)
      return false;
  return true;
}

/* The frames of the user's own code. They are kept, because finding them takes a process. */
static const struct stack *host_frames(struct trail trail) {
  static struct ferry_table known;
  const void *key[] = {trail.origin->caller, trail.callers};
  struct stack *stack = ferry_table_get(&known, (const void *)key, sizeof key);
  if (stack)
    return stack;
  stack = ferry_alloc(1, sizeof *stack);
  ferry_table_put(&known, (const void *)key, sizeof key, stack);

  struct ferry_strings arguments = {0}, lines = {0};
  ferry_strings_add(&arguments, "--no-debuginfod");
  if (trail.origin->caller)
    add_question(&arguments, trail.origin->caller);
  for (size_t i = 0; trail.callers && i < trail.callers->count; i++)
    add_question(&arguments, trail.callers->items[i]);
  if (arguments.count > 1)
    ferry_ask_llvm_tool("llvm-symbolizer", &arguments, &lines);
  for (size_t i = 0; i + 1 < lines.count; i += 2) {
    struct ferry_source_frame frame = parse_location(lines.items[i + 1]);
    /* The symbolizer leaves Fortran's names as they are. */
    FERRY_AUTO_FREE char *function = ferry_demangle(lines.items[i]);
    frame.function = ferry_keep_text(function);
    if (is_wanted(stack, &frame))
      FERRY_PUSH(stack, frame);
  }
  ferry_strings_free(&arguments);
  ferry_strings_free(&lines);
  return stack;
}

static void add_host_trail(struct stack *stack, struct trail trail) {
  const struct stack *frames = host_frames(trail);
  for (size_t i = 0; i < FERRY_MAX(frames->count, 1); i++) {
    struct ferry_source_frame frame = {0};
    if (i < frames->count)
      frame = frames->items[i];
    /* Clang starts the names of the functions that it outlines with a dot. */
    if (frame.function && *frame.function == '.')
      frame.function = NULL;
    /* A directive knows its own line better than the line table does. */
    struct ferry_source_frame stated = parse_location(trail.origin->location ?: "");
    if (i == 0 && stated.file) {
      stated.function = frame.function;
      frame = stated;
    }
    if (frame.function || (frame.file && i == 0))
      FERRY_PUSH(stack, frame);
  }
}

void ferry_stack_add_trail(struct stack *stack, struct trail trail) {
  if (trail.origin)
    add_host_trail(stack, trail);
  for (uint32_t at = trail.place; at; at = ferry_place(at)->caller) {
    const struct place *place = ferry_place(at);
    for (const struct ferry_source_frame *frame = place->frame; frame; frame = frame->inlined_at)
      add_frame(stack, *frame, place->flags & FERRY_SITE_LIBRARY && !frame->file);
  }
}
