/* Reports as SARIF 2.1.0. Files under the working directory get relative paths, which is what code
 * scanning services match against a repository. */
#include "observers/check/reports/report.h"
#include "support/json.h"
#include "support/layout.h"

#include <string.h>

static void add_message(struct ferry_json *json, const char *key, const char *text) {
  ferry_json_begin_object(json, key);
  ferry_json_text(json, "text", text);
  ferry_json_end_object(json);
}

static void add_uri(struct ferry_json *json, const char *path) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-._~";
  struct ferry_buffer uri = {0};
  path = ferry_short_path(path);
  if (*path == '/')
    ferry_buffer_printf(&uri, "file://");
  for (; *path; path++)
    ferry_buffer_printf(&uri, strchr(plain, *path) ? "%c" : "%%%02X", (unsigned char)*path);
  ferry_json_text(json, "uri", ferry_buffer_text(&uri));
  ferry_buffer_free(&uri);
}

/* The members of a location object. */
static void add_location(struct ferry_json *json, const struct ferry_source_frame *frame) {
  if (frame->file) {
    ferry_json_begin_object(json, "physicalLocation");
    ferry_json_begin_object(json, "artifactLocation");
    add_uri(json, frame->file);
    ferry_json_end_object(json);
    if (frame->line) {
      ferry_json_begin_object(json, "region");
      ferry_json_integer(json, "startLine", frame->line);
      ferry_json_integer(json, "startColumn", FERRY_MAX(frame->column, 1));
      ferry_json_end_object(json);
    }
    ferry_json_end_object(json);
  }
  if (frame->function) {
    ferry_json_begin_array(json, "logicalLocations");
    ferry_json_begin_object(json, NULL);
    ferry_json_text(json, "kind", "function");
    ferry_json_text(json, "name", frame->function);
    ferry_json_end_object(json);
    ferry_json_end_array(json);
  }
}

static void add_locations(struct ferry_json *json, const char *key, const struct note *notes,
                          size_t count) {
  ferry_json_begin_array(json, key);
  for (size_t i = 0; i < count; i++) {
    if (!notes[i].stack.count)
      continue;
    ferry_json_begin_object(json, NULL);
    add_message(json, "message", notes[i].text);
    add_location(json, ferry_note_frame(&notes[i]));
    ferry_json_end_object(json);
  }
  ferry_json_end_array(json);
}

static void add_stack(struct ferry_json *json, const struct note *note) {
  ferry_json_begin_object(json, NULL);
  add_message(json, "message", note->text);
  ferry_json_begin_array(json, "frames");
  for (size_t i = 0; i < note->stack.count; i++) {
    ferry_json_begin_object(json, NULL);
    ferry_json_begin_object(json, "location");
    add_location(json, &note->stack.items[i]);
    ferry_json_end_object(json);
    ferry_json_end_object(json);
  }
  ferry_json_end_array(json);
  ferry_json_end_object(json);
}

static void add_result(struct ferry_json *json, const struct report *report) {
  ferry_json_begin_object(json, NULL);
  ferry_json_text(json, "ruleId", ferry_rules[report->rule].id);
  ferry_json_integer(json, "ruleIndex", report->rule);
  ferry_json_text(json, "level", ferry_level_of(report->rule));
  struct ferry_buffer text = {0};
  ferry_buffer_printf(&text, "%s", report->title);
  for (size_t i = 0; i < report->notes.count; i++)
    ferry_buffer_printf(&text, "\n%s", report->notes.items[i].text);
  if (report->hint)
    ferry_buffer_printf(&text, "\nfix: %s", report->hint);
  add_message(json, "message", ferry_buffer_text(&text));
  ferry_buffer_free(&text);
  add_locations(json, "locations", report->notes.items, 1);
  add_locations(json, "relatedLocations", report->notes.items + 1, report->notes.count - 1);
  ferry_json_begin_array(json, "stacks");
  for (size_t i = 0; i < report->notes.count; i++)
    if (report->notes.items[i].stack.count)
      add_stack(json, &report->notes.items[i]);
  ferry_json_end_array(json);
  ferry_json_end_object(json);
}

static void add_tool(struct ferry_json *json) {
  ferry_json_begin_object(json, "tool");
  ferry_json_begin_object(json, "driver");
  ferry_json_text(json, "name", "ferry");
  ferry_json_text(json, "version", ferry_version());
  ferry_json_begin_array(json, "rules");
  for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
    ferry_json_begin_object(json, NULL);
    ferry_json_text(json, "id", ferry_rules[rule].id);
    ferry_json_begin_object(json, "defaultConfiguration");
    ferry_json_text(json, "level", ferry_level_of(rule));
    ferry_json_end_object(json);
    add_message(json, "shortDescription", ferry_rules[rule].description);
    ferry_json_end_object(json);
  }
  ferry_json_end_array(json);
  ferry_json_end_object(json);
  ferry_json_end_object(json);
}

void ferry_sarif_write(struct report *const *reports, size_t count, struct ferry_buffer *out) {
  struct ferry_json json = {.out = out};
  ferry_json_begin_object(&json, NULL);
  ferry_json_text(&json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
  ferry_json_text(&json, "version", "2.1.0");
  ferry_json_begin_array(&json, "runs");
  ferry_json_begin_object(&json, NULL);
  add_tool(&json);
  ferry_json_begin_array(&json, "results");
  for (size_t i = 0; i < count; i++)
    add_result(&json, reports[i]);
  ferry_json_end_array(&json);
  ferry_json_end_object(&json);
  ferry_json_end_array(&json);
  ferry_json_end_object(&json);
  ferry_buffer_printf(out, "\n");
}
