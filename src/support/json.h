/* The one writer of JSON. It puts in the commas, and makes any text a valid string. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

/* Starts with only `out` set. */
struct ferry_json {
  struct ferry_buffer *out;
  bool needs_comma;
};

/* In each of these, `key` names the member of an object. It is null in an array, and at the top. */
void ferry_json_begin_object(struct ferry_json *json, const char *key);
void ferry_json_begin_array(struct ferry_json *json, const char *key);
void ferry_json_text(struct ferry_json *json, const char *key, const char *text);
void ferry_json_integer(struct ferry_json *json, const char *key, uint64_t value);
void ferry_json_boolean(struct ferry_json *json, const char *key, bool value);
void ferry_json_null(struct ferry_json *json, const char *key);
/* With three digits after the point. What is not a number below 1e15 becomes null. */
void ferry_json_number(struct ferry_json *json, const char *key, double value);

void ferry_json_end_object(struct ferry_json *json);
void ferry_json_end_array(struct ferry_json *json);
