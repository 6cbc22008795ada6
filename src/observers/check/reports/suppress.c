/* Each line of a suppression file is a rule and a pattern, as in "data-race scan.cu:12". */
#include "observers/check/reports/report.h"
#include "support/file.h"

#include <fnmatch.h>
#include <string.h>

struct suppression {
  uint32_t rules; /* a bit for each */
  const char *pattern;
};

static FERRY_LIST(struct suppression) suppressions;

static ferry_status parse_rule(const char *name, uint32_t *out_rules) {
  const char *ids[RULE_COUNT + 1] = {0};
  *out_rules = 0;
  for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
    ids[rule] = ferry_rules[rule].id;
    if (fnmatch(name, ids[rule], FNM_CASEFOLD) == 0)
      *out_rules |= 1u << rule;
  }
  if (*out_rules)
    return NULL;
  const char *closest = ferry_closest(name, ids);
  return ferry_fail(FERRY_INVALID, "there is no rule '%s'; %s", name,
                    closest ? ferry_phrase("did you mean '%s'?", closest)
                            : "use the name in brackets that ends a report's first line");
}

static ferry_status parse_line(char *line) {
  static const char blanks[] = " \t";
  line += strspn(line, blanks);
  if (!*line || *line == '#')
    return NULL;
  for (char *end = line + strlen(line); strchr(blanks, end[-1]);)
    *--end = '\0';
  const char *rule = strsep(&line, blanks);
  if (!line)
    return ferry_fail(FERRY_INVALID, "write a rule and a pattern, as in 'data-race scan.cu:12'");
  struct suppression suppression = {.pattern = ferry_keep_text(line + strspn(line, blanks))};
  FERRY_TRY(parse_rule(rule, &suppression.rules));
  FERRY_PUSH(&suppressions, suppression);
  return NULL;
}

ferry_status ferry_suppressions_read(const char *path) {
  struct ferry_strings lines = {0};
  ferry_status status = ferry_read_lines(path, &lines);
  for (size_t i = 0; i < lines.count && !status; i++)
    status = ferry_status_note(parse_line(lines.items[i]), "%s:%zu", path, i + 1);
  ferry_strings_free(&lines);
  return status;
}

static bool matches_frame(const char *pattern, const struct ferry_source_frame *frame) {
  if (frame->function && ferry_matches_function(pattern, frame->function))
    return true;
  /* The pattern may start at any folder of the path. */
  for (const char *path = frame->file; path && *path;) {
    FERRY_AUTO_FREE char *line = ferry_format("%s:%u", path, frame->line);
    if (fnmatch(pattern, path, 0) == 0 || fnmatch(pattern, line, 0) == 0)
      return true;
    path += strcspn(path, "/");
    path += *path == '/';
  }
  return false;
}

static bool matches_report(const char *pattern, const struct report *report) {
  for (size_t i = 0; i < report->notes.count; i++) {
    const struct stack *stack = &report->notes.items[i].stack;
    for (size_t j = 0; j < stack->count; j++)
      if (matches_frame(pattern, &stack->items[j]))
        return true;
  }
  return strcmp(pattern, "*") == 0;
}

/* The scans of CUB 1, which Debian ships, read the unset entries before their first tile. They sum
 * those with the rest, and drop that sum. The read is in the report's first note. */
static bool is_padding_of_scan(const struct report *report) {
  if (report->rule != RULE_UNINITIALISED || !report->notes.count)
    return false;
  const struct stack *read = &report->notes.items[0].stack;
  for (size_t i = 0; i < read->count; i++)
    if (matches_frame("WaitForValid", &read->items[i]) &&
        matches_frame("single_pass_scan_operators.cuh", &read->items[i]))
      return true;
  return false;
}

bool ferry_is_suppressed(const struct report *report) {
  if (is_padding_of_scan(report))
    return true;
  for (size_t i = 0; i < suppressions.count; i++)
    if (suppressions.items[i].rules >> report->rule & 1 &&
        matches_report(suppressions.items[i].pattern, report))
      return true;
  return false;
}
