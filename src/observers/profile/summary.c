/* The profile as text for stderr, and as JSON. */
#include "observers/profile/report.h"
#include "observers/source.h"
#include "support/json.h"
#include "support/layout.h"

#include <string.h>

enum { SHOWN_KERNELS = 10, SHOWN_FINDINGS = 3, SHOWN_COLUMNS = 160 };

static void show_source(struct ferry_buffer *out, const struct line_profile *line) {
  struct ferry_strings lines = {0};
  if (line->file)
    ferry_status_free(ferry_read_lines(line->file, &lines));
  if (line->line && line->line <= lines.count) {
    char *text = lines.items[line->line - 1];
    ferry_blank_controls(text);
    ferry_buffer_printf(out, "    %6u | %.*s\n", line->line, SHOWN_COLUMNS,
                        text + strspn(text, " "));
  }
  ferry_strings_free(&lines);
}

static void show_kernel(struct ferry_buffer *out, const struct kernel_profile *kernel) {
  ferry_buffer_printf(out, "\n%s%.*s%s\n", ferry_colour("\033[1m"), SHOWN_COLUMNS, kernel->name,
                      ferry_colour("\033[0m"));
  struct facts facts = ferry_profile_facts(kernel);
  for (const struct fact *fact = facts.items; fact->label; fact++)
    ferry_buffer_printf(out, "  %-14s %s\n", fact->label, fact->text);
  finding_list findings = ferry_profile_findings(kernel);
  for (size_t i = 0; i < findings.count && i < SHOWN_FINDINGS; i++) {
    const struct finding *finding = &findings.items[i];
    const struct finding_info *kind = &ferry_finding_kinds[finding->kind];
    ferry_buffer_printf(out, "  %s%s:%s %s [%s]\n", ferry_colour("\033[1;35m"),
                        ferry_say_line(finding->line), ferry_colour("\033[0m"), finding->text,
                        kind->id);
    show_source(out, finding->line);
    ferry_buffer_printf(out, "    %sfix:%s %s\n", ferry_colour("\033[1;36m"),
                        ferry_colour("\033[0m"), kind->remedy);
  }
  free(findings.items);
}

void ferry_profile_write_summary(const kernel_list *kernels, struct ferry_buffer *out) {
  ferry_buffer_printf(
      out, "ferry: profile of %zu kernel%s; these are counts for a modelled GPU, not times\n",
      kernels->count, kernels->count == 1 ? "" : "s");
  for (size_t i = 0; i < kernels->count && i < SHOWN_KERNELS; i++)
    show_kernel(out, kernels->items[i]);
  if (kernels->count > SHOWN_KERNELS)
    ferry_buffer_printf(out, "\n--profile-report FILE also has the %zu that do less\n",
                        kernels->count - SHOWN_KERNELS);
}

static void add_counts(struct ferry_json *json, const struct counts *counts) {
#define X(constant, name) ferry_json_integer(json, #name, counts->of[constant]);
  PROFILE_COUNTS(X)
#undef X
}

static void add_line(struct ferry_json *json, const struct line_profile *line) {
  ferry_json_text(json, "file", line->file ? ferry_short_path(line->file) : "");
  ferry_json_integer(json, "line", line->line);
}

static void add_native(struct ferry_json *json, const struct occupancy *occupancy) {
  const struct ferry_native_kernel *native = occupancy->native;
  ferry_json_begin_object(json, "native");
  ferry_json_text(json, "arch", native->device.arch.processor);
  ferry_json_integer(json, "registers", native->info.registers);
  ferry_json_integer(json, "spilled_registers", native->spilled_registers);
  ferry_json_integer(json, "stack_bytes", native->info.stack_bytes);
  ferry_json_integer(json, "shared_bytes", native->info.shared_bytes);
  if (occupancy->most_warps) {
    ferry_json_integer(json, "resident_blocks", occupancy->blocks);
    ferry_json_number(json, "occupancy", (double)occupancy->warps / occupancy->most_warps);
  }
  ferry_json_end_object(json);
}

static void add_findings(struct ferry_json *json, const struct kernel_profile *kernel) {
  finding_list findings = ferry_profile_findings(kernel);
  ferry_json_begin_array(json, "findings");
  for (size_t i = 0; i < findings.count; i++) {
    const struct finding *finding = &findings.items[i];
    ferry_json_begin_object(json, NULL);
    ferry_json_text(json, "kind", ferry_finding_kinds[finding->kind].id);
    add_line(json, finding->line);
    ferry_json_text(json, "text", finding->text);
    ferry_json_text(json, "remedy", ferry_finding_kinds[finding->kind].remedy);
    ferry_json_end_object(json);
  }
  ferry_json_end_array(json);
  free(findings.items);
}

static void add_kernel(struct ferry_json *json, const struct kernel_profile *kernel) {
  ferry_json_begin_object(json, NULL);
  ferry_json_text(json, "name", kernel->name);
  ferry_json_text(json, "symbol", kernel->symbol);
  ferry_json_integer(json, "launches", kernel->launches);
  ferry_json_integer(json, "threads", kernel->threads);
  ferry_json_integer(json, "warp_size", kernel->warp_size);
  ferry_json_integer(json, "sector_bytes", kernel->sector_size);
  add_counts(json, &kernel->total);
  if (kernel->occupancy.native)
    add_native(json, &kernel->occupancy);
  add_findings(json, kernel);
  ferry_json_begin_array(json, "lines");
  for (size_t i = 0; i < kernel->lines.count; i++) {
    ferry_json_begin_object(json, NULL);
    add_line(json, &kernel->lines.items[i]);
    add_counts(json, &kernel->lines.items[i].counts);
    ferry_json_end_object(json);
  }
  ferry_json_end_array(json);
  ferry_json_end_object(json);
}

void ferry_profile_write_json(const kernel_list *kernels, struct ferry_buffer *out) {
  enum { FORMAT_VERSION = 1 };
  struct ferry_json json = {.out = out};
  ferry_json_begin_object(&json, NULL);
  ferry_json_integer(&json, "format", FORMAT_VERSION);
  ferry_json_text(&json, "ferry", ferry_version());
  ferry_json_begin_array(&json, "kernels");
  for (size_t i = 0; i < kernels->count; i++)
    add_kernel(&json, kernels->items[i]);
  ferry_json_end_array(&json);
  ferry_json_end_object(&json);
  ferry_buffer_printf(out, "\n");
}
