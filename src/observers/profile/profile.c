/* The profile as an observer: it keeps the counts of all kernels, and reports them at the end. */
#include "observers/profile/profile.h"

#include "observers/output.h"
#include "observers/profile/report.h"
#include "observers/source.h"
#include "support/file.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NVIDIA_SECTOR_BYTES = 32, AMD_SECTOR_BYTES = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FERRY_LIST(struct ferry_event_site) sites; /* lasting copies, by number */
static struct ferry_table kernels_by_symbol, native_kernels;
static kernel_list kernels;
static char *report_path;
static pid_t profiled_process;

/* The caller holds the lock. */
static struct kernel_profile *find_kernel(const char *symbol) {
  struct kernel_profile *kernel = ferry_table_get(&kernels_by_symbol, symbol, strlen(symbol));
  if (!kernel) {
    kernel = ferry_alloc(1, sizeof *kernel);
    kernel->symbol = ferry_keep_text(symbol);
    ferry_table_put(&kernels_by_symbol, symbol, strlen(symbol), kernel);
    FERRY_PUSH(&kernels, kernel);
  }
  return kernel;
}

struct kernel_profile *ferry_profile_of(const struct ferry_profiled_kernel *kernel) {
  pthread_mutex_lock(&lock);
  struct kernel_profile *profile = find_kernel(kernel->symbol);
  if (!profile->warp_size) {
    profile->warp_size = kernel->warp_size;
    profile->is_amd = kernel->is_amd;
    profile->sector_size = kernel->is_amd ? AMD_SECTOR_BYTES : NVIDIA_SECTOR_BYTES;
  }
  pthread_mutex_unlock(&lock);
  return profile;
}

void ferry_profile_add(struct kernel_profile *profile, const uint32_t *numbers, size_t count,
                       const struct counts *by_number) {
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < count; i++) {
    struct counts *counts = ferry_table_get(&profile->by_site, &numbers[i], sizeof *numbers);
    if (!counts)
      ferry_table_put(&profile->by_site, &numbers[i], sizeof *numbers,
                      counts = ferry_alloc(1, sizeof *counts));
    ferry_counts_add(counts, &by_number[numbers[i]]);
  }
  pthread_mutex_unlock(&lock);
}

static struct ferry_event_site keep_site(const struct ferry_event_site *site) {
  struct ferry_event_site copy = {
      .frame = ferry_keep_frame(site->frame), .kind = site->kind, .size = site->size};
  if (!site->lines)
    return copy;
  struct ferry_line_work *lines = ferry_alloc(site->size, sizeof *lines);
  for (size_t i = 0; i < site->size; i++) {
    lines[i] = site->lines[i];
    lines[i].frame = ferry_keep_frame(lines[i].frame);
  }
  copy.lines = lines;
  return copy;
}

static void add_code(const void *description, struct ferry_services *services) {
  const struct ferry_profiled_code *code = description;
  pthread_mutex_lock(&lock);
  ferry_profile_fill_hooks(code->hooks, services);
  for (size_t i = 0; i < code->site_count; i++) {
    code->sites[i]->number = sites.count;
    FERRY_PUSH(&sites, keep_site(code->sites[i]));
  }
  pthread_mutex_unlock(&lock);
}

static void add_native_kernel(const char *symbol, const struct ferry_native_kernel *kernel) {
  pthread_mutex_lock(&lock);
  if (!ferry_table_get(&native_kernels, symbol, strlen(symbol)))
    ferry_table_put(&native_kernels, symbol, strlen(symbol),
                    memcpy(ferry_alloc(1, sizeof *kernel), kernel, sizeof *kernel));
  pthread_mutex_unlock(&lock);
}

static ferry_status launch(const struct ferry_observed_launch *observed) {
  const struct ferry_launch *request = observed->request;
  uint32_t block_threads = request->block[0] * request->block[1] * request->block[2];
  uint64_t threads =
      (uint64_t)block_threads * request->grid[0] * request->grid[1] * request->grid[2];
  pthread_mutex_lock(&lock);
  struct kernel_profile *kernel = find_kernel(observed->kernel);
  kernel->arguments_size = request->arguments_size;
  kernel->launches++;
  kernel->threads += threads;
  if (threads > kernel->most_threads) {
    kernel->most_threads = threads;
    kernel->block_threads = block_threads;
    kernel->dynamic_shared_bytes = request->shared_bytes;
  }
  pthread_mutex_unlock(&lock);
  return observed->run(observed, FERRY_ON_ALL_CORES);
}

/* --- From sites to lines. */

/* What a header's function does counts for the line that it was inlined at. */
static void add_to_line(struct kernel_profile *kernel, const struct ferry_source_frame *frame,
                        const struct counts *counts) {
  while (frame->inlined_at && ferry_is_system_header(frame->file))
    frame = frame->inlined_at;
  FERRY_PUSH(&kernel->lines, (struct line_profile){frame->file, frame->line, *counts});
  ferry_counts_add(&kernel->total, counts);
}

static void add_stretch(struct kernel_profile *kernel, const struct ferry_event_site *site,
                        const struct counts *passes) {
  uint64_t warps = passes->of[WARP_INSTRUCTIONS], lanes = passes->of[LANE_INSTRUCTIONS];
  for (size_t i = 0; i < site->size; i++) {
    const struct ferry_line_work *work = &site->lines[i];
    add_to_line(kernel, work->frame,
                &(struct counts){{[WARP_INSTRUCTIONS] = warps * work->instructions,
                                  [LANE_INSTRUCTIONS] = lanes * work->instructions,
                                  [INTEGER_OPERATIONS] = lanes * work->integer_operations,
                                  [FLOAT_OPERATIONS] = lanes * work->float_operations,
                                  [DOUBLE_OPERATIONS] = lanes * work->double_operations}});
  }
}

static int compare_lines(const void *left, const void *right) {
  const struct line_profile *a = left, *b = right;
  return strcmp(a->file ?: "", b->file ?: "") ?: (a->line > b->line) - (a->line < b->line);
}

static void find_lines(struct kernel_profile *kernel) {
  for (size_t i = 0; i < kernel->by_site.capacity; i++) {
    const struct ferry_table_slot *slot = &kernel->by_site.slots[i];
    if (!slot->key)
      continue;
    uint32_t number;
    memcpy(&number, slot->key, sizeof number);
    const struct ferry_event_site *site = &sites.items[number];
    if (site->kind == FERRY_EVENT_STRETCH || site->kind == FERRY_EVENT_ROUNDS)
      add_stretch(kernel, site, slot->value);
    else
      add_to_line(kernel, site->frame, slot->value);
  }
  if (!kernel->lines.count)
    return;
  qsort(kernel->lines.items, kernel->lines.count, sizeof *kernel->lines.items, compare_lines);
  struct line_profile *last = kernel->lines.items;
  for (size_t i = 1; i < kernel->lines.count; i++)
    if (compare_lines(last, &kernel->lines.items[i]) == 0)
      ferry_counts_add(&last->counts, &kernel->lines.items[i].counts);
    else
      *++last = kernel->lines.items[i];
  kernel->lines.count = last + 1 - kernel->lines.items;
}

/* The busiest comes first. */
static int compare_kernels(const void *left, const void *right) {
  const struct kernel_profile *a = *(struct kernel_profile *const *)left,
                              *b = *(struct kernel_profile *const *)right;
  uint64_t first = ferry_profile_steps(&a->total), second = ferry_profile_steps(&b->total);
  return (first < second) - (first > second) ?: strcmp(a->symbol, b->symbol);
}

/* Leaves out the kernels that ferry launches for itself, such as those for constructors. */
static kernel_list finish_kernels(void) {
  static const char *const own[] = {"_begin",         "_end",          "__ferry_",
                                    "amdgcn.device.", "nvptx$device$", NULL};
  kernel_list finished = {0};
  for (size_t i = 0; i < kernels.count; i++) {
    struct kernel_profile *kernel = kernels.items[i];
    if (!kernel->warp_size || ferry_has_any_prefix(kernel->symbol, own))
      continue;
    kernel->name =
        strcmp(kernel->symbol, "_start") == 0 ? "main" : ferry_plain_name(kernel->symbol);
    find_lines(kernel);
    kernel->occupancy = ferry_profile_occupancy(
        kernel, ferry_table_get(&native_kernels, kernel->symbol, strlen(kernel->symbol)));
    FERRY_PUSH(&finished, kernel);
  }
  if (finished.count)
    qsort((void *)finished.items, finished.count, sizeof *finished.items, compare_kernels);
  return finished;
}

__attribute__((destructor(101))) static void conclude(void) {
  if (profiled_process != getpid())
    return;
  ferry_profile_end_blocks();
  pthread_mutex_lock(&lock);
  kernel_list finished = finish_kernels();
  struct ferry_buffer summary = {0}, report = {0};
  ferry_profile_write_summary(&finished, &summary);
  fflush(stdout);
  fputs(ferry_buffer_text(&summary), stderr);
  if (report_path) {
    const char *extension = ferry_path_extension(report_path);
    if (strcasecmp(extension, ".html") == 0 || strcasecmp(extension, ".htm") == 0)
      ferry_profile_write_page(&finished, &report);
    else
      ferry_profile_write_json(&finished, &report);
    ferry_output_write(report_path, &report);
  }
  pthread_mutex_unlock(&lock);
  ferry_buffer_free(&summary);
  ferry_buffer_free(&report);
  free((void *)finished.items);
}

static ferry_status start(void) {
  ferry_short_path("");
  report_path = ferry_output_path("FERRY_PROFILE_REPORT");
  profiled_process = getpid();
  at_quick_exit(conclude); /* for device code that calls exit */
  return NULL;
}

const struct ferry_observer ferry_profile_observer = {.name = "profile",
                                                      .capabilities = FERRY_CAP_PROFILED,
                                                      .start = start,
                                                      .add_code = add_code,
                                                      .add_native_kernel = add_native_kernel,
                                                      .launch = launch};
