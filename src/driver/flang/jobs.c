/* Flang's driver cannot be told to leave NVIDIA's device code as bitcode. So for an object with
 * device code, ferry asks it for its commands, changes the device's, and runs them itself. */
#include "driver/flang/jobs.h"

#include "driver/flang/mends.h"
#include "support/arguments.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/process.h"

#include <string.h>

static ferry_status start_command(const struct ferry_build *build, struct ferry_strings *command) {
  FERRY_AUTO_FREE char *flang = ferry_layout_llvm_tool("flang");
  if (!ferry_file_exists(flang))
    return ferry_fail(FERRY_UNAVAILABLE,
                      "Fortran needs flang %s, and there is no %s; install flang-%s",
                      FERRY_LLVM_MAJOR, flang, FERRY_LLVM_MAJOR);
  FERRY_STRINGS_ADD(command, flang, "-D__FERRY__=1");
  ferry_build_add_pass_plugin(command);
  ferry_strings_extend(command, &build->compile_flags);
  return NULL;
}

ferry_status ferry_flang_query(const struct ferry_build *build) {
  if (!build->compile_flags.count)
    return ferry_fail(FERRY_INVALID, "no input files; see 'ferry fortran --help'");
  struct ferry_strings command = {0};
  FERRY_TRY(start_command(build, &command));
  return ferry_build_run(build, &command);
}

/* The word after `flag`, or null. */
static char **value_of(const struct ferry_strings *job, const char *flag) {
  for (size_t i = 0; i + 1 < job->count; i++)
    if (!strcmp(job->items[i], flag))
      return &job->items[i + 1];
  return NULL;
}

/* It follows the language. */
static char **source_of(const struct ferry_strings *job) { return value_of(job, "-x") + 1; }

static void replace(char **word, const char *text) {
  free(*word);
  *word = ferry_strdup(text);
}

/* What flang's jobs hand to each other. */
struct files {
  char *host, *package;
  struct ferry_strings images; /* options for the packager */
  bool needs_device_mend;
};

static ferry_status add_image(struct ferry_build *build, struct ferry_strings *job,
                              struct files *files) {
  const struct ferry_arch *arch = NULL;
  for (size_t i = 0; i < build->archs.count; i++)
    if (!strcmp(build->archs.items[i].processor, *value_of(job, "-target-cpu")))
      arch = &build->archs.items[i];
  if (!arch)
    return ferry_fail(FERRY_UNSUPPORTED, "flang compiles for %s, which is not among the targets",
                      *value_of(job, "-target-cpu"));
  FERRY_AUTO_FREE char *image = NULL;
  FERRY_TRY(ferry_build_scratch(build, "device.bc", &image));
  replace(value_of(job, "-o"), image);
  replace(value_of(job, "-fopenmp-host-ir-file-path"), files->host);
  ferry_strings_addf(&files->images, "--image=file=%s,triple=%s,arch=%s,kind=openmp", image,
                     ferry_vendor_triple(arch->vendor), ferry_arch_name(arch).text);
  /* The host's pass has given the warnings. Lines put faults and link errors in their place. */
  ferry_strings_add(job, "-w");
  if (!build->debug)
    ferry_strings_add(job, "-debug-info-kind=line-tables-only");
  if (arch->vendor != FERRY_NVIDIA)
    return NULL;
  for (size_t i = 0; i < job->count; i++)
    if (!strcmp(job->items[i], "-S"))
      replace(&job->items[i], "-emit-llvm-bc");
  /* For NVIDIA, that step gives up at any complex argument. The link adapts such calls. */
  FERRY_STRINGS_ADD(job, "-mllvm", "-disable-target-rewrite");
  return NULL;
}

static ferry_status write_hlfir(struct ferry_build *build, const struct ferry_strings *job,
                                const char *path, struct ferry_buffer *out_messages) {
  struct ferry_strings command = {0};
  for (size_t i = 0; i < job->count; i++)
    ferry_strings_add(&command,
                      strcmp(job->items[i], "-emit-llvm-bc") ? job->items[i] : "-emit-hlfir");
  replace(value_of(&command, "-o"), path);
  FERRY_STRINGS_ADD(&command, "-mmlir", "-mlir-print-debuginfo", "-mmlir",
                    "-mlir-print-op-generic");
  if (build->verbose || build->dry_run)
    ferry_process_print(stderr, command.items);
  struct ferry_process process = {.argv = command.items, .errors = out_messages};
  ferry_status status = build->dry_run ? NULL : ferry_process_run(&process);
  /* After some errors, as for a section with a stride, flang writes wrong code and exits with 0. */
  if (!status && strstr(ferry_buffer_text(out_messages), "error: loc("))
    status =
        ferry_fail(FERRY_COMPILE, "flang cannot compile %s, as it says above", *source_of(job));
  ferry_strings_free(&command);
  return status;
}

/* If its maps need a mend, `job` gets the mended HLFIR in place of the source. */
static ferry_status mend(struct ferry_build *build, struct ferry_strings *job,
                         struct files *files) {
  FERRY_AUTO_FREE char *path = NULL;
  /* Debug information names the unit after this file. */
  FERRY_TRY(ferry_build_scratch(build, ferry_path_name(*source_of(job)), &path));
  struct ferry_buffer messages = {0}, text = {0}, mended = {0};
  ferry_status status = write_hlfir(build, job, path, &messages);
  if (!status && !build->dry_run)
    status = ferry_file_read(path, &text);
  if (!status && ferry_strings_has(job, "-fopenmp-is-target-device"))
    ferry_flang_mend_device(ferry_buffer_text(&text), &mended);
  else if (!status)
    status = ferry_flang_mend_host(ferry_buffer_text(&text), &mended, &files->needs_device_mend);
  bool is_mended = !status && mended.size;
  /* Otherwise the job reads the source again, and shows them itself. */
  if (status || is_mended)
    fputs(ferry_buffer_text(&messages), stderr);
  if (is_mended) {
    replace(value_of(job, "-x"), "mlir");
    replace(source_of(job), path);
    status = ferry_file_write(path, mended.data, mended.size, 0600);
  }
  ferry_buffer_free(&messages);
  ferry_buffer_free(&text);
  ferry_buffer_free(&mended);
  return status;
}

/* Frees the job. The first one is the host's front end, and the last makes the object. */
static ferry_status run_job(struct ferry_build *build, struct ferry_strings *job,
                            struct files *files) {
  ferry_status status = NULL;
  bool is_left_to_run = true;
  if (ferry_strings_has(job, "-fopenmp-is-target-device")) {
    status = add_image(build, job, files);
    if (!status && files->needs_device_mend)
      status = mend(build, job, files);
  } else if (ferry_strings_has(job, "-emit-obj")) {
    for (size_t i = 0; i < job->count; i++) {
      FERRY_AUTO_FREE char *embedding = ferry_format("-fembed-offload-object=%s", files->package);
      if (ferry_after_prefix(job->items[i], "-fembed-offload-object="))
        replace(&job->items[i], embedding);
    }
    replace(&job->items[job->count - 1], files->host);
  } else if (ferry_strings_has(job, "-fc1")) {
    replace(value_of(job, "-o"), files->host);
    status = mend(build, job, files);
  } else if (ferry_has_suffix(job->items[0], "llvm-offload-binary")) {
    FERRY_AUTO_FREE char *packager = ferry_strdup(job->items[0]);
    ferry_strings_free(job);
    FERRY_STRINGS_ADD(job, packager, "-o", files->package);
    ferry_strings_extend(job, &files->images);
  } else {
    is_left_to_run = false; /* ptxas */
  }
  if (!status && is_left_to_run)
    return ferry_build_run(build, job);
  ferry_strings_free(job);
  return status;
}

/* Each job is a line of quoted words that starts with a blank. */
static ferry_status run_jobs(struct ferry_build *build, const char *listing) {
  struct files files = {0};
  struct ferry_strings lines = {0};
  ferry_strings_split(&lines, listing, "\n");
  ferry_status status = ferry_build_scratch(build, "host.bc", &files.host);
  if (!status)
    status = ferry_build_scratch(build, "images", &files.package);
  for (size_t i = 0; i < lines.count && !status; i++) {
    struct ferry_strings job = {0};
    if (!ferry_after_prefix(lines.items[i], " \""))
      continue;
    ferry_arguments_split(lines.items[i], &job);
    status = run_job(build, &job, &files);
  }
  free(files.host);
  free(files.package);
  ferry_strings_free(&files.images);
  ferry_strings_free(&lines);
  return status;
}

static ferry_status compile_with_device_code(struct ferry_build *build,
                                             struct ferry_strings *command) {
  ferry_strings_add(command, "-###");
  struct ferry_buffer listing = {0};
  struct ferry_process process = {.argv = command->items, .errors = &listing};
  ferry_status status = ferry_process_run(&process);
  if (status)
    status = ferry_status_note(status, "%s", ferry_buffer_text(&listing));
  else
    status = run_jobs(build, ferry_buffer_text(&listing));
  ferry_buffer_free(&listing);
  ferry_strings_free(command);
  return status;
}

ferry_status ferry_flang_compile(struct ferry_build *build, const char *source,
                                 const char *output) {
  static const char *const stages[] = {[FERRY_STAGE_PREPROCESS] = "-E",
                                       [FERRY_STAGE_SYNTAX] = "-fsyntax-only",
                                       [FERRY_STAGE_ASSEMBLY] = "-S",
                                       [FERRY_STAGE_OBJECT] = "-c"};
  bool has_device_code = build->openmp && build->stage == FERRY_STAGE_OBJECT && !build->emit_llvm;
  if (has_device_code)
    FERRY_TRY(ferry_build_choose_archs(build));
  struct ferry_strings command = {0};
  FERRY_TRY(start_command(build, &command));
  FERRY_STRINGS_ADD(&command, stages[build->stage], source);
  if (output)
    FERRY_STRINGS_ADD(&command, "-o", output);
  if (!has_device_code)
    return ferry_build_run(build, &command);
  ferry_strings_add(&command, "-nogpulib");
  for (size_t i = 0; i < build->archs.count; i++)
    ferry_strings_addf(&command, "--offload-arch=%s", ferry_arch_name(&build->archs.items[i]).text);
  return compile_with_device_code(build, &command);
}
