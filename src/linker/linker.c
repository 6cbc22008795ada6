#include "linker/link.h"

#include "linker/carry.h"
#include "linker/link_marks.h"
#include "linker/steps.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/interrupt.h"
#include "support/layout.h"
#include "support/process.h"
#include "support/thread.h"

#include <stdlib.h>
#include <string.h>

struct job_queue {
  struct ferry_link *link;
  atomic_size_t next;
};

static ferry_status print_clang_flags(const struct ferry_link_options *options) {
  struct ferry_arch arch;
  FERRY_TRY(ferry_arch_parse(NULL, FERRY_PORTABLE_ARCH, &arch));
  unsigned version = ferry_arch_ptx_version(&arch);
  for (size_t i = 0; i < options->wanted_archs.count; i++) {
    FERRY_TRY(ferry_arch_parse(NULL, options->wanted_archs.items[i], &arch));
    version = FERRY_MAX(version, ferry_arch_ptx_version(&arch));
  }
  FERRY_AUTO_FREE char *folder = ferry_layout_path("lib/ferry/bin");
  FERRY_AUTO_FREE char *feature = ferry_format("--cuda-feature=+ptx%u", version);
  FERRY_AUTO_FREE char *plugin_path = ferry_layout_path("lib/ferry/ferry-plugin.so");
  FERRY_AUTO_FREE char *plugin = ferry_format("-fplugin=%s", plugin_path);
  FERRY_AUTO_FREE char *passes_path = ferry_layout_path("lib/ferry/ferry-pass-plugin.so");
  FERRY_AUTO_FREE char *passes = ferry_format("-fpass-plugin=%s", passes_path);
  /* Each flag is unused in a compile, in a link, or for one vendor. Asking for the remarks of a
   * pass that does not exist has clang name mapped variables and source lines to the runtime. */
  ferry_process_print(stdout,
                      (char *[]){"--start-no-unused-arguments", "-B", folder, "-nogpulib",
                                 "-foffload-lto", feature, plugin, passes, "-Xarch_host",
                                 "-Rpass-missed=no-pass", "--end-no-unused-arguments", NULL});
  return NULL;
}

static void *work(void *argument) {
  struct job_queue *queue = argument;
  for (size_t i; (i = atomic_fetch_add(&queue->next, 1)) < queue->link->targets.count;) {
    struct ferry_target *target = &queue->link->targets.items[i];
    uint64_t start = ferry_clock_ns();
    target->status = ferry_job_run(queue->link, target);
    ferry_step_trace(queue->link, ferry_arch_name(&target->arch).text, start);
  }
  return NULL;
}

static void run_jobs(struct ferry_link *link) {
  struct job_queue queue = {.link = link};
  size_t workers = link->options.dry_run ? 1 : FERRY_MIN(link->options.jobs, link->targets.count);
  FERRY_LIST(pthread_t) threads = {0};
  for (size_t i = 1; i < workers; i++) {
    pthread_t thread;
    ferry_status status = ferry_thread_start("ferry-link", work, &queue, &thread);
    if (!status)
      FERRY_PUSH(&threads, thread);
    ferry_status_free(status); /* the other threads do its share */
  }
  work(&queue);
  for (size_t i = 0; i < threads.count; i++)
    pthread_join(threads.items[i], NULL);
  free(threads.items);
}

static unsigned doors_of(unsigned offload_kinds) {
  return (offload_kinds & FERRY_OFFLOAD_OPENMP ? FERRY_DOOR_OPENMP : 0) |
         (offload_kinds & (FERRY_OFFLOAD_CUDA | FERRY_OFFLOAD_HIP) ? FERRY_DOOR_CUDA : 0);
}

static ferry_status resolve_device_code(struct ferry_link *link, unsigned *out_doors) {
  uint64_t start = ferry_clock_ns();
  FERRY_TRY(ferry_host_resolve(link));
  FERRY_TRY(ferry_targets_choose(link));
  *out_doors = link->whole_program ? FERRY_DOOR_LOADER : 0;
  for (size_t i = 0; i < link->targets.count; i++) {
    FERRY_TRY(ferry_device_resolve(link, &link->targets.items[i]));
    *out_doors |= doors_of(link->targets.items[i].offload_kinds);
  }
  ferry_step_trace(link, "resolve symbols", start);
  /* Nothing could launch this code. After -r it stays in the output, for a later link. */
  if (!*out_doors && link->options.output_kind != FERRY_OUTPUT_BUNDLE)
    link->targets.count = 0;
  return NULL;
}

static ferry_status link_device_code(struct ferry_link *link, struct ferry_buffer *bundle) {
  run_jobs(link);
  for (size_t i = 0; i < link->targets.count; i++) {
    struct ferry_target *target = &link->targets.items[i];
    fputs(ferry_buffer_text(&target->messages), stderr);
    /* The other architectures would most likely repeat the same errors. */
    FERRY_TRY(target->status);
    ferry_buffer_append(bundle, target->bundle.data, target->bundle.size);
  }
  return NULL;
}

/* `request` is KIND=FILE. */
static ferry_status override_image(const char *request, struct ferry_buffer *bundle,
                                   unsigned *doors) {
  static const struct {
    const char *prefix;
    unsigned kind;
  } kinds[] = {{"openmp=", FERRY_OFFLOAD_OPENMP},
               {"cuda=", FERRY_OFFLOAD_CUDA},
               {"hip=", FERRY_OFFLOAD_HIP}};
  const char *path = NULL;
  unsigned kind = 0;
  for (size_t i = 0; i < FERRY_COUNT(kinds) && !path; i++) {
    path = ferry_after_prefix(request, kinds[i].prefix);
    kind = kinds[i].kind;
  }
  if (!path)
    return ferry_fail(FERRY_INVALID, "--override-image=%s: expected openmp=, cuda= or hip=FILE",
                      request);
  struct ferry_bytes bytes;
  struct ferry_images images = {0};
  FERRY_TRY(ferry_file_map(path, &bytes));
  ferry_status status = ferry_status_note(ferry_images_parse(bytes, &images), "%s", path);
  for (size_t i = 0; i < images.count; i++) {
    images.items[i].offload_kinds = kind;
    ferry_bundle_append(bundle, &images.items[i]);
  }
  free(images.items);
  *doors |= doors_of(kind);
  return status;
}

static ferry_status write_bundle(struct ferry_link *link, unsigned doors,
                                 struct ferry_buffer *bundle) {
  if (!link->targets.count && !doors)
    return ferry_fail(FERRY_NO_IMAGE, "no input has device code to write to %s",
                      link->options.output);
  return link_device_code(link, bundle)
             ?: ferry_step_write(link, link->options.output, ferry_buffer_bytes(bundle));
}

static ferry_status write_registration(struct ferry_link *link, unsigned doors,
                                       struct ferry_buffer *bundle, const char *path) {
  static struct ferry_buffer object;
  FERRY_TRY(link_device_code(link, bundle));
  if (doors)
    FERRY_TRY(ferry_registration_build(link, doors, ferry_buffer_bytes(bundle), &object));
  else
    ferry_bundle_to_object((struct ferry_bytes){0}, &object);
  return ferry_step_write(link, path, ferry_buffer_bytes(&object));
}

static ferry_status link_host_code(struct ferry_link *link, unsigned doors,
                                   struct ferry_buffer *bundle) {
  FERRY_AUTO_FREE char *registration = doors ? ferry_step_path(link, "registration.o") : NULL;
  struct ferry_step step = {0};
  link->doors |= doors;
  ferry_status status = ferry_host_link_start(link, registration, &step);
  if (!status && registration)
    status = write_registration(link, doors, bundle, registration);
  status = status ?: ferry_step_finish(link, &step);
  if (!status && link->options.static_libferry)
    status = ferry_carry_libraries(link, &step.command);
  ferry_step_free(&step);
  if (!status && registration && link->options.relocatable)
    status = ferry_host_link_seal(link, ferry_buffer_bytes(bundle));
  return status;
}

static ferry_status run_link(struct ferry_link *link) {
  static struct ferry_buffer bundle;
  const struct ferry_link_options *options = &link->options;
  uint64_t start = ferry_clock_ns();
  FERRY_TRY(ferry_inputs_gather(link));
  ferry_step_trace(link, "read inputs", start);

  unsigned doors = 0;
  for (size_t i = 0; i < options->override_images.count; i++)
    FERRY_TRY(override_image(options->override_images.items[i], &bundle, &doors));
  if (!doors && !link->registered)
    FERRY_TRY(resolve_device_code(link, &doors));
  if (options->output_kind == FERRY_OUTPUT_BUNDLE)
    return write_bundle(link, doors, &bundle);
  if (options->output_kind == FERRY_OUTPUT_REGISTRATION) {
    FERRY_TRY(write_registration(link, doors, &bundle, options->output));
    return ferry_link_marks_add(link, options->output);
  }
  FERRY_TRY(ferry_link_marks_settle(link));
  return link_host_code(link, doors, &bundle);
}

static ferry_status run(struct ferry_link *link, int argc, char **argv) {
  FERRY_TRY(ferry_link_options_parse(argc, argv, &link->options));
  if (link->options.print_clang_flags)
    return print_clang_flags(&link->options);
  if (!link->options.host.count && !link->options.override_images.count)
    return ferry_fail(FERRY_INVALID, "no input files; see 'ferry link --help'");
  ferry_interrupts_defer();
  FERRY_TRY(ferry_directory_temporary(&link->scratch));
  ferry_status status = run_link(link);
  ferry_directory_remove(link->scratch);
  ferry_interrupts_resume();
  return ferry_status_first(status, ferry_step_write_trace(link));
}

int ferry_link_main(int argc, char **argv) {
  static struct ferry_link link = {.lock = PTHREAD_MUTEX_INITIALIZER};
  return ferry_status_report(run(&link, argc, argv));
}
