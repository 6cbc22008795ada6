/* std::to_chars and std::from_chars for floating point, which std::format also uses. They rest on
 * snprintf and strtod, which are exact. */
#include "libc/cxx/abi.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* std::chars_format. With PLAIN, the shorter of fixed and scientific is taken. */
enum format { PLAIN = 0, SCIENTIFIC = 1, FIXED = 2, GENERAL = 3, HEX = 4 };

struct result {
  char *end;
  int error;
};

/* --- Printing. */

/* Room for a double in any form whose precision is not given. */
enum { LONGEST = 330 };

static struct result put(char *first, char *last, const char *text, size_t length) {
  if (length > (size_t)(last - first))
    return (struct result){last, EOVERFLOW};
  return (struct result){(char *)memcpy(first, text, length) + length, 0};
}

/* A negative precision stands for none. */
NOINLINE static struct result print(char *first, char *last, double value, enum format format,
                                    int precision) {
  const char *pattern = format == HEX ? "%.*a" : format == FIXED ? "%.*f" : "%.*e";
  if (format == GENERAL)
    pattern = "%.*g";
  char room[LONGEST], *text = room;
  size_t length = snprintf(room, sizeof room, pattern, precision, value);
  if (length >= sizeof room) {
    if (length > (size_t)(last - first) + strlen("0x") || !(text = malloc(length + 1)))
      return (struct result){last, EOVERFLOW};
    snprintf(text, length + 1, pattern, precision, value);
  }
  char *start = text;
  if (format == HEX && isfinite(value)) {
    /* There is no 0x, so a sign moves up. */
    start += 2;
    length -= 2;
    *start = signbit(value) ? '-' : *start;
  }
  struct result result = put(first, last, start, length);
  if (text != room)
    free(text);
  return result;
}

/* digits × 10^exponent */
struct decimal {
  uint64_t digits;
  int exponent;
};

static bool reads_back(struct decimal number, double value, bool is_float) {
  char text[32];
  snprintf(text, sizeof text, "%lue%d", number.digits, number.exponent);
  int saved = errno;
  double read = is_float ? strtof(text, NULL) : strtod(text, NULL);
  errno = saved;
  return read == value;
}

/* Finds a number of `count` digits that reads back as the value, which is not negative. */
static bool fits_in_digits(double value, bool is_float, int count, struct decimal *out_number) {
  char text[32], *at = text;
  snprintf(text, sizeof text, "%.*e", count - 1, value);
  struct decimal number = {0};
  for (; *at != 'e'; at++)
    number.digits = *at == '.' ? number.digits : number.digits * 10 + (*at - '0');
  number.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
  /* Above a power of two the gaps are wider, so the next number up may do though it is farther. */
  for (int tries = 0; tries < 2; tries++, number.digits++)
    if (reads_back(number, value, is_float)) {
      *out_number = number;
      return true;
    }
  return false;
}

static struct decimal shortest(double value, bool is_float) {
  struct decimal number = {0};
  for (int low = 1, high = is_float ? 9 : 17; low <= high;) {
    int count = (low + high) / 2;
    if (fits_in_digits(value, is_float, count, &number))
      high = count - 1;
    else
      low = count + 1;
  }
  for (; number.digits && number.digits % 10 == 0; number.digits /= 10)
    number.exponent++;
  return number;
}

/* `power` is that of the first digit. */
static bool prefers_fixed(enum format format, int count, int power) {
  if (format == GENERAL)
    return power >= -4 && power < 6;
  if (format != PLAIN)
    return format == FIXED;
  int scientific = count + (count > 1) + (int)strlen("e+00");
  int fixed = power < 0 ? count + 1 - power : MAX(power + 1, count + (count > power + 1));
  return fixed <= scientific;
}

NOINLINE static struct result print_shortest(char *first, char *last, double value, bool is_float,
                                             enum format format) {
  if (format == HEX || !isfinite(value))
    return print(first, last, value, HEX, -1);
  struct decimal number = shortest(fabs(value), is_float);
  char digits[24], text[LONGEST];
  int count = snprintf(digits, sizeof digits, "%lu", number.digits);
  int power = number.exponent + count - 1, length;
  const char *sign = signbit(value) ? "-" : "";
  if (!prefers_fixed(format, count, power))
    length = snprintf(text, sizeof text, "%s%c%s%se%+03d", sign, digits[0], count > 1 ? "." : "",
                      digits + 1, power);
  else if (number.exponent >= 0) /* a whole number is written exactly */
    return print(first, last, value, FIXED, 0);
  else if (power >= 0)
    length = snprintf(text, sizeof text, "%s%.*s.%s", sign, power + 1, digits, digits + power + 1);
  else
    length = snprintf(text, sizeof text, "%s0.%0*lu", sign, -number.exponent, number.digits);
  return put(first, last, text, length);
}

/* --- Reading. */

static const char *skip_digits(const char *at, const char *last, enum format format) {
  while (at < last && (format == HEX ? isxdigit(*at) : isdigit(*at)))
    at++;
  return at;
}

static bool starts_with(const char *at, const char *last, const char *word) {
  return (size_t)(last - at) >= strlen(word) && !strncasecmp(at, word, strlen(word));
}

/* These give the end of what they look for, or null. */
static const char *find_word(const char *at, const char *last) {
  if (starts_with(at, last, "inf"))
    return at + (starts_with(at, last, "infinity") ? 8 : 3);
  if (!starts_with(at, last, "nan("))
    return starts_with(at, last, "nan") ? at + 3 : NULL;
  const char *end = at + 4;
  while (end < last && (isalnum(*end) || *end == '_'))
    end++;
  return starts_with(end, last, ")") ? end + 1 : at + 3;
}

static const char *find_number(const char *at, const char *last, enum format format,
                               bool *out_is_zero) {
  const char *end = skip_digits(at, last, format);
  bool has_point = starts_with(end, last, ".");
  if (has_point)
    end = skip_digits(end + 1, last, format);
  if (end - at == has_point)
    return NULL;
  for (*out_is_zero = true; at < end; at++)
    *out_is_zero &= *at == '0' || *at == '.';
  if (format != FIXED && starts_with(end, last, format == HEX ? "p" : "e")) {
    const char *power = end + 1;
    power += starts_with(power, last, "+") || starts_with(power, last, "-");
    if (power < last && isdigit(*power))
      return skip_digits(power, last, GENERAL);
  }
  return format == SCIENTIFIC ? NULL : end;
}

NOINLINE static struct result scan(char *first, char *last, enum format format, bool is_float,
                                   double *out_value) {
  bool is_negative = starts_with(first, last, "-"), is_zero = false;
  const char *start = first + is_negative, *word_end = find_word(start, last);
  const char *end = word_end ? word_end : find_number(start, last, format, &is_zero);
  if (!end)
    return (struct result){first, EINVAL};

  const char *prefix = format == HEX && !word_end ? "0x" : "";
  size_t size = end - start + strlen(prefix) + 1;
  char room[64], *text = size <= sizeof room ? room : malloc(size);
  if (!text)
    return (struct result){first, ENOMEM};
  memcpy(stpcpy(text, prefix), start, end - start);
  text[size - 1] = 0;
  int saved = errno;
  double value = is_float ? strtof(text, NULL) : strtod(text, NULL);
  errno = saved;
  if (text != room)
    free(text);
  if (!word_end && (isinf(value) || (value == 0 && !is_zero)))
    return (struct result){(char *)end, ERANGE};
  *out_value = is_negative ? -value : value;
  return (struct result){(char *)end, 0};
}

/* `code` is the type's letter in a mangled name. */
#define DEFINE_CONVERSIONS(type, code)                                                             \
  CXX("_ZSt8to_charsPcS_" #code,                                                                   \
      struct result plain_##code(char *first, char *last, type value)) {                           \
    return print_shortest(first, last, value, sizeof value == 4, PLAIN);                           \
  }                                                                                                \
  CXX("_ZSt8to_charsPcS_" #code "St12chars_format",                                                \
      struct result short_##code(char *first, char *last, type value, enum format format)) {       \
    return print_shortest(first, last, value, sizeof value == 4, format);                          \
  }                                                                                                \
  CXX("_ZSt8to_charsPcS_" #code "St12chars_formati",                                               \
      struct result precise_##code(char *first, char *last, type value, enum format format,        \
                                   int precision)) {                                               \
    return print(first, last, value, format, precision);                                           \
  }                                                                                                \
  CXX("_ZSt10from_charsPKcS0_R" #code "St12chars_format",                                          \
      struct result scan_##code(char *first, char *last, typeof(type) *out_value,                  \
                                enum format format)) {                                             \
    double value = 0;                                                                              \
    struct result result = scan(first, last, format, sizeof *out_value == 4, &value);              \
    if (!result.error)                                                                             \
      *out_value = (type)value;                                                                    \
    return result;                                                                                 \
  }

DEFINE_CONVERSIONS(float, f)
DEFINE_CONVERSIONS(double, d)
DEFINE_CONVERSIONS(double, e) /* long double */
