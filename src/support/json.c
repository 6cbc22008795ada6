#include "support/json.h"

#include <inttypes.h>
#include <math.h>

static void begin_value(struct ferry_json *json, const char *key) {
  if (json->needs_comma)
    ferry_buffer_printf(json->out, ",");
  if (key) {
    ferry_buffer_json(json->out, key);
    ferry_buffer_printf(json->out, ":");
  }
  json->needs_comma = true;
}

void ferry_json_begin_object(struct ferry_json *json, const char *key) {
  begin_value(json, key);
  /* A line for each object of an array keeps large files readable. */
  ferry_buffer_printf(json->out, key || !json->out->size ? "{" : "\n{");
  json->needs_comma = false;
}

void ferry_json_begin_array(struct ferry_json *json, const char *key) {
  begin_value(json, key);
  ferry_buffer_printf(json->out, "[");
  json->needs_comma = false;
}

void ferry_json_text(struct ferry_json *json, const char *key, const char *text) {
  begin_value(json, key);
  ferry_buffer_json(json->out, text);
}

void ferry_json_integer(struct ferry_json *json, const char *key, uint64_t value) {
  begin_value(json, key);
  ferry_buffer_printf(json->out, "%" PRIu64, value);
}

void ferry_json_boolean(struct ferry_json *json, const char *key, bool value) {
  begin_value(json, key);
  ferry_buffer_printf(json->out, value ? "true" : "false");
}

void ferry_json_null(struct ferry_json *json, const char *key) {
  begin_value(json, key);
  ferry_buffer_printf(json->out, "null");
}

/* printf would use the decimal point of the user's locale. */
void ferry_json_number(struct ferry_json *json, const char *key, double value) {
  begin_value(json, key);
  if (!(fabs(value) < 1e15)) {
    ferry_buffer_printf(json->out, "null");
    return;
  }
  uint64_t thousandths = (uint64_t)(fabs(value) * 1000 + 0.5);
  ferry_buffer_printf(json->out, "%s%" PRIu64 ".%03u", value < 0 ? "-" : "", thousandths / 1000,
                      (unsigned)(thousandths % 1000));
}

void ferry_json_end_object(struct ferry_json *json) {
  ferry_buffer_printf(json->out, "}");
  json->needs_comma = true;
}

void ferry_json_end_array(struct ferry_json *json) {
  ferry_buffer_printf(json->out, "]");
  json->needs_comma = true;
}
