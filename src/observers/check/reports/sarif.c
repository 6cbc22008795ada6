/* Reports as SARIF 2.1.0. Files under the working directory get relative paths, which is what code
 * scanning services match against a repository. */
#include "observers/check/reports/report.h"
#include "support/layout.h"

#include <string.h>

static void add_message(struct ferry_buffer *out, const char *key, const char *text) {
  ferry_buffer_printf(out, "\"%s\":{\"text\":", key);
  ferry_buffer_json(out, text);
  ferry_buffer_printf(out, "}");
}

static void add_uri(struct ferry_buffer *out, const char *path) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-._~";
  path = ferry_short_path(path);
  ferry_buffer_printf(out, "\"uri\":\"%s", *path == '/' ? "file://" : "");
  for (; *path; path++)
    ferry_buffer_printf(out, strchr(plain, *path) ? "%c" : "%%%02X", (unsigned char)*path);
  ferry_buffer_printf(out, "\"");
}

/* The members of a location object. */
static void add_location(struct ferry_buffer *out, const struct ferry_source_frame *frame) {
  if (frame->file) {
    ferry_buffer_printf(out, "\"physicalLocation\":{\"artifactLocation\":{");
    add_uri(out, frame->file);
    ferry_buffer_printf(out, "}");
    if (frame->line)
      ferry_buffer_printf(out, ",\"region\":{\"startLine\":%u,\"startColumn\":%u}", frame->line,
                          FERRY_MAX(frame->column, 1));
    ferry_buffer_printf(out, "}%s", frame->function ? "," : "");
  }
  if (frame->function) {
    ferry_buffer_printf(out, "\"logicalLocations\":[{\"kind\":\"function\",\"name\":");
    ferry_buffer_json(out, frame->function);
    ferry_buffer_printf(out, "}]");
  }
}

static void add_locations(struct ferry_buffer *out, const char *key, const struct note *notes,
                          size_t count) {
  ferry_buffer_printf(out, ",\"%s\":[", key);
  for (size_t i = 0, shown = 0; i < count; i++) {
    if (!notes[i].stack.count)
      continue;
    ferry_buffer_printf(out, "%s{", shown++ ? "," : "");
    add_message(out, "message", notes[i].text);
    ferry_buffer_printf(out, ",");
    add_location(out, ferry_note_frame(&notes[i]));
    ferry_buffer_printf(out, "}");
  }
  ferry_buffer_printf(out, "]");
}

static void add_stacks(struct ferry_buffer *out, const struct report *report) {
  ferry_buffer_printf(out, ",\"stacks\":[");
  for (size_t i = 0, shown = 0; i < report->notes.count; i++) {
    const struct note *note = &report->notes.items[i];
    if (!note->stack.count)
      continue;
    ferry_buffer_printf(out, "%s{", shown++ ? "," : "");
    add_message(out, "message", note->text);
    ferry_buffer_printf(out, ",\"frames\":[");
    for (size_t j = 0; j < note->stack.count; j++) {
      ferry_buffer_printf(out, "%s{\"location\":{", j ? "," : "");
      add_location(out, &note->stack.items[j]);
      ferry_buffer_printf(out, "}}");
    }
    ferry_buffer_printf(out, "]}");
  }
  ferry_buffer_printf(out, "]");
}

static void add_result(struct ferry_buffer *out, const struct report *report) {
  const struct rule_info *rule = &ferry_rules[report->rule];
  ferry_buffer_printf(out, "\n{\"ruleId\":\"%s\",\"ruleIndex\":%d,\"level\":\"%s\",", rule->id,
                      report->rule, ferry_level_of(report->rule));
  struct ferry_buffer text = {0};
  ferry_buffer_printf(&text, "%s", report->title);
  for (size_t i = 0; i < report->notes.count; i++)
    ferry_buffer_printf(&text, "\n%s", report->notes.items[i].text);
  if (report->hint)
    ferry_buffer_printf(&text, "\nfix: %s", report->hint);
  add_message(out, "message", ferry_buffer_text(&text));
  ferry_buffer_free(&text);
  add_locations(out, "locations", report->notes.items, 1);
  add_locations(out, "relatedLocations", report->notes.items + 1, report->notes.count - 1);
  add_stacks(out, report);
  ferry_buffer_printf(out, "}");
}

void ferry_sarif_write(struct report *const *reports, size_t count, struct ferry_buffer *out) {
  ferry_buffer_printf(out,
                      "{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\","
                      "\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"ferry\","
                      "\"version\":\"%s\",\"rules\":[",
                      ferry_version());
  for (size_t i = 0; i < RULE_COUNT; i++) {
    ferry_buffer_printf(out, "%s\n{\"id\":\"%s\",\"defaultConfiguration\":{\"level\":\"%s\"},",
                        i ? "," : "", ferry_rules[i].id, ferry_level_of(i));
    add_message(out, "shortDescription", ferry_rules[i].description);
    ferry_buffer_printf(out, "}");
  }
  ferry_buffer_printf(out, "]}},\"results\":[");
  for (size_t i = 0; i < count; i++) {
    ferry_buffer_printf(out, "%s", i ? "," : "");
    add_result(out, reports[i]);
  }
  ferry_buffer_printf(out, "]}]}\n");
}
