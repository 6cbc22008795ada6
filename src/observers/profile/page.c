/* The profile as one HTML page. It has no script, and loads nothing. */
#include "observers/profile/report.h"
#include "observers/source.h"

#include <errno.h>
#include <string.h>

/* Lines that ran are shown with this many around them. */
enum { CONTEXT_LINES = 2, OPEN_KERNELS = 10 };

static const char head[] =
    "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>ferry profile</title>\n<style>\n"
    ":root { color-scheme: light dark; --ink: #1c2430; --faint: #5d6877; --paper: #fff; --rule: "
    "#d9dee5;\n"
    "  --accent: #1f66c1; --bad: #a32b17; --bad-paper: #fdebe6 }\n"
    "@media (prefers-color-scheme: dark) { :root { --ink: #e3e8ef; --faint: #9aa6b5; --paper: "
    "#151a21;\n"
    "  --rule: #343d49; --accent: #79b1f7; --bad: #ffa28f; --bad-paper: #45231c } }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);\n"
    "  max-width: 76rem; margin: 1.5rem auto; padding: 0 1rem }\n"
    "h1 { font-size: 1.5rem; margin: 0 } h3 { font-size: .95rem; margin: 1rem 0 .3rem }\n"
    "p, dt, th, .number { color: var(--faint) } a { color: var(--accent) }\n"
    ".overview { display: flex; flex-wrap: wrap; gap: 1rem 2rem; align-items: start }\n"
    ".overview > * { flex: 1 1 30rem; min-width: 0 } figure { margin: 0 }\n"
    "figcaption { color: var(--faint); font-size: .85rem }\n"
    "details { border-top: 1px solid var(--rule); padding: .7rem 0 }\n"
    "summary { font-size: 1.1rem; font-weight: 600; cursor: pointer; overflow-wrap: anywhere }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem } dd { margin: 0 }\n"
    ".scroll { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-size: "
    ".85rem }\n"
    "th { font-weight: 500; border-bottom: 1px solid var(--rule); vertical-align: bottom }\n"
    "td, th { padding: .05rem .5rem; text-align: right; font-variant-numeric: tabular-nums }\n"
    "td { white-space: nowrap }\n"
    ".text { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 7em }\n"
    ".code { text-align: left; white-space: pre; font-family: ui-monospace, monospace; width: "
    "100%; tab-size: 4 }\n"
    ".bad { color: var(--bad); background: var(--bad-paper); font-weight: 600 }\n"
    "tr:target { outline: 2px solid var(--accent) } .gap td { height: .8rem }\n"
    "svg { width: 100%; font-size: 12px } svg text { fill: var(--faint) } .grid { stroke: "
    "var(--rule) }\n"
    ".roof { fill: none; stroke: var(--ink); stroke-width: 2 } .roof.double { stroke-dasharray: 5 "
    "4; stroke-width: 1 }\n"
    ".dot { fill: var(--accent) } svg .label { fill: var(--paper); font-weight: 600 }\n"
    ".best { fill: var(--paper); stroke: var(--accent) }\n"
    "</style></head><body>\n";

static const char count_headings[] =
    "<th>instructions of warps</th><th>active lanes</th><th>sectors per request (least)</th>"
    "<th>bank passes per request (least)</th><th>atomic turns per request</th>";

void ferry_html_text(struct ferry_buffer *out, const char *text) {
  for (; *text; text++)
    if (strchr("<>&\"'", *text) || ((unsigned char)*text < ' ' && *text != '\t'))
      ferry_buffer_printf(out, "&#%d;", *text);
    else
      ferry_buffer_append(out, text, 1);
}

static void add_element(struct ferry_buffer *out, const char *tag, const char *class,
                        const char *text) {
  ferry_buffer_printf(out, class ? "<%s class=\"%s\">" : "<%s>", tag, class);
  ferry_html_text(out, text);
  ferry_buffer_printf(out, "</%s>", tag);
}

static const char *say_against_least(uint64_t count, uint64_t least, uint64_t requests) {
  return requests ? ferry_phrase("%s (%s)", ferry_say_ratio(count, requests),
                                 ferry_say_ratio(least, requests))
                  : "";
}

/* `kinds` has a bit for each kind of finding that is to stand out. */
static void add_counts(struct ferry_buffer *out, const struct counts *counts, unsigned kinds) {
  const uint64_t *of = counts->of;
  const struct {
    enum finding_kind kind;
    const char *text;
  } cells[] = {
      {FINDING_KINDS, of[WARP_INSTRUCTIONS] ? ferry_say_count(of[WARP_INSTRUCTIONS]) : ""},
      {IDLE_LANES,
       of[WARP_INSTRUCTIONS] ? ferry_say_ratio(of[LANE_INSTRUCTIONS], of[WARP_INSTRUCTIONS]) : ""},
      {UNCOALESCED, say_against_least(of[SECTORS], of[LEAST_SECTORS], of[GLOBAL_REQUESTS])},
      {BANK_CONFLICTS,
       say_against_least(of[BANK_PASSES], of[LEAST_BANK_PASSES], of[SHARED_REQUESTS])},
      {CONTENDED_ATOMICS,
       of[ATOMIC_REQUESTS] ? ferry_say_ratio(of[ATOMIC_TURNS], of[ATOMIC_REQUESTS]) : ""},
  };
  for (size_t i = 0; i < FERRY_COUNT(cells); i++)
    add_element(out, "td", kinds >> cells[i].kind & 1 ? "bad" : NULL, cells[i].text);
}

/* Of one line, or with null of all. */
static unsigned kinds_of(const finding_list *findings, const struct line_profile *line) {
  unsigned kinds = 0;
  for (size_t i = 0; i < findings->count; i++)
    if (!line || findings->items[i].line == line)
      kinds |= 1u << findings->items[i].kind;
  return kinds;
}

/* One kernel's part of the page. */
struct section {
  struct ferry_buffer *out;
  const struct kernel_profile *kernel;
  size_t number;
  finding_list findings;
};

/* `line` is null for one that did not run. */
static void add_row(const struct section *section, const struct ferry_strings *source,
                    uint32_t number, const struct line_profile *line) {
  struct ferry_buffer *out = section->out;
  if (line)
    ferry_buffer_printf(out, "<tr id=\"k%zu-%td\">", section->number,
                        line - section->kernel->lines.items);
  else
    ferry_buffer_printf(out, "<tr>");
  add_counts(out, line ? &line->counts : &(struct counts){0},
             line ? kinds_of(&section->findings, line) : 0);
  ferry_buffer_printf(out, "<td class=\"number\">%u</td>", number);
  add_element(out, "td", "code",
              number && number <= source->count ? source->items[number - 1] : "");
  ferry_buffer_printf(out, "</tr>\n");
}

static void add_file(const struct section *section, const struct line_profile *line,
                     const struct line_profile *end) {
  struct ferry_buffer *out = section->out;
  struct ferry_strings source = {0};
  if (line->file)
    ferry_status_free(ferry_read_lines(line->file, &source));
  add_element(out, "h3", NULL,
              line->file ? ferry_short_path(line->file)
                         : "Code without source lines; build with -g");
  ferry_buffer_printf(
      out, "<div class=\"scroll\"><table><tr>%s<th>line</th><th class=\"text\">source</th></tr>\n",
      count_headings);
  for (uint32_t shown = 0; line < end; line++) {
    uint32_t from = FERRY_MAX(shown + 1, line->line - FERRY_MIN(line->line, CONTEXT_LINES));
    if (shown && from > shown + 1)
      ferry_buffer_printf(out, "<tr class=\"gap\"><td></td></tr>\n");
    for (uint32_t number = from; number < line->line && number <= source.count; number++)
      add_row(section, &source, number, NULL);
    add_row(section, &source, shown = line->line, line);
    size_t last = FERRY_MIN(line->line + CONTEXT_LINES, source.count);
    while (shown < last && (line + 1 == end || shown + 1 < line[1].line))
      add_row(section, &source, ++shown, NULL);
  }
  ferry_buffer_printf(out, "</table></div>\n");
  ferry_strings_free(&source);
}

static void add_findings(const struct section *section) {
  struct ferry_buffer *out = section->out;
  ferry_buffer_printf(out, "<ol>\n");
  for (size_t i = 0; i < section->findings.count; i++) {
    const struct finding *finding = &section->findings.items[i];
    ferry_buffer_printf(out, "<li><a href=\"#k%zu-%td\">", section->number,
                        finding->line - section->kernel->lines.items);
    ferry_html_text(out, ferry_say_line(finding->line));
    ferry_buffer_printf(out, "</a>: <b>%s.</b> To fix it, ", finding->text);
    ferry_html_text(out, ferry_finding_kinds[finding->kind].remedy);
    ferry_buffer_printf(out, ".</li>\n");
  }
  ferry_buffer_printf(out, "</ol>\n");
}

static void add_section(const struct section *section) {
  struct ferry_buffer *out = section->out;
  const struct kernel_profile *kernel = section->kernel;
  ferry_buffer_printf(out, "<details id=\"k%zu\"%s>", section->number,
                      section->number <= OPEN_KERNELS ? " open" : "");
  add_element(out, "summary", NULL, ferry_phrase("%zu. %s", section->number, kernel->name));
  ferry_buffer_printf(out, "\n<dl>");
  struct facts facts = ferry_profile_facts(kernel);
  for (const struct fact *fact = facts.items; fact->label; fact++) {
    add_element(out, "dt", NULL, fact->label);
    add_element(out, "dd", NULL, fact->text);
  }
  ferry_buffer_printf(out, "</dl>\n");
  if (section->findings.count)
    add_findings(section);
  const struct line_profile *lines = kernel->lines.items;
  for (size_t start = 0, end = 0; start < kernel->lines.count; start = end) {
    while (end < kernel->lines.count && lines[end].file == lines[start].file)
      end++;
    add_file(section, lines + start, lines + end);
  }
  ferry_buffer_printf(out, "</details>\n");
}

static void add_overview(struct ferry_buffer *out, const struct section *sections, size_t count) {
  ferry_buffer_printf(
      out, "<div class=\"scroll\"><table><tr><th></th><th class=\"text\">kernel</th>%s</tr>\n",
      count_headings);
  for (const struct section *section = sections; section < sections + count; section++) {
    ferry_buffer_printf(out,
                        "<tr><td class=\"number\">%zu</td><td class=\"text\"><a href=\"#k%zu\">",
                        section->number, section->number);
    ferry_html_text(out, ferry_short_name(section->kernel->name));
    ferry_buffer_printf(out, "</a></td>");
    add_counts(out, &section->kernel->total, kinds_of(&section->findings, NULL));
    ferry_buffer_printf(out, "</tr>\n");
  }
  ferry_buffer_printf(out, "</table></div>\n");
}

void ferry_profile_write_page(const kernel_list *kernels, struct ferry_buffer *out) {
  FERRY_AUTO_FREE struct section *sections = ferry_alloc(kernels->count + 1, sizeof *sections);
  for (size_t i = 0; i < kernels->count; i++)
    sections[i] =
        (struct section){out, kernels->items[i], i + 1, ferry_profile_findings(kernels->items[i])};
  ferry_buffer_printf(out, "%s<h1>Profile of ", head);
  ferry_html_text(out, program_invocation_short_name);
  ferry_buffer_printf(
      out,
      "</h1>\n<p>These are counts of what a modelled GPU would do, and not times. A request is one "
      "instruction of one warp.</p>\n<div class=\"overview\">\n");
  add_overview(out, sections, kernels->count);
  ferry_profile_write_roofline(kernels, out);
  ferry_buffer_printf(out, "</div>\n");
  for (size_t i = 0; i < kernels->count; i++) {
    add_section(&sections[i]);
    free(sections[i].findings.items);
  }
  ferry_buffer_printf(out, "</body></html>\n");
}
