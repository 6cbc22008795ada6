/* What the profile makes of its counts: findings, and the three forms of its report. */
#pragma once

#include "observers/profile/counts.h"
#include "support/buffer.h"

enum finding_kind { UNCOALESCED, BANK_CONFLICTS, CONTENDED_ATOMICS, IDLE_LANES, FINDING_KINDS };

struct finding {
  enum finding_kind kind;
  const struct line_profile *line;
  uint64_t wasted_steps;
  const char *text;
};
typedef FERRY_LIST(struct finding) finding_list;

struct finding_info {
  const char *id, *remedy;
};
extern const struct finding_info ferry_finding_kinds[FINDING_KINDS];

/* A rough weight for ranking, and no time: instructions of warps, sectors, passes and turns all
 * count as one step. */
uint64_t ferry_profile_steps(const struct counts *counts);
/* The worst comes first. The caller frees `items`. */
finding_list ferry_profile_findings(const struct kernel_profile *kernel);

/* These give kept text. "1.25", or "-" where the divisor is 0. */
const char *ferry_say_ratio(uint64_t dividend, uint64_t divisor);
/* "12.3 M" */
const char *ferry_say_count(uint64_t count);
/* "scan.cu:12" */
const char *ferry_say_line(const struct line_profile *line);

/* The facts that the summary and the page give of a kernel, as pairs of a label and a text. A null
 * label ends them. */
enum { FACT_LIMIT = 10 };
struct facts {
  struct fact {
    const char *label, *text;
  } items[FACT_LIMIT];
};
struct facts ferry_profile_facts(const struct kernel_profile *kernel);

void ferry_profile_write_summary(const kernel_list *kernels, struct ferry_buffer *out);
void ferry_profile_write_json(const kernel_list *kernels, struct ferry_buffer *out);
void ferry_profile_write_page(const kernel_list *kernels, struct ferry_buffer *out);
/* The page's chart, as an SVG element. */
void ferry_profile_write_roofline(const kernel_list *kernels, struct ferry_buffer *out);
/* Appends `text` so that HTML shows it as it is. */
void ferry_html_text(struct ferry_buffer *out, const char *text);
