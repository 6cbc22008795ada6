#include "observers/check/reports/report.h"

#include "support/file.h"
#include "support/table.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SHOWN_FRAMES = 12, SHOWN_COLUMNS = 200 };

const struct rule_info ferry_rules[RULE_COUNT] = {
    [RULE_OUT_OF_BOUNDS] = {"out-of-bounds", "An access or a copy runs outside its memory."},
    [RULE_USE_AFTER_FREE] = {"use-after-free", "Memory is used after it was freed or unmapped."},
    [RULE_DOUBLE_FREE] = {"double-free", "Memory is freed twice."},
    [RULE_INVALID_FREE] = {"invalid-free", "An address is freed that no allocation starts at."},
    [RULE_MISALIGNED] = {"misaligned", "An address is not aligned for the type accessed."},
    [RULE_NULL_POINTER] = {"null-pointer", "A kernel follows a null pointer."},
    [RULE_HOST_POINTER] = {"host-pointer", "A kernel uses memory that is not the device's."},
    [RULE_DEVICE_POINTER] = {"device-pointer", "The host uses device memory."},
    [RULE_FOREIGN_LOCAL] = {"foreign-local", "A thread uses another thread's local variable."},
    [RULE_UNINITIALISED] = {"uninitialised", "A value is used before anything has set it."},
    [RULE_RACE] = {"data-race",
                   "Two threads or operations use the same memory in no order, and one writes."},
    [RULE_DIVERGENT_BARRIER] = {"divergent-barrier", "Only some threads reach a barrier."},
    [RULE_WARP_MASK] = {"warp-mask", "A warp operation's mask does not match its lanes."},
    [RULE_DEADLOCK] = {"deadlock", "No thread of a kernel can go on."},
    [RULE_LEAK] = {"leak", "Device memory is never freed."},
    [RULE_STALE_COPY] = {"stale-copy", "Mapped data is read where its other copy is newer."},
    [RULE_COPY_DIRECTION] = {"copy-direction", "The kind of a copy contradicts its pointers."},
    [RULE_UNREAD_ERROR] = {"unread-error", "A call fails, and the program never learns of it."},
    [RULE_ASYNC_COPY] = {"async-copy", "Data from cp.async is used before the wait for it."},
    [RULE_MBARRIER] = {"mbarrier", "An mbarrier is used while it is not valid."},
    [RULE_LONG_WAIT] = {"long-wait", "A thread has long been waiting for memory to change."},
};

static FERRY_LIST(struct report *) published;
static struct ferry_table claims;
static size_t suppressed_count;
static char *sarif_path;
static bool sarif_failed;

static const struct ferry_source_frame *user_frame(const struct stack *stack) {
  if (!stack->count)
    return NULL;
  return &stack->items[stack->user < stack->count ? stack->user : 0];
}

const struct ferry_source_frame *ferry_note_frame(const struct note *note) {
  return user_frame(&note->stack);
}

bool ferry_report_claim(enum rule rule, struct trail trail, const char *subject) {
  if (trail.place) {
    uint32_t *reported = &ferry_place(trail.place)->reported;
    if (*reported & 1u << rule)
      return false;
    *reported |= 1u << rule;
  }
  struct stack stack = {0};
  ferry_stack_add_trail(&stack, trail);
  struct ferry_source_frame frame = stack.count ? *user_frame(&stack) : (typeof(frame)){0};
  free(stack.items);
  FERRY_AUTO_FREE char *key =
      frame.line ? ferry_format("%d %s:%u", rule, frame.file, frame.line)
                 : ferry_format("%d %s %s", rule, frame.function ? frame.function : "",
                                subject ? subject : "");
  if (ferry_table_get(&claims, key, strlen(key)))
    return false;
  ferry_table_put(&claims, key, strlen(key), &claims);
  return true;
}

#define FORMAT_REST(format)                                                                        \
  ({                                                                                               \
    va_list rest_;                                                                                 \
    va_start(rest_, format);                                                                       \
    char *text_ = ferry_vformat(format, rest_);                                                    \
    va_end(rest_);                                                                                 \
    text_;                                                                                         \
  })

struct report *ferry_report_open(enum rule rule, const char *title, ...) {
  struct report *report = ferry_alloc(1, sizeof *report);
  report->rule = rule;
  report->title = FORMAT_REST(title);
  return report;
}

struct note *ferry_report_note(struct report *report, struct trail trail, const char *text, ...) {
  struct note note = {.text = FORMAT_REST(text)};
  ferry_stack_add_trail(&note.stack, trail);
  FERRY_PUSH(&report->notes, note);
  return &report->notes.items[report->notes.count - 1];
}

void ferry_report_hint(struct report *report, const char *hint, ...) {
  free(report->hint);
  report->hint = FORMAT_REST(hint);
}

void ferry_report_discard(struct report *report) {
  for (size_t i = 0; i < report->notes.count; i++) {
    free(report->notes.items[i].text);
    free(report->notes.items[i].stack.items);
  }
  free(report->notes.items);
  free(report->title);
  free(report->hint);
  free(report);
}

static void show_source(struct ferry_buffer *out, const struct ferry_source_frame *frame,
                        char *text) {
  size_t indent = strspn(text, " \t"), length = FERRY_MIN(strlen(text), SHOWN_COLUMNS);
  indent = FERRY_MIN(indent, length);
  ferry_blank_controls(text);
  ferry_buffer_printf(out, "    %6u | %.*s\n", frame->line, (int)(length - indent), text + indent);
  if (frame->column <= indent || frame->column > length)
    return;
  int characters = 0;
  for (size_t i = indent; i < frame->column - 1; i++)
    characters += (text[i] & 0xc0) != 0x80;
  ferry_buffer_printf(out, "           | %*s%s^%s\n", characters, "", ferry_colour("\033[1;32m"),
                      ferry_colour("\033[0m"));
}

static void show_stack(struct ferry_buffer *out, const struct stack *stack) {
  /* Of the frames in libraries and their headers, only the one that the user called matters. */
  size_t user = stack->user < stack->count ? stack->user : 0, first = user ? user - 1 : 0;
  for (size_t i = first; i < stack->count && i < first + SHOWN_FRAMES; i++) {
    const struct ferry_source_frame *frame = &stack->items[i];
    ferry_buffer_printf(out, "    #%zu", i - first);
    if (frame->function)
      ferry_buffer_printf(out, " %s%s", frame->function, frame->file ? " at" : "");
    if (frame->file)
      ferry_buffer_printf(out, " %s", ferry_short_path(frame->file));
    if (frame->line)
      ferry_buffer_printf(out, frame->column ? ":%u:%u" : ":%u", frame->line, frame->column);
    ferry_buffer_printf(out, "\n");
    struct ferry_strings lines = {0};
    if (i == user && frame->file)
      ferry_status_free(ferry_read_lines(frame->file, &lines));
    if (frame->line && frame->line <= lines.count)
      show_source(out, frame, lines.items[frame->line - 1]);
    ferry_strings_free(&lines);
  }
}

static void show(const struct report *report) {
  static bool asked_for_lines;
  bool lacks_lines = false;
  const struct rule_info *rule = &ferry_rules[report->rule];
  struct ferry_buffer out = {0};
  ferry_buffer_printf(&out, "ferry: %s%s:%s %s [%s]%s\n",
                      ferry_colour(ferry_is_warning(report->rule) ? "\033[1;35m" : "\033[1;31m"),
                      ferry_level_of(report->rule), ferry_colour("\033[0;1m"), report->title,
                      rule->id, ferry_colour("\033[0m"));
  for (size_t i = 0; i < report->notes.count; i++) {
    ferry_buffer_printf(&out, "  %s\n", report->notes.items[i].text);
    show_stack(&out, &report->notes.items[i].stack);
    const struct ferry_source_frame *frame = ferry_note_frame(&report->notes.items[i]);
    lacks_lines |= frame ? !frame->file : i == 0;
  }
  if (report->hint)
    ferry_buffer_printf(&out, "  %sfix:%s %s\n", ferry_colour("\033[1;36m"),
                        ferry_colour("\033[0m"), report->hint);
  if (lacks_lines && !asked_for_lines) {
    asked_for_lines = true;
    ferry_buffer_printf(&out, "  Build with -g to see source lines.\n");
  }
  fprintf(stderr, "%s\n", ferry_buffer_text(&out));
  ferry_buffer_free(&out);
}

/* The file is complete at all times, because a faulty program may never exit. */
static void write_sarif(void) {
  if (!sarif_path || sarif_failed)
    return;
  struct ferry_buffer json = {0};
  ferry_sarif_write(published.items, published.count, &json);
  ferry_status status = ferry_file_write(sarif_path, json.data, json.size, 0666);
  sarif_failed = ferry_status_report(ferry_status_note(status, "writing the checker's report"));
  ferry_buffer_free(&json);
}

/* `ferry debug` puts a breakpoint here. */
static __attribute__((noinline)) void ferry_checker_has_reported(void) { __asm__ volatile(""); }

bool ferry_report_publish(struct report *report) {
  if (report->launch.origin)
    ferry_report_note(report, report->launch, "the kernel was launched");
  if (report->launch.origin && !report->notes.items[report->notes.count - 1].stack.count)
    free(report->notes.items[--report->notes.count].text);
  if (ferry_is_suppressed(report)) {
    suppressed_count++;
    ferry_report_discard(report);
    return false;
  }
  show(report);
  FERRY_PUSH(&published, report);
  write_sarif();
  if (!ferry_is_warning(report->rule))
    ferry_checker_has_reported();
  return true;
}

ferry_status ferry_reports_begin(void) {
  ferry_short_path("");
  const char *pattern = ferry_env("FERRY_CHECK_REPORT");
  sarif_path = pattern ? ferry_path_expand(pattern) : NULL;
  write_sarif();
  const char *suppressions = ferry_env("FERRY_CHECK_SUPPRESS");
  return suppressions ? ferry_suppressions_read(suppressions) : NULL;
}

size_t ferry_reports_errors(void) {
  size_t errors = 0;
  for (size_t i = 0; i < published.count; i++)
    errors += !ferry_is_warning(published.items[i]->rule);
  return errors;
}

bool ferry_reports_end(void) {
  size_t errors = ferry_reports_errors(), warnings = published.count - errors;
  if (published.count)
    fprintf(stderr, "ferry: the checker found %zu error%s and %zu warning%s%s\n", errors,
            errors == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s",
            suppressed_count ? ferry_phrase(", and suppressed %zu more", suppressed_count) : "");
  return errors || sarif_failed;
}
