/* printf's formats (C17 7.21.6.1, and POSIX's numbered arguments), and where a GPU's va_list keeps
 * their arguments. The host reads them for printf, and the device for snprintf. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bit n stands for FERRY_FORMAT_FLAGS[n]. The last two do nothing in the "C" locale. */
#define FERRY_FORMAT_FLAGS "-+ #0'I"
enum {
  FERRY_FORMAT_LEFT = 1 << 0,
  FERRY_FORMAT_PLUS = 1 << 1,
  FERRY_FORMAT_SPACE = 1 << 2,
  FERRY_FORMAT_ALTERNATE = 1 << 3,
  FERRY_FORMAT_ZERO = 1 << 4,
};

enum { FERRY_FORMAT_NEXT = -1, FERRY_FORMAT_MAX_ARGUMENTS = 4096 };

struct ferry_conversion {
  char name; /* 'd'; anything else that stood there if it is not valid */
  uint8_t flags;
  uint8_t size;         /* of the integer or character that the length modifier names */
  int width, precision; /* -1 for no precision */
  /* Where the width, the precision and the value come from: 0 for no argument, a number from 1, or
   * FERRY_FORMAT_NEXT. */
  int arguments[3];
  uint64_t value;
};

/* A va_list is a pointer to the arguments in order, each of 4 or 8 bytes. NVPTX aligns them, and
 * AMD packs them, unless the link has given each a slot of 8 bytes. A long double is a double. */
struct ferry_format_arguments {
  const char *format;
  const unsigned char *data; /* null to only measure */
  bool packed, slotted;
  size_t next, end; /* offsets: after the last argument read, and after the furthest one */
};

/* Saturates at INT_MAX. */
static inline int ferry_format_number(const char **at) {
  int64_t number = 0;
  for (; **at >= '0' && **at <= '9'; ++*at) {
    number = number * 10 + (**at - '0');
    number = number > INT32_MAX ? INT32_MAX : number;
  }
  return (int)number;
}

/* Reads "n$" if it is there. */
static inline int ferry_format_position(const char **at) {
  const char *end = *at;
  int number = ferry_format_number(&end);
  if (*end != '$' || number < 1 || number > FERRY_FORMAT_MAX_ARGUMENTS)
    return FERRY_FORMAT_NEXT;
  *at = end + 1;
  return number;
}

/* Reads a length modifier, and gives the size of the integer that it names. */
static inline unsigned ferry_format_length(const char **at) {
  char first = **at;
  if (first != 'h' && first != 'l' && first != 'j' && first != 'z' && first != 't' &&
      first != 'L' && first != 'q')
    return 4;
  bool doubled = *++*at == first && (first == 'h' || first == 'l');
  *at += doubled;
  return first != 'h' ? 8 : doubled ? 1 : 2;
}

static inline int ferry_format_index(const char *set, char character) {
  for (int index = 0; set[index]; index++)
    if (set[index] == character)
      return index;
  return -1;
}

static inline bool ferry_format_is_float(char name) {
  return (name | 32) == 'a' || ((name | 32) >= 'e' && (name | 32) <= 'g');
}

/* Parses from just after a '%'. Gives the place after the conversion. */
static inline const char *ferry_format_parse(const char *at, struct ferry_conversion *out) {
  *out = (struct ferry_conversion){.precision = -1};
  int position = ferry_format_position(&at);
  for (int flag; (flag = ferry_format_index(FERRY_FORMAT_FLAGS, *at)) >= 0; at++)
    out->flags |= 1 << flag;
  if (*at == '*') {
    at++;
    out->arguments[0] = ferry_format_position(&at);
  } else {
    out->width = ferry_format_number(&at);
  }
  if (at[0] == '.' && at[1] == '*') {
    at += 2;
    out->arguments[1] = ferry_format_position(&at);
  } else if (*at == '.') {
    at++;
    out->precision = ferry_format_number(&at);
  }
  out->size = ferry_format_length(&at);
  out->name = *at;
  if (*at == 'C' || *at == 'S') {
    out->name |= 32;
    out->size = 8;
  }
  if (ferry_format_index("dsufxcgepiXonaAEFGbB", out->name) >= 0)
    out->arguments[2] = position;
  return at + (*at != 0);
}

static inline size_t ferry_format_value_size(const struct ferry_conversion *conversion) {
  char name = conversion->name;
  bool wide = name == 's' || name == 'p' || name == 'n' || ferry_format_is_float(name);
  return wide || (conversion->size == 8 && name != 'c') ? 8 : 4;
}

static inline size_t ferry_format_align(const struct ferry_format_arguments *arguments,
                                        size_t offset, size_t size) {
  if (arguments->slotted)
    return (offset + 7) & ~(size_t)7;
  return arguments->packed ? offset : (offset + size - 1) & ~(size - 1);
}

/* The offset at which the arguments before number `position` end. It reads the format once for
 * each, which needs no table on a GPU's small stack. */
__attribute__((noinline, unused)) static size_t
ferry_format_seek(const struct ferry_format_arguments *arguments, int position) {
  size_t offset = 0;
  for (int before = 1; before < position; before++) {
    size_t size = 4;
    for (const char *at = arguments->format; *at;) {
      if (*at++ != '%')
        continue;
      struct ferry_conversion conversion;
      at = ferry_format_parse(at, &conversion);
      if (conversion.arguments[2] == before)
        size = ferry_format_value_size(&conversion);
    }
    offset = ferry_format_align(arguments, offset, size) + size;
  }
  return offset;
}

static inline uint64_t ferry_format_read(struct ferry_format_arguments *arguments, int position,
                                         size_t size) {
  size_t offset = position > 0 ? ferry_format_seek(arguments, position) : arguments->next;
  offset = ferry_format_align(arguments, offset, size);
  arguments->next = offset + size;
  if (arguments->next > arguments->end)
    arguments->end = arguments->next;
  if (!arguments->data)
    return 0;
  const uint32_t *halves = (const uint32_t *)(arguments->data + offset);
  return size == 8 ? halves[0] | (uint64_t)halves[1] << 32 : halves[0];
}

/* Parses from just after a '%', and fetches the arguments. An integer is cut to its size and
 * extended by its sign. */
static inline const char *ferry_format_next(const char *at,
                                            struct ferry_format_arguments *arguments,
                                            struct ferry_conversion *out) {
  at = ferry_format_parse(at, out);
  if (out->arguments[0]) {
    int width = (int)ferry_format_read(arguments, out->arguments[0], 4);
    out->flags |= width < 0 ? FERRY_FORMAT_LEFT : 0;
    out->width = width >= 0 ? width : width == INT32_MIN ? INT32_MAX : -width;
  }
  if (out->arguments[1]) {
    int precision = (int)ferry_format_read(arguments, out->arguments[1], 4);
    out->precision = precision < 0 ? -1 : precision;
  }
  if (!out->arguments[2])
    return at;
  size_t size = ferry_format_value_size(out);
  out->value = ferry_format_read(arguments, out->arguments[2], size);
  if (size == 4 && out->name != 'c') {
    unsigned spare = 64 - 8 * out->size;
    bool has_sign = out->name == 'd' || out->name == 'i';
    uint64_t top = out->value << spare;
    out->value = has_sign ? (uint64_t)((int64_t)top >> spare) : top >> spare;
  }
  return at;
}

/* The device's multibyte encoding is always UTF-8. Gives the length, or 0 for no character. */
static inline unsigned ferry_format_utf8(uint32_t character, char out[4]) {
  if (character > 0x10ffff || (character >= 0xd800 && character < 0xe000))
    return 0;
  unsigned length = 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  for (unsigned index = length - 1; index > 0; index--, character >>= 6)
    out[index] = (char)(0x80 | (character & 0x3f));
  out[0] = (char)(length == 1 ? character : 0xf00u >> length | character);
  return length;
}
