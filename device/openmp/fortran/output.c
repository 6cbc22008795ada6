/* List-directed output, and STOP. A statement is printed as one line when it ends, so that those of
 * different threads do not mix. */
#include "openmp/fortran/descriptor.h"

#include <ferry/rpc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ERROR_UNIT = 0, OUTPUT_UNIT = 6, NUMBER_BYTES = 32 };

struct statement {
  FILE *stream;
  char *text;
  size_t size;
  bool ends_in_string;
};

struct statement *FORTRAN(ioBeginExternalListOutput)(int unit, SOURCE) {
  if (unit != ERROR_UNIT && unit != OUTPUT_UNIT)
    __ferry_omp_stop("ferry: error: on a device, Fortran can write only to units 0 and 6\n");
  struct statement *statement = __ferry_omp_allocate(sizeof *statement);
  *statement = (struct statement){.stream = unit == ERROR_UNIT ? stderr : stdout};
  return statement;
}

static void append(struct statement *statement, const char *text, size_t size) {
  char *grown = __ferry_omp_allocate(statement->size + size);
  memcpy(grown, statement->text, statement->size);
  memcpy(grown + statement->size, text, size);
  free(statement->text);
  statement->text = grown;
  statement->size += size;
}

/* A blank goes before each item, but not between two strings. */
static bool add_item(struct statement *statement, const char *text, size_t size, bool is_string) {
  if (!is_string || !statement->ends_in_string)
    append(statement, " ", 1);
  append(statement, text, size);
  statement->ends_in_string = is_string;
  return true;
}

int FORTRAN(ioEndIoStatement)(struct statement *statement) {
  append(statement, "\n", 1);
  /* The host's Fortran has a buffer of its own, so each side flushes before the other writes. */
  if (statement->stream == stdout)
    ferry_host_call(FERRY_OMP_FLUSH_FORTRAN, NULL, 0, NULL, 0);
  fwrite(statement->text, 1, statement->size, statement->stream);
  fflush(statement->stream);
  free(statement->text);
  free(statement);
  return 0;
}

bool FORTRAN(ioOutputAscii)(struct statement *statement, const char *text, size_t size) {
  return add_item(statement, text, size, true);
}

bool FORTRAN(ioOutputLogical)(struct statement *statement, bool value) {
  return add_item(statement, value ? "T" : "F", 1, false);
}

bool FORTRAN(ioOutputInteger64)(struct statement *statement, int64_t value) {
  char text[NUMBER_BYTES];
  return add_item(statement, text, snprintf(text, sizeof text, "%ld", value), false);
}

#define DEFINE_INTEGER(bits)                                                                       \
  bool FORTRAN(ioOutputInteger##bits)(struct statement * statement, int##bits##_t value) {         \
    return FORTRAN(ioOutputInteger64)(statement, value);                                           \
  }
DEFINE_INTEGER(8)
DEFINE_INTEGER(16)
DEFINE_INTEGER(32)

/* Writes the fewest digits that read back as the value, as the host's flang does. */
static int format_real(char text[NUMBER_BYTES], double value, bool is_single) {
  if (!isfinite(value))
    return sprintf(text, "%s", isnan(value) ? "NaN" : value < 0 ? "-Inf" : "Inf");
  int decimals = 0, size;
  for (;; decimals++) {
    size = sprintf(text, "%#.*E", decimals, value);
    if (is_single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
      break;
  }
  int exponent = (int)strtol(strchr(text, 'E') + 1, NULL, 10);
  if (exponent < -1 || exponent >= (is_single ? 6 : 15))
    return size;
  size = sprintf(text, "%#.*f", decimals > exponent ? decimals - exponent : 0, value);
  if (exponent >= 0)
    return size;
  char *zero = strchr(text, '0');
  memmove(zero, zero + 1, strlen(zero));
  return size - 1;
}

static bool add_real(struct statement *statement, double value, bool is_single) {
  char text[NUMBER_BYTES];
  return add_item(statement, text, format_real(text, value, is_single), false);
}

static bool add_complex(struct statement *statement, double real, double imaginary,
                        bool is_single) {
  char parts[2][NUMBER_BYTES], text[sizeof parts + 3];
  format_real(parts[0], real, is_single);
  format_real(parts[1], imaginary, is_single);
  return add_item(statement, text, sprintf(text, "(%s,%s)", parts[0], parts[1]), false);
}

bool FORTRAN(ioOutputReal32)(struct statement *statement, float value) {
  return add_real(statement, value, true);
}

bool FORTRAN(ioOutputReal64)(struct statement *statement, double value) {
  return add_real(statement, value, false);
}

bool FORTRAN(ioOutputComplex32)(struct statement *statement, float real, float imaginary) {
  return add_complex(statement, real, imaginary, true);
}

bool FORTRAN(ioOutputComplex64)(struct statement *statement, double real, double imaginary) {
  return add_complex(statement, real, imaginary, false);
}

static void add_element(struct statement *statement, const struct descriptor *array, int64_t i) {
  const float *singles = element_at(array, i);
  const double *doubles = element_at(array, i);
  int type = array->type;
  if (type >= TYPE_INTEGER_1 && type <= TYPE_INTEGER_8)
    FORTRAN(ioOutputInteger64)(statement, integer_at(array, i));
  else if (type == TYPE_LOGICAL_1 || (type >= TYPE_LOGICAL_2 && type <= TYPE_LOGICAL_8))
    FORTRAN(ioOutputLogical)(statement, integer_at(array, i));
  else if (type == TYPE_REAL_4)
    add_real(statement, singles[0], true);
  else if (type == TYPE_REAL_8)
    add_real(statement, doubles[0], false);
  else if (type == TYPE_COMPLEX_4)
    add_complex(statement, singles[0], singles[1], true);
  else if (type == TYPE_COMPLEX_8)
    add_complex(statement, doubles[0], doubles[1], false);
  else if (type == TYPE_CHARACTER)
    add_item(statement, element_at(array, i), array->element_size, true);
  else
    __ferry_omp_stop("ferry: error: on a device, Fortran cannot print an item of this type\n");
}

bool FORTRAN(ioOutputDescriptor)(struct statement *statement, const struct descriptor *array) {
  for (int64_t i = 0, count = count_of(array); i < count; i++)
    add_element(statement, array, i);
  return true;
}

void FORTRAN(StopStatement)(int code, bool is_error, bool is_quiet) {
  if (!is_quiet && code)
    fprintf(stderr, "Fortran %s: code %d\n", is_error ? "ERROR STOP" : "STOP", code);
  exit(code);
}

void FORTRAN(StopStatementText)(const char *text, size_t size, bool is_error, bool is_quiet) {
  if (!is_quiet)
    fprintf(stderr, "Fortran %s: %.*s\n", is_error ? "ERROR STOP" : "STOP", (int)size, text);
  exit(is_error);
}

void FORTRAN(ReportFatalUserError)(const char *message, SOURCE) {
  fprintf(stderr, "ferry: error: %s:%d: %s\n", file ? file : "Fortran", line, message);
  __builtin_trap();
}

void FORTRAN(Abort)(void) { abort(); }
