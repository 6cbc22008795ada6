/* One architecture's images: from the cache, or from ferry-compiler and then the vendor's tools. */
#include "linker/link.h"

#include "linker/nvidia_tools.h"
#include "linker/steps.h"
#include "support/cache.h"
#include "support/file.h"
#include "support/layout.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define CACHE_SUFFIX "link"

struct job {
  struct ferry_link *link;
  struct ferry_target *target;
  const struct ferry_device_options *options;
  struct ferry_arch_name arch;
  struct ferry_toolkit toolkit;
  struct ferry_request request;
  char level[2];
  struct ferry_strings objects; /* paths of inputs that are machine code already */
  char *bitcode, *code;         /* paths of what ferry-compiler writes */
  struct ferry_step amd_link;
};

static char *path_for(const struct job *job, const char *suffix) {
  return ferry_step_path(job->link, "%s.%s", job->arch.text, suffix);
}

static ferry_status run(struct job *job, struct ferry_strings *command) {
  ferry_status status =
      ferry_step_run(job->link, command, &job->target->messages, &job->target->messages);
  ferry_strings_free(command);
  return status;
}

static ferry_status add_image(struct job *job, enum ferry_image_kind kind, const char *path) {
  const struct ferry_link_options *options = &job->link->options;
  if (options->dry_run)
    return NULL;
  struct ferry_image image = {
      .kind = kind, .arch = job->target->arch, .offload_kinds = job->target->offload_kinds};
  FERRY_TRY(ferry_file_map(path, &image.bytes));
  struct ferry_buffer packed = {0};
  ferry_status status = options->compress
                            ? ferry_image_compress(&image, (int)options->compression_level, &packed)
                            : NULL;
  if (!status)
    ferry_bundle_append(&job->target->bundle, &image);
  ferry_buffer_free(&packed);
  return status;
}

/* Fills in what names no file and no input. */
static void choose_settings(struct job *job) {
  const struct ferry_link *link = job->link;
  bool closed = !link->options.open_world && !link->options.relocatable;
  for (size_t i = 0; i < job->target->pieces.count; i++)
    closed &= job->target->pieces.items[i]->image.kind == FERRY_IMAGE_BITCODE;
  job->level[0] = job->options->level;
  job->request = (struct ferry_request){.kind = FERRY_REQUEST_LINK,
                                        .arch = job->arch.text,
                                        .link = {.level = job->level,
                                                 .ptx_version = job->options->ptx_version,
                                                 .debug = job->options->debug,
                                                 .remarks = job->options->remarks,
                                                 .whole_program = link->whole_program,
                                                 .closed_world = closed,
                                                 .llvm_options = job->options->llvm}};
  ferry_strings_extend(&job->request.link.native_needs, &job->options->undefined);
}

static void hash_strings(struct ferry_hash *key, const struct ferry_strings *list) {
  ferry_hash_add(key, &list->count, sizeof list->count);
  for (size_t i = 0; i < list->count; i++)
    ferry_hash_add_text(key, list->items[i]);
}

/* Host code and the inputs' names are no part of it. */
static struct ferry_hash cache_key(const struct job *job) {
  static const char *const libraries[] = {"libc", "libm", "openmp"};
  struct ferry_hash key = {0};
  ferry_layout_hash_compiler(&key);
  ferry_layout_hash_file(&key, "/proc/self/exe");
  for (size_t i = 0; i < FERRY_COUNT(libraries); i++) {
    FERRY_AUTO_FREE char *relative = ferry_format(
        "lib/ferry/%s/%s.bc", ferry_vendor_target(job->target->arch.vendor), libraries[i]);
    FERRY_AUTO_FREE char *path = ferry_layout_path(relative);
    ferry_layout_hash_file(&key, path);
  }
  ferry_layout_hash_file(&key, job->toolkit.ptxas ?: "");
  struct ferry_strings settings = {0};
  ferry_request_write(&job->request, &settings);
  hash_strings(&key, &settings);
  ferry_strings_free(&settings);
  hash_strings(&key, &job->options->ptxas);
  hash_strings(&key, &job->options->linker);
  uint64_t packing[] = {job->link->options.compress, job->link->options.compression_level,
                        job->link->options.virtual_only};
  ferry_hash_add(&key, packing, sizeof packing);
  for (size_t i = 0; i < job->target->pieces.count; i++) {
    const struct ferry_image *image = &job->target->pieces.items[i]->image;
    ferry_hash_add(&key, &image->offload_kinds, sizeof image->offload_kinds);
    ferry_hash_add(&key, image->bytes.data, image->bytes.size);
  }
  return key;
}

/* Machine code joins after ferry-compiler, which must know what it needs and supplies. */
static ferry_status add_object(struct job *job, const struct ferry_piece *piece) {
  if (piece->image.kind == FERRY_IMAGE_PTX)
    return ferry_fail(FERRY_UNSUPPORTED,
                      "%s holds PTX, which cannot be linked; compile it with "
                      "-foffload-lto",
                      piece->input->name);
  if (piece->image.kind == FERRY_IMAGE_CUBIN && !job->toolkit.nvlink)
    return ferry_fail(FERRY_UNAVAILABLE,
                      "%s holds only a cubin, which needs nvlink; give "
                      "--cuda-path, or compile it with -foffload-lto",
                      piece->input->name);
  for (size_t i = 0; i < piece->symbols.count; i++) {
    const struct ferry_symbol *symbol = &piece->symbols.items[i];
    struct ferry_link_request *request = &job->request.link;
    struct ferry_strings *list = symbol->binding == FERRY_BIND_UNDEFINED
                                     ? &request->native_needs
                                     : &request->native_definitions;
    if (symbol->binding != FERRY_BIND_OPTIONAL)
      ferry_strings_addf(list, "%.*s", (int)symbol->name.size, symbol->name.data);
  }
  FERRY_AUTO_FREE char *path =
      ferry_step_path(job->link, "%s.%zu.%s", job->arch.text, job->objects.count,
                      piece->image.kind == FERRY_IMAGE_CUBIN ? "cubin" : "o");
  ferry_strings_add(&job->objects, path);
  return ferry_step_write(job->link, path, piece->image.bytes);
}

/* LLVM's C interface passes over an option that it does not know. lld has the same ones, and tells.
 */
static ferry_status check_llvm_options(struct job *job) {
  if (!job->options->llvm.count)
    return NULL;
  FERRY_AUTO_FREE char *linker = ferry_layout_llvm_tool("ld.lld");
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, linker, "-v");
  for (size_t i = 0; i < job->options->llvm.count; i++)
    FERRY_STRINGS_ADD(&command, "-mllvm", job->options->llvm.items[i]);
  struct ferry_buffer version = {0};
  ferry_status status = ferry_step_run(job->link, &command, &version, &job->target->messages);
  ferry_buffer_free(&version);
  ferry_strings_free(&command);
  return ferry_status_note(status, "LLVM refuses an option from -mllvm, --offload-opt or -Rpass");
}

static void start_amd_link(struct job *job) {
  FERRY_AUTO_FREE char *linker = ferry_layout_llvm_tool("ld.lld");
  FERRY_AUTO_FREE char *hsaco = path_for(job, "hsaco");
  struct ferry_step *step = &job->amd_link;
  FERRY_STRINGS_ADD(&step->command, linker, "-shared", "--no-undefined", "--threads=1", "-o", hsaco,
                    job->code);
  ferry_strings_extend(&step->command, &job->objects);
  ferry_strings_extend(&step->command, &job->options->linker);
  step->process.output = step->process.errors = &job->target->messages;
  ferry_step_start_early(job->link, step);
}

static ferry_status write_inputs(struct job *job, const char *path) {
  struct ferry_buffer bundle = {0};
  ferry_status status = NULL;
  for (size_t i = 0; i < job->target->pieces.count && !status; i++) {
    const struct ferry_piece *piece = job->target->pieces.items[i];
    if (piece->image.kind == FERRY_IMAGE_BITCODE) {
      ferry_strings_add(&job->request.link.input_names, piece->input->name);
      ferry_bundle_append(&bundle, &piece->image);
    } else {
      status = add_object(job, piece);
    }
  }
  if (!status)
    status = ferry_step_write(job->link, path, ferry_buffer_bytes(&bundle));
  ferry_buffer_free(&bundle);
  return status;
}

static ferry_status ask_compiler(struct job *job, const struct ferry_request *request,
                                 struct ferry_reply *out_reply) {
  struct ferry_buffer output = {0};
  struct ferry_step step = {.process = {.output = &output,
                                        .errors = &job->target->messages,
                                        .releases = &job->amd_link.child}};
  ferry_request_write(request, &step.command);
  ferry_status status = ferry_step_finish(job->link, &step);
  if (!job->link->options.dry_run)
    status = ferry_reply_read(status, &output, out_reply);
  ferry_step_free(&step);
  ferry_buffer_free(&output);
  return status;
}

static ferry_status link_bitcode(struct job *job, const struct ferry_request *request) {
  struct ferry_reply reply = {0};
  ferry_status status = ask_compiler(job, request, &reply);
  if (status) {
    ferry_buffer_printf(&job->target->messages, "ferry: error: %s\n", ferry_status_message(status));
    ferry_status_free(status);
    status = ferry_fail(FERRY_COMPILE, "cannot link the device code for %s", job->arch.text);
  } else if (reply.outcome == FERRY_OUTCOME_UNDEFINED) {
    status = ferry_undefined_explain(job->link, job->target, &reply);
  }
  ferry_reply_free(&reply);
  return status;
}

/* The level for machine code. An H200 has given wrong results for unoptimised OpenMP code, for a
 * cause that is not known; see docs/hardware.md. */
static char code_level(const struct job *job) {
  bool is_nvidia_openmp =
      job->target->arch.vendor == FERRY_NVIDIA && job->target->offload_kinds & FERRY_OFFLOAD_OPENMP;
  return is_nvidia_openmp && job->options->level == '0' ? '2' : job->options->level;
}

/* The bitcode keeps the level that was asked for, which the checker and the debugger need. */
static ferry_status link_at_two_levels(struct job *job, struct ferry_request request) {
  request.link.code = NULL;
  FERRY_TRY(link_bitcode(job, &request));
  size_t said = job->target->messages.size;
  FERRY_AUTO_FREE char *optimised = path_for(job, "optimised.bc");
  char level[] = {code_level(job), 0};
  request.output = optimised;
  request.link.code = job->code;
  request.link.level = level;
  FERRY_TRY(link_bitcode(job, &request));
  /* The first link has given the same warnings. */
  ferry_buffer_truncate(&job->target->messages, said);
  return NULL;
}

static ferry_status compile(struct job *job) {
  FERRY_AUTO_FREE char *inputs = path_for(job, "inputs");
  FERRY_TRY(write_inputs(job, inputs));
  bool is_amd = job->target->arch.vendor == FERRY_AMD;
  /* The virtual GPU cannot run a program that has machine code among its inputs. */
  if (!job->link->options.virtual_only || job->objects.count)
    job->code = path_for(job, is_amd ? "o" : "ptx");
  if (job->code && is_amd)
    start_amd_link(job);
  struct ferry_request request = job->request;
  request.input = inputs;
  request.output = job->bitcode;
  request.link.code = job->code;
  if (job->code && code_level(job) != job->options->level)
    return link_at_two_levels(job, request);
  return link_bitcode(job, &request);
}

static ferry_status finish_amd(struct job *job) {
  FERRY_AUTO_FREE char *hsaco = path_for(job, "hsaco");
  FERRY_TRY(ferry_step_finish(job->link, &job->amd_link));
  return add_image(job, FERRY_IMAGE_HSACO, hsaco);
}

static ferry_status assemble(struct job *job, const char *cubin) {
  struct ferry_strings command = {0};
  char level = code_level(job);
  FERRY_STRINGS_ADD(&command, job->toolkit.ptxas, "-m64", "--gpu-name", job->arch.text);
  ferry_strings_addf(&command, "-O%c", level == '0' || level == '1' ? level : '3');
  FERRY_STRINGS_ADD(&command, "-o", cubin, job->code);
  if (job->options->debug)
    ferry_strings_add(&command, level == '0' ? "--device-debug" : "--generate-line-info");
  if (job->objects.count)
    ferry_strings_add(&command, "--compile-only");
  ferry_strings_extend(&command, &job->options->ptxas);
  return ferry_status_note(run(job, &command),
                           "cannot assemble the PTX for %s, which -Wl,--save-temps keeps",
                           job->arch.text);
}

static ferry_status link_cubins(struct job *job) {
  FERRY_AUTO_FREE char *part = path_for(job, "lto.cubin"), *cubin = path_for(job, "cubin");
  FERRY_TRY(assemble(job, part));
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, job->toolkit.nvlink, "--arch", job->arch.text, "-o", cubin, part);
  ferry_strings_extend(&command, &job->objects);
  ferry_strings_extend(&command, &job->options->linker);
  FERRY_TRY(run(job, &command));
  return add_image(job, FERRY_IMAGE_CUBIN, cubin);
}

static ferry_status finish_nvidia(struct job *job) {
  if (job->objects.count)
    return link_cubins(job);
  struct ferry_buffer *messages = &job->target->messages;
  for (size_t i = 0; i < job->options->linker.count; i++)
    ferry_buffer_printf(messages,
                        "ferry: warning: '%s' is unused: bitcode for %s needs no nvlink\n",
                        job->options->linker.items[i], job->arch.text);
  if (job->toolkit.ptxas && strcmp(job->arch.text, FERRY_PORTABLE_ARCH) != 0) {
    FERRY_AUTO_FREE char *cubin = path_for(job, "cubin");
    size_t before = messages->size;
    ferry_status status = assemble(job, cubin);
    const char *said = ferry_buffer_text(messages) + before;
    bool mismatch = strstr(said, "option 'gpu-name'") || strstr(said, "Unsupported .version");
    if (status && mismatch && !job->toolkit.is_chosen) {
      ferry_status_free(status);
      ferry_buffer_truncate(messages, before);
      ferry_buffer_printf(messages,
                          "ferry: warning: %s cannot build for %s, so the driver will "
                          "compile the PTX when the program starts\n",
                          job->toolkit.ptxas, job->arch.text);
    } else {
      FERRY_TRY(status ?: add_image(job, FERRY_IMAGE_CUBIN, cubin));
    }
  }
  return add_image(job, FERRY_IMAGE_PTX, job->code);
}

/* -Rpass=ferry asks how the virtual GPU will run each kernel. */
static void remark_on_lowering(struct job *job) {
  bool wanted = false;
  for (size_t i = 0; i < job->options->llvm.count; i++) {
    const char *pattern = strchr(job->options->llvm.items[i], '=');
    regex_t regex;
    if (!ferry_after_prefix(job->options->llvm.items[i], "-pass-remarks") || !pattern ||
        regcomp(&regex, pattern + 1, REG_EXTENDED | REG_NOSUB) != 0)
      continue;
    wanted |= regexec(&regex, "ferry", 0, NULL, 0) == 0;
    regfree(&regex);
  }
  if (!wanted)
    return;
  struct ferry_request request = {.kind = FERRY_REQUEST_LOWER,
                                  .arch = job->arch.text,
                                  .input = job->bitcode,
                                  .output = "/dev/null",
                                  .lower.remarks_only = true};
  struct ferry_reply reply = {0};
  /* Code that only hardware can run still links. */
  ferry_status status = ask_compiler(job, &request, &reply);
  if (status)
    ferry_buffer_printf(&job->target->messages, "ferry: warning: %s\n",
                        ferry_status_message(status));
  ferry_status_free(status);
  ferry_reply_free(&reply);
}

static ferry_status build(struct job *job) {
  bool is_amd = job->target->arch.vendor == FERRY_AMD;
  job->bitcode = path_for(job, "bc");
  FERRY_TRY(check_llvm_options(job));
  FERRY_TRY(compile(job));
  if (job->code)
    FERRY_TRY(is_amd ? finish_amd(job) : finish_nvidia(job));
  /* With machine code among the inputs, the bitcode is only a part of the program. */
  if (job->objects.count)
    return NULL;
  remark_on_lowering(job);
  return add_image(job, FERRY_IMAGE_BITCODE, job->bitcode);
}

static ferry_status find_or_build(struct job *job) {
  const struct ferry_link_options *options = &job->link->options;
  struct ferry_target *target = job->target;
  if (target->arch.vendor == FERRY_NVIDIA)
    FERRY_TRY(ferry_toolkit_find(job->options, &job->toolkit));
  choose_settings(job);
  if (options->dry_run || options->save_temps || job->options->remarks)
    return build(job);

  struct ferry_hash key = cache_key(job);
  if (ferry_cache_read(key, CACHE_SUFFIX, &target->bundle)) {
    if (options->verbose)
      ferry_buffer_printf(&target->messages, "ferry: the device code for %s is cached\n",
                          job->arch.text);
    return NULL;
  }
  FERRY_TRY(build(job));
  /* A link that had something to say must say it again. */
  if (!target->messages.size)
    free(ferry_cache_store(key, CACHE_SUFFIX, ferry_buffer_bytes(&target->bundle)));
  return NULL;
}

ferry_status ferry_job_run(struct ferry_link *link, struct ferry_target *target) {
  struct job job = {.link = link,
                    .target = target,
                    .options = &link->options.vendors[target->arch.vendor],
                    .arch = ferry_arch_name(&target->arch)};
  ferry_status status = find_or_build(&job);
  ferry_step_free(&job.amd_link);
  ferry_strings_free(&job.request.link.input_names);
  ferry_strings_free(&job.request.link.native_needs);
  ferry_strings_free(&job.request.link.native_definitions);
  ferry_strings_free(&job.objects);
  free(job.toolkit.ptxas);
  free(job.toolkit.nvlink);
  free(job.bitcode);
  free(job.code);
  return status;
}
