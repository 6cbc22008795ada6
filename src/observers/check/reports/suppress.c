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

static bool matches_stack(const char *pattern, const struct stack *stack) {
  for (size_t i = 0; i < stack->count; i++)
    if (matches_frame(pattern, &stack->items[i]))
      return true;
  return false;
}

static bool matches_report(const char *pattern, const struct report *report) {
  for (size_t i = 0; i < report->notes.count; i++)
    if (matches_stack(pattern, &report->notes.items[i].stack))
      return true;
  return strcmp(pattern, "*") == 0;
}

/* Reads in Thrust and CUB that break a rule by design, and do no harm. Their users can do nothing
 * about them. The stack of the read has a frame for each of the two patterns. */
static const struct harmless_read {
  enum rule rule;
  const char *function, *file;
} harmless_reads[] = {
    /* CUB 1, which Debian ships, sums the entries before a scan's first tile, and drops that sum.
     */
    {RULE_UNINITIALISED, "WaitForValid", "agent/single_pass_scan_operators.cuh"},
    /* Each thread compares a fixed number of keys, also past the end of the last tile. */
    {RULE_UNINITIALISED, "operator()*", "cuda/detail/set_operations.h"},
    /* A selection in place has its tile in shared memory before it lets later blocks overwrite it.
     * So it does without the fence that the memory model asks for. */
    {RULE_RACE, "LoadDirect*", "agent/agent_select_if.cuh"},
    {RULE_RACE, "LoadDirect*", "agent/agent_unique_by_key.cuh"},
    {RULE_RACE, "LoadDirect*", "cuda/detail/copy_if.h"},
    {RULE_RACE, "LoadDirect*", "cuda/detail/unique*.h"},
};

/* The first note of a race is the later access, and the second is the earlier one. */
static bool is_harmless(const struct report *report, const struct harmless_read *harmless) {
  size_t read = report->rule == RULE_RACE;
  if (report->rule != harmless->rule || report->notes.count <= read)
    return false;
  const struct note *notes = report->notes.items;
  return matches_stack(harmless->function, &notes[read].stack) &&
         matches_stack(harmless->file, &notes[read].stack) &&
         matches_stack(harmless->file, &notes[0].stack);
}

bool ferry_is_suppressed(const struct report *report) {
  for (size_t i = 0; i < FERRY_COUNT(harmless_reads); i++)
    if (is_harmless(report, &harmless_reads[i]))
      return true;
  for (size_t i = 0; i < suppressions.count; i++)
    if (suppressions.items[i].rules >> report->rule & 1 &&
        matches_report(suppressions.items[i].pattern, report))
      return true;
  return false;
}
