#include "driver/flang_sections.h"

#include "support/alloc.h"
#include "support/text.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* One dimension whose two bounds are one value. Its stride is result 2 of a `fir.box_dims`, of
 * which result 1 is the true extent. */
static const char single_subscript[] =
    "(%[0-9]+) = omp\\.map\\.bounds lower_bound\\((%[^ ]+) : index\\) upper_bound\\(\\2 : index\\) "
    "extent\\((%c1[_0-9]*) : index\\) stride\\((%[0-9]+)#2 ";
enum { WHOLE, RESULT, BOUND, EXTENT, DIMENSIONS, PART_COUNT };

/* The last dimension's extent is no part of an address. A section lists its dimensions as
 * `bounds(%a, %b)`, in the next statement that names the result. */
static bool is_last_dimension(const char *text, const regmatch_t *parts) {
  FERRY_AUTO_FREE char *name = ferry_format(
      "%.*s", (int)(parts[RESULT].rm_eo - parts[RESULT].rm_so), text + parts[RESULT].rm_so);
  for (const char *at = text + parts[WHOLE].rm_eo; (at = strstr(at, name));) {
    at += strlen(name);
    if (*at == ',' || *at == ')')
      return *at == ')';
  }
  return false;
}

bool ferry_flang_mend_sections(const char *text, struct ferry_buffer *out_mended) {
  regex_t pattern;
  if (regcomp(&pattern, single_subscript, REG_EXTENDED) != 0)
    abort();
  const char *copied = text;
  for (const char *found = text; (found = strstr(found, " = omp.map.bounds ")); found++) {
    const char *line = memrchr(text, '\n', found - text) ?: text;
    regmatch_t parts[PART_COUNT] = {{.rm_eo = (regoff_t)(strchrnul(found, '\n') - line)}};
    if (regexec(&pattern, line, PART_COUNT, parts, REG_STARTEND) != 0 ||
        is_last_dimension(line, parts))
      continue;
    ferry_buffer_append(out_mended, copied, line + parts[EXTENT].rm_so - copied);
    ferry_buffer_append(out_mended, line + parts[DIMENSIONS].rm_so,
                        parts[DIMENSIONS].rm_eo - parts[DIMENSIONS].rm_so);
    ferry_buffer_printf(out_mended, "#1");
    copied = line + parts[EXTENT].rm_eo;
  }
  regfree(&pattern);
  ferry_buffer_append(out_mended, copied, strlen(copied));
  return copied != text;
}
