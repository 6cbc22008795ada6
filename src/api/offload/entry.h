/* How a public function is defined, and how it reports errors.
 *
 * The work of olX is a static function whose first parameter, `call`, names the public function and
 * its caller. OL_ENTRY wraps it as olX and olXWithCodeLoc. */
#pragma once

#include "ferry.h"
#include "runtime/runtime.h"

#include <string.h>

/* An error whose details are "FUNCTION: TEXT". */
__attribute__((returns_nonnull, warn_unused_result)) ol_result_t ferry_ol_fail(
    const struct ferry_origin *call, ol_errc_t code, const char *format, ...) FERRY_PRINTF(3, 4);
/* The error that stands for `status`, which it frees. */
__attribute__((returns_nonnull, warn_unused_result)) ol_result_t
ferry_ol_fail_with(const struct ferry_origin *call, ferry_status status);

static inline ol_result_t ferry_ol_result(const struct ferry_origin *call, ferry_status status) {
  return status ? ferry_ol_fail_with(call, status) : OL_SUCCESS;
}

#define OL_TRY(expression)                                                                         \
  do {                                                                                             \
    ol_result_t tried_result_ = (expression);                                                      \
    if (tried_result_)                                                                             \
      return tried_result_;                                                                        \
  } while (0)

/* `name` is the parameter's in the public header. */
#define OL_NEED_POINTER(pointer, name)                                                             \
  do {                                                                                             \
    if (!(pointer))                                                                                \
      return ferry_ol_fail(call, OL_ERRC_INVALID_NULL_POINTER, name " is null");                   \
  } while (0)

/* Bracket a call. The first fails unless the library is initialized and the devices can be used. */
ol_result_t ferry_ol_enter(const struct ferry_origin *call);
ol_result_t ferry_ol_leave(ol_result_t result);

struct ferry_ol_place {
  char text[512];
};
/* "file:line:column" in `out_place`, or null if `location` names no file. */
const char *ferry_ol_place(const ol_code_location_t *location, struct ferry_ol_place *out_place);

#define OL_CALL(name, place)                                                                       \
  const struct ferry_origin call = {                                                               \
      .action = #name, .location = place, .caller = __builtin_return_address(0)}
#define OL_LIST(...) __VA_ARGS__

/* A function of ferry.h, which has no twin. */
#define OL_EXTENSION(name, body, parameters, arguments)                                            \
  ol_result_t name parameters {                                                                    \
    OL_CALL(name, NULL);                                                                           \
    OL_TRY(ferry_ol_enter(&call));                                                                 \
    return ferry_ol_leave(body(&call, OL_LIST arguments));                                         \
  }

#define OL_ENTRY(name, body, parameters, arguments)                                                \
  OL_EXTENSION(name, body, parameters, arguments)                                                  \
  ol_result_t name##WithCodeLoc(OL_LIST parameters, ol_code_location_t *location) {                \
    struct ferry_ol_place place;                                                                   \
    OL_CALL(name, ferry_ol_place(location, &place));                                               \
    OL_TRY(ferry_ol_enter(&call));                                                                 \
    return ferry_ol_leave(body(&call, OL_LIST arguments));                                         \
  }

/* --- Queries. One function `describe(call, subject, property, out_answer)` stands behind both
 * olGetXInfo and olGetXInfoSize. */

struct ferry_ol_answer {
  size_t size;
  char bytes[256];
};

static inline ol_result_t ferry_ol_answer(struct ferry_ol_answer *answer, const void *value,
                                          size_t size) {
  memcpy(answer->bytes, value, size);
  answer->size = size;
  return OL_SUCCESS;
}

#define OL_ANSWER(answer, type, value) ferry_ol_answer(answer, (type[]){value}, sizeof(type))
ol_result_t ferry_ol_answer_text(struct ferry_ol_answer *answer, const char *format, ...)
    FERRY_PRINTF(2, 3);
ol_result_t ferry_ol_unknown_property(const struct ferry_origin *call, int property);
ol_result_t ferry_ol_deliver(const struct ferry_origin *call, const struct ferry_ol_answer *answer,
                             size_t room, void *out_value);

#define OL_QUERY(name, describe, subject_type, property_type)                                      \
  static ol_result_t describe##_value(const struct ferry_origin *call, subject_type subject,       \
                                      property_type property, size_t room, void *out_value) {      \
    if (!room)                                                                                     \
      return ferry_ol_fail(call, OL_ERRC_INVALID_SIZE, "PropSize is 0");                           \
    struct ferry_ol_answer answer;                                                                 \
    OL_TRY(describe(call, subject, property, &answer));                                            \
    return ferry_ol_deliver(call, &answer, room, out_value);                                       \
  }                                                                                                \
  static ol_result_t describe##_size(const struct ferry_origin *call, subject_type subject,        \
                                     property_type property, size_t *out_size) {                   \
    struct ferry_ol_answer answer;                                                                 \
    answer.size = 0;                                                                               \
    OL_TRY(describe(call, subject, property, &answer));                                            \
    OL_NEED_POINTER(out_size, "PropSizeRet");                                                      \
    *out_size = answer.size;                                                                       \
    return OL_SUCCESS;                                                                             \
  }                                                                                                \
  OL_ENTRY(name, describe##_value,                                                                 \
           (subject_type subject, property_type property, size_t room, void *out_value),           \
           (subject, property, room, out_value))                                                   \
  OL_ENTRY(name##Size, describe##_size,                                                            \
           (subject_type subject, property_type property, size_t *out_size),                       \
           (subject, property, out_size))
