/* Printing to memory, which needs no host. Where C leaves a choice, the result is glibc's. */
#include "libc/convert/writer.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t room_left(const struct writer *writer) {
  return writer->room - MIN(writer->count, writer->room);
}

NOINLINE void put_repeated(struct writer *writer, char character, int64_t count) {
  if (count <= 0)
    return;
  if (writer->data)
    memset(writer->data + writer->count, character, MIN((size_t)count, room_left(writer)));
  writer->count += count;
}

NOINLINE void put_text(struct writer *writer, const char *text, size_t size) {
#pragma clang loop unroll(disable)
  for (size_t at = 0, end = MIN(size, room_left(writer)); at < end; at++)
    writer->data[writer->count + at] = text[at];
  writer->count += size;
}

NOINLINE int64_t begin_field(struct writer *writer, const struct ferry_conversion *conversion,
                             const char *prefix, int64_t length) {
  size_t prefix_size = strlen(prefix);
  int64_t padding = conversion->width - length - (int64_t)prefix_size;
  bool left = conversion->flags & FERRY_FORMAT_LEFT;
  bool zeros = !left && conversion->flags & FERRY_FORMAT_ZERO;
  put_repeated(writer, ' ', left || zeros ? 0 : padding);
  put_text(writer, prefix, prefix_size);
  put_repeated(writer, '0', zeros ? padding : 0);
  return left ? padding : 0;
}

NOINLINE static void put_padded(struct writer *writer, struct ferry_conversion *conversion,
                                const char *text, size_t size) {
  conversion->flags &= ~FERRY_FORMAT_ZERO;
  int64_t after = begin_field(writer, conversion, "", size);
  put_text(writer, text, size);
  put_repeated(writer, ' ', after);
}

static void put_integer(struct writer *writer, struct ferry_conversion *conversion) {
  char name = conversion->name, prefix[4] = {0}, digits[64];
  bool has_sign = name == 'd' || name == 'i';
  bool negative = has_sign && (int64_t)conversion->value < 0;
  bool alternate = conversion->flags & FERRY_FORMAT_ALTERNATE || name == 'p';
  uint64_t value = negative ? -conversion->value : conversion->value;
  unsigned bits = has_sign || name == 'u' ? 0 : name == 'o' ? 3 : (name | 32) == 'b' ? 1 : 4;

  char *prefix_end = prefix;
  if ((has_sign || name == 'p') && (*prefix = sign_for(conversion, negative)))
    prefix_end++;
  if (alternate && value && (bits == 1 || bits == 4)) {
    prefix_end[0] = '0';
    prefix_end[1] = name == 'p' ? 'x' : name;
  }

  int count = 0;
  for (uint64_t rest; value; value = rest) {
    rest = bits ? value >> bits : value / 10;
    digits[63 - count++] = digit_character(value - (bits ? rest << bits : rest * 10), name == 'X');
  }
  int length = MAX(count, conversion->precision < 0 ? 1 : conversion->precision);
  length += alternate && name == 'o' && length == count;
  if (conversion->precision >= 0)
    conversion->flags &= ~FERRY_FORMAT_ZERO;

  int64_t after = begin_field(writer, conversion, prefix, length);
  put_repeated(writer, '0', length - count);
  put_text(writer, digits + 64 - count, count);
  put_repeated(writer, ' ', after);
}

/* Writes whole characters, up to `limit` bytes. Returns false for one that is not valid. */
NOINLINE static bool put_encoded(struct writer *writer, const uint32_t *text, size_t limit) {
  for (char bytes[4]; limit && *text; text++) {
    unsigned length = ferry_format_utf8(*text, bytes);
    if (!length || length > limit)
      return length;
    put_text(writer, bytes, length);
    limit -= length;
  }
  return true;
}

static bool put_string(struct writer *writer, struct ferry_conversion *conversion) {
  size_t limit = conversion->precision < 0 ? SIZE_MAX : (size_t)conversion->precision;
  const void *text = (const void *)conversion->value;
  if (!text) {
    put_padded(writer, conversion, "(null)", limit < 6 ? 0 : 6);
  } else if (conversion->size != 8) {
    put_padded(writer, conversion, text, strnlen(text, limit));
  } else {
    struct writer measure = {0};
    if (!put_encoded(&measure, text, limit))
      return false;
    conversion->flags &= ~FERRY_FORMAT_ZERO;
    int64_t after = begin_field(writer, conversion, "", measure.count);
    put_encoded(writer, text, limit);
    put_repeated(writer, ' ', after);
  }
  return true;
}

/* Returns false for a wide character that is not valid. */
static bool put_conversion(struct writer *writer, struct ferry_conversion *conversion) {
  if (conversion->name == 's')
    return put_string(writer, conversion);
  if (conversion->name == 'c') {
    char bytes[4] = {(char)conversion->value};
    size_t size = conversion->size == 8 ? ferry_format_utf8(conversion->value, bytes) : 1;
    put_padded(writer, conversion, bytes, size);
    return size;
  }
  if (conversion->name == 'n')
    store_integer((void *)conversion->value, conversion->size, writer->count);
  else if (conversion->name == 'p' && !conversion->value)
    put_padded(writer, conversion, "(nil)", 5);
  else if (ferry_format_is_float(conversion->name))
    put_real(writer, conversion);
  else
    put_integer(writer, conversion);
  return true;
}

NOINLINE int vsnprintf(char *data, size_t size, const char *format, va_list list) {
  struct writer writer = {.data = data, .room = size ? size - 1 : 0};
  struct ferry_format_arguments arguments = {.format = format,
                                             .data = (const unsigned char *)list,
                                             .packed = !GPU_IS_NVIDIA,
                                             .slotted = __ferry_variadic_slots};
  int error = 0;
  for (const char *at = format; *at && !error;) {
    const char *start = at++;
    if (*start != '%') {
      put(&writer, *start);
      continue;
    }
    struct ferry_conversion conversion;
    at = ferry_format_next(at, &arguments, &conversion);
    if (!conversion.name || conversion.name == 'm')
      error = EINVAL;
    else if (conversion.name == '%')
      put(&writer, '%');
    else if (!conversion.arguments[2])
      put_text(&writer, start, at - start);
    else if (!put_conversion(&writer, &conversion))
      error = EILSEQ;
  }
  if (size)
    data[MIN(writer.count, writer.room)] = 0;
  if (error || writer.count > INT_MAX)
    return fail(error ? error : EOVERFLOW);
  return (int)writer.count;
}

int vsprintf(char *data, const char *format, va_list arguments) {
  return vsnprintf(data, SIZE_MAX, format, arguments);
}

/* A va_list is a plain pointer here, so it can be used twice. */
NOINLINE static int print_allocated(char **out_text, const char *format, va_list arguments) {
  int length = vsnprintf(NULL, 0, format, arguments);
  if (length < 0 || !(*out_text = malloc(length + 1ul)))
    return -1;
  return vsprintf(*out_text, format, arguments);
}

int vasprintf(char **out_text, const char *format, va_list arguments) {
  return print_allocated(out_text, format, arguments);
}

int vdprintf(int descriptor, const char *format, va_list arguments) {
  char *text;
  int length = print_allocated(&text, format, arguments);
  if (length < 0)
    return -1;
  length = (int)write(descriptor, text, length);
  free(text);
  return length;
}

int snprintf(char *data, size_t size, const char *format, ...) {
  RETURN_WITH_ARGUMENTS(format, vsnprintf(data, size, format, arguments));
}

int sprintf(char *data, const char *format, ...) {
  RETURN_WITH_ARGUMENTS(format, vsprintf(data, format, arguments));
}

int asprintf(char **out_text, const char *format, ...) {
  RETURN_WITH_ARGUMENTS(format, print_allocated(out_text, format, arguments));
}

int dprintf(int descriptor, const char *format, ...) {
  RETURN_WITH_ARGUMENTS(format, vdprintf(descriptor, format, arguments));
}
