#include "observers/profile/report.h"
#include "observers/source.h"

#include <inttypes.h>

const struct finding_info ferry_finding_kinds[FINDING_KINDS] = {
    [UNCOALESCED] =
        {"uncoalesced",
         "let neighbouring threads use neighbouring, aligned addresses: swap the indices, "
         "split an array of structs into arrays, or go through a tile in shared memory"},
    [BANK_CONFLICTS] = {"bank-conflicts",
                        "pad each row of the shared array by one element, or choose an odd stride"},
    [CONTENDED_ATOMICS] =
        {"contended-atomics",
         "add up within the warp or the block first, and let one thread make the update"},
    [IDLE_LANES] =
        {"idle-lanes",
         "give the threads of a warp the same path and the same amount of work, and make the "
         "block's size a multiple of the warp's"},
};

uint64_t ferry_profile_steps(const struct counts *counts) {
  return counts->of[WARP_INSTRUCTIONS] + counts->of[SECTORS] + counts->of[BANK_PASSES] +
         counts->of[ATOMIC_TURNS];
}

/* printf would use the decimal point of the user's locale. */
const char *ferry_say_ratio(uint64_t dividend, uint64_t divisor) {
  if (!divisor)
    return "-";
  uint64_t hundredths = (uint64_t)((double)dividend / (double)divisor * 100 + 0.5);
  if (hundredths % 100 == 0)
    return ferry_phrase("%" PRIu64, hundredths / 100);
  return ferry_phrase("%" PRIu64 ".%02u", hundredths / 100, (unsigned)(hundredths % 100));
}

const char *ferry_say_count(uint64_t count) {
  static const char prefixes[] = "kMGTPE";
  if (count < 100000)
    return ferry_phrase("%" PRIu64, count);
  size_t prefix = 0;
  uint64_t unit = 1000;
  for (; count / unit >= 1000; unit *= 1000)
    prefix++;
  return ferry_phrase("%s %c", ferry_say_ratio(count, unit), prefixes[prefix]);
}

const char *ferry_say_line(const struct line_profile *line) {
  return line->file ? ferry_phrase("%s:%u", ferry_short_path(line->file), line->line)
                    : "(no line; build with -g)";
}

/* "1 sector", "4.50 sectors" */
static const char *say_each(uint64_t count, uint64_t requests, const char *one,
                            const char *several) {
  return ferry_phrase("%s %s", ferry_say_ratio(count, requests), count == requests ? one : several);
}

static const char *say_sectors(const uint64_t *of) {
  return ferry_phrase("%s for each request, where %s would do",
                      say_each(of[SECTORS], of[GLOBAL_REQUESTS], "sector", "sectors"),
                      ferry_say_ratio(of[LEAST_SECTORS], of[GLOBAL_REQUESTS]));
}

static const char *say_passes(const uint64_t *of) {
  return ferry_phrase("%s over the banks for each request, where %s would do",
                      say_each(of[BANK_PASSES], of[SHARED_REQUESTS], "pass", "passes"),
                      ferry_say_ratio(of[LEAST_BANK_PASSES], of[SHARED_REQUESTS]));
}

static const char *say_turns(const uint64_t *of) {
  return ferry_phrase("%s at one address for each request",
                      say_each(of[ATOMIC_TURNS], of[ATOMIC_REQUESTS], "turn", "turns"));
}

static const char *say_lanes(const struct kernel_profile *kernel, const uint64_t *of) {
  return ferry_phrase("%s of %u lanes are active",
                      ferry_say_ratio(of[LANE_INSTRUCTIONS], of[WARP_INSTRUCTIONS]),
                      kernel->warp_size);
}

static int compare_findings(const void *left, const void *right) {
  const struct finding *a = left, *b = right;
  if (a->wasted_steps != b->wasted_steps)
    return a->wasted_steps > b->wasted_steps ? -1 : 1;
  if (a->line != b->line)
    return a->line < b->line ? -1 : 1;
  return (int)a->kind - (int)b->kind;
}

finding_list ferry_profile_findings(const struct kernel_profile *kernel) {
  /* A line must waste this share of its own steps, and of its kernel's. */
  enum { LINE_SHARE = 6, KERNEL_SHARE = 100 };
  finding_list findings = {0};
  for (size_t i = 0; i < kernel->lines.count; i++) {
    const uint64_t *of = kernel->lines.items[i].counts.of;
    const struct {
      uint64_t actual, least;
    } steps[FINDING_KINDS] = {
        [UNCOALESCED] = {of[SECTORS], of[LEAST_SECTORS]},
        [BANK_CONFLICTS] = {of[BANK_PASSES], of[LEAST_BANK_PASSES]},
        [CONTENDED_ATOMICS] = {of[ATOMIC_TURNS], of[ATOMIC_REQUESTS]},
        /* Some idle lanes are usual, so only those past half of the warp count. */
        [IDLE_LANES] = {of[WARP_INSTRUCTIONS], 2 * of[LANE_INSTRUCTIONS] / kernel->warp_size},
    };
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
      uint64_t wasted = steps[kind].actual - FERRY_MIN(steps[kind].least, steps[kind].actual);
      if (!wasted || wasted * LINE_SHARE < steps[kind].actual ||
          wasted * KERNEL_SHARE < ferry_profile_steps(&kernel->total))
        continue;
      const char *texts[FINDING_KINDS] = {say_sectors(of), say_passes(of), say_turns(of),
                                          say_lanes(kernel, of)};
      FERRY_PUSH(&findings, (struct finding){kind, &kernel->lines.items[i], wasted, texts[kind]});
    }
  }
  if (findings.count)
    qsort(findings.items, findings.count, sizeof *findings.items, compare_findings);
  return findings;
}

static const char *say_resources(const struct ferry_native_kernel *native) {
  const char *spills =
      native->spilled_registers ? ferry_phrase(", %u spilled", native->spilled_registers) : "";
  return ferry_phrase("%u registers%s, %u bytes of stack and %u of shared memory on %s",
                      native->info.registers, spills, native->info.stack_bytes,
                      native->info.shared_bytes, native->device.arch.processor);
}

struct facts ferry_profile_facts(const struct kernel_profile *kernel) {
  const uint64_t *of = kernel->total.of;
  struct facts facts = {0};
  struct fact *next = facts.items;
  *next++ = (struct fact){"launches", ferry_phrase("%s, with %s threads in all",
                                                   ferry_say_count(kernel->launches),
                                                   ferry_say_count(kernel->threads))};
  if (of[GLOBAL_REQUESTS])
    *next++ = (struct fact){
        "global memory",
        ferry_phrase("%s asked for; %s", ferry_size_text(of[GLOBAL_BYTES]).text, say_sectors(of))};
  if (of[SHARED_REQUESTS])
    *next++ = (struct fact){
        "shared memory",
        ferry_phrase("%s asked for; %s", ferry_size_text(of[SHARED_BYTES]).text, say_passes(of))};
  if (of[ATOMIC_REQUESTS])
    *next++ =
        (struct fact){"atomics", ferry_phrase("%s requests; %s",
                                              ferry_say_count(of[ATOMIC_REQUESTS]), say_turns(of))};
  *next++ = (struct fact){"warps", say_lanes(kernel, of)};
  *next++ = (struct fact){"operations", ferry_phrase("%s float, %s double, %s integer",
                                                     ferry_say_count(of[FLOAT_OPERATIONS]),
                                                     ferry_say_count(of[DOUBLE_OPERATIONS]),
                                                     ferry_say_count(of[INTEGER_OPERATIONS]))};
  const struct occupancy *occupancy = &kernel->occupancy;
  if (occupancy->native)
    *next++ = (struct fact){"resources", say_resources(occupancy->native)};
  if (occupancy->most_warps)
    *next++ = (struct fact){"occupancy", ferry_phrase("%u of %u warps, in blocks of %u threads",
                                                      occupancy->warps, occupancy->most_warps,
                                                      kernel->block_threads)};
  return facts;
}
