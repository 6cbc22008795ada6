/* The statements that matter here, each on a line of its own:
 *
 *   %5 = omp.map.bounds lower_bound(%3 : index) upper_bound(%3 : index) extent(%c1 : index)
 *          stride(%4#2 : index) ...
 *   %9 = omp.map.info var_ptr(%1 : !fir.ref<!fir.array<6x?xi32>>, i32) ... bounds(%5, %8) ...
 *   omp.target_update map_entries(%9 : ...)
 */
#include "driver/flang_sections.h"

#include "support/alloc.h"
#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* See api/openmp/fortran_section.h. */
#define ADD_DIMENSION "@__ferry_omp_add_dimension"
#define ADD_DIMENSION_TYPE "(index, index, index) -> index"

struct program {
  struct ferry_strings lines;
  bool is_changed, calls_runtime;
};

/* The values after `label`, such as %5 and %8 in "bounds(%5, %8)". */
static void read_values(const char *line, const char *label, struct ferry_strings *out_values) {
  const char *start = strstr(line, label);
  if (!start)
    return;
  start += strlen(label);
  FERRY_AUTO_FREE char *list = ferry_format("%.*s", (int)strcspn(start, ":)"), start);
  ferry_strings_split(out_values, list, ", ");
}

static char *read_value(const char *line, const char *label) {
  const char *start = strstr(line, label);
  start = start ? start + strlen(label) : "";
  return ferry_format("%.*s", (int)strcspn(start, " "), start);
}

/* Each function numbers its values anew, so the search goes up from the use. */
static size_t find_definition(const struct program *program, size_t use, const char *value) {
  for (size_t i = use; i-- > 0;) {
    const char *line = program->lines.items[i];
    const char *rest = ferry_after_prefix(line + strspn(line, " "), value);
    if (rest && *rest == ' ')
      return i;
  }
  return use;
}

/* Puts `before` in front of the line, and `text` in place of the operands after `label`. */
static void edit_line(struct program *program, size_t index, const char *before, const char *label,
                      const char *text) {
  char *line = program->lines.items[index];
  const char *start = strstr(line, label) + strlen(label);
  program->lines.items[index] =
      ferry_format("%s%.*s%s%s", before, (int)(start - line), line, text, strchr(start, ')'));
  free(line);
  program->is_changed = true;
}

/* Where the shape is not constant, the stride is result 2 of a `fir.box_dims`, whose result 1 is
 * the true extent. */
static void mend_extent(struct program *program, size_t bounds) {
  const char *line = program->lines.items[bounds];
  FERRY_AUTO_FREE char *lower = read_value(line, " lower_bound(");
  FERRY_AUTO_FREE char *upper = read_value(line, " upper_bound(");
  FERRY_AUTO_FREE char *stride = read_value(line, " stride(");
  if (strcmp(lower, upper) != 0 || !ferry_has_suffix(stride, "#2"))
    return;
  FERRY_AUTO_FREE char *extent = ferry_format("%.*s1 : index", (int)strlen(stride) - 1, stride);
  edit_line(program, bounds, "", " extent(", extent);
}

/* The last dimension's extent is no part of an address. */
static void mend_extents(struct program *program, size_t item) {
  struct ferry_strings bounds = {0};
  read_values(program->lines.items[item], " bounds(", &bounds);
  for (size_t i = 0; i + 1 < bounds.count; i++)
    mend_extent(program, find_definition(program, item, bounds.items[i]));
  ferry_strings_free(&bounds);
}

/* One dimension's statements. The names of their values start with `own`, and those of the
 * dimension before with `inner`. `shape` is the rest of the array's type, such as "6x?xi32". */
static void count_dimension(const char *bounds, const char *shape, const char *own,
                            const char *inner, struct ferry_buffer *out) {
  FERRY_AUTO_FREE char *lower = read_value(bounds, " lower_bound(");
  FERRY_AUTO_FREE char *upper = read_value(bounds, " upper_bound(");
  FERRY_AUTO_FREE char *extent = read_value(bounds, " extent(");
  ferry_buffer_printf(out, "%s.span = arith.subi %s, %s : index\n", own, upper, lower);
  ferry_buffer_printf(out,
                      "%s.size = fir.call " ADD_DIMENSION
                      "(%s.size, %s.span, %s.stride) : " ADD_DIMENSION_TYPE "\n",
                      own, inner, own, inner);
  if (isdigit(*shape)) {
    ferry_buffer_printf(out, "%s.extent = arith.constant %.*s : index\n", own,
                        (int)strcspn(shape, "x"), shape);
    ferry_buffer_printf(out, "%s.stride = arith.muli %s.stride, %s.extent : index\n", own, inner,
                        own);
  } else {
    ferry_buffer_printf(out, "%s.stride = arith.muli %s.stride, %s : index\n", own, inner, extent);
  }
}

/* New bounds that start where the old ones do. The first dimension has `size` elements, and every
 * other has one. */
static void write_bounds(const char *bounds, const char *name, const char *size,
                         struct ferry_buffer *out) {
  FERRY_AUTO_FREE char *lower = read_value(bounds, " lower_bound(");
  ferry_buffer_printf(out, "%s.one = arith.constant 1 : index\n", name);
  ferry_buffer_printf(out, "%s.end = arith.addi %s, %s : index\n", name, lower, size);
  ferry_buffer_printf(out, "%s.upper = arith.subi %s.end, %s.one : index\n", name, name, name);
  ferry_buffer_printf(
      out, "%s = omp.map.bounds lower_bound(%s : index) upper_bound(%s.upper : index)%s\n", name,
      lower, name, strstr(bounds, " extent("));
}

/* Lets the runtime work out the item's size, which then tells it of any gaps. */
static void describe_gaps(struct program *program, size_t item,
                          const struct ferry_strings *bounds) {
  struct ferry_buffer code = {0}, list = {0};
  ferry_buffer_printf(&code, "%%section%zu.0.size = arith.constant 1 : index\n", item);
  ferry_buffer_printf(&code, "%%section%zu.0.stride = arith.constant 1 : index\n", item);
  const char *shape = strstr(program->lines.items[item], "!fir.array<") + strlen("!fir.array<");
  for (size_t i = 0; i < bounds->count; i++, shape = strchr(shape, 'x') + 1) {
    FERRY_AUTO_FREE char *inner = ferry_format("%%section%zu.%zu", item, i);
    FERRY_AUTO_FREE char *own = ferry_format("%%section%zu.%zu", item, i + 1);
    count_dimension(program->lines.items[find_definition(program, item, bounds->items[i])], shape,
                    own, inner, &code);
  }
  for (size_t i = 0; i < bounds->count; i++) {
    FERRY_AUTO_FREE char *name = ferry_format("%%bounds%zu.%zu", item, i);
    FERRY_AUTO_FREE char *size = ferry_format("%%section%zu.%zu.size", item, i ? 0 : bounds->count);
    write_bounds(program->lines.items[find_definition(program, item, bounds->items[i])], name, size,
                 &code);
    ferry_buffer_printf(&list, "%s%s", i ? ", " : "", name);
  }
  edit_line(program, item, ferry_buffer_text(&code), " bounds(", ferry_buffer_text(&list));
  program->calls_runtime = true;
  ferry_buffer_free(&code);
  ferry_buffer_free(&list);
}

static void mend_update(struct program *program, size_t update) {
  struct ferry_strings entries = {0};
  read_values(program->lines.items[update], " map_entries(", &entries);
  for (size_t i = 0; i < entries.count; i++) {
    size_t item = find_definition(program, update, entries.items[i]);
    struct ferry_strings bounds = {0};
    read_values(program->lines.items[item], " bounds(", &bounds);
    if (bounds.count > 1 && strstr(program->lines.items[item], "!fir.array<"))
      describe_gaps(program, item, &bounds);
    ferry_strings_free(&bounds);
  }
  ferry_strings_free(&entries);
}

/* A string constant may hold the same words, but never at this place. */
static bool is_statement(const char *line, const char *operation) {
  line += strspn(line, " ");
  if (*line == '%')
    line = strstr(line, " = ") ? strstr(line, " = ") + strlen(" = ") : "";
  return ferry_after_prefix(line, operation) != NULL;
}

bool ferry_flang_mend_sections(const char *text, struct ferry_buffer *out_mended) {
  struct program program = {0};
  ferry_strings_split(&program.lines, text, "\n");
  for (size_t i = 0; i < program.lines.count; i++) {
    if (is_statement(program.lines.items[i], "omp.map.info "))
      mend_extents(&program, i);
    else if (is_statement(program.lines.items[i], "omp.target_update "))
      mend_update(&program, i);
  }
  for (size_t i = 0; i < program.lines.count; i++) {
    ferry_buffer_printf(out_mended, "%s\n", program.lines.items[i]);
    if (program.calls_runtime && is_statement(program.lines.items[i], "module "))
      ferry_buffer_printf(out_mended, "func.func private " ADD_DIMENSION ADD_DIMENSION_TYPE "\n");
  }
  ferry_strings_free(&program.lines);
  return program.is_changed;
}
