/* `ferry-compiler link` turns one architecture's bitcode into its final bitcode, and into PTX or an
 * AMD object. src/linker/job.c writes its command line. */
#include "compiler/lto/link.h"

#include "compiler/commands.h"
#include "compiler/jobs/tables.h"
#include "support/arguments.h"
#include "support/file.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct paths {
  const char *inputs, *bitcode, *code;
};

static ferry_status checkpoint(struct ferry_device_link *link) {
  if (!link->errors.size)
    return NULL;
  return ferry_fail(FERRY_COMPILE, "%.*s", (int)link->errors.size - 1, link->errors.data);
}

static ferry_status emit(struct ferry_device_link *link, bool with_lines,
                         struct ferry_buffer *out) {
  if (!with_lines)
    LLVMStripModuleDebugInfo(link->module);
  struct ferry_pipeline pipeline = ferry_link_pipeline(link);
  FERRY_TRY(ferry_passes_run(&pipeline, ferry_emit_passes));
  FERRY_TRY(ferry_module_emit(link->module, link->machine,
                              link->arch.vendor == FERRY_AMD ? LLVMObjectFile : LLVMAssemblyFile,
                              out));
  return checkpoint(link);
}

/* With this mark, ptxas and the driver refuse to optimise. The lines are still there without it. */
static void unmark_debug_target(struct ferry_buffer *ptx) {
  static const char mark[] = ", debug";
  char *line = strstr(ptx->data ?: "", "\n.target ");
  char *found = line ? memmem(line, strcspn(line + 1, "\n") + 1, mark, strlen(mark)) : NULL;
  if (found)
    memset(found, ' ', strlen(mark));
}

static ferry_status write_outputs(struct ferry_device_link *link, const struct paths *paths) {
  struct ferry_buffer bitcode = {0}, code = {0};
  ferry_module_write(link->module, &bitcode);
  ferry_status status = ferry_file_write(paths->bitcode, bitcode.data, bitcode.size, 0666);
  if (!status)
    status = emit(link, link->debug, &code);
  if (status && link->errors.size && !link->debug) {
    /* Fail again with the line tables in place, so that the message has a source line. */
    ferry_buffer_free(&link->errors);
    ferry_status located = ferry_module_parse(link->context, ferry_buffer_bytes(&bitcode),
                                              paths->bitcode, false, &link->module);
    status = ferry_status_first(located ?: emit(link, true, &code), status);
  }
  if (!status && link->arch.vendor == FERRY_NVIDIA && link->level != '0')
    unmark_debug_target(&code);
  if (!status)
    status = ferry_file_write(paths->code, code.data, code.size, 0666);
  ferry_buffer_free(&bitcode);
  ferry_buffer_free(&code);
  return status;
}

static ferry_status link_device_code(struct ferry_device_link *link, const struct paths *paths) {
  struct ferry_bytes inputs;
  FERRY_TRY(ferry_file_map(paths->inputs, &inputs));
  if (inputs.size)
    FERRY_TRY(ferry_images_parse(inputs, &link->inputs));
  if (link->inputs.count != link->input_names.count)
    return ferry_fail(FERRY_INVALID, "each image of %s needs an --input name", paths->inputs);

  FERRY_TRY(ferry_merge_inputs(link));
  FERRY_TRY(ferry_target_create(link));
  struct ferry_pipeline pipeline = ferry_link_pipeline(link);
  ferry_status status = ferry_passes_run(&pipeline, ferry_link_passes);
  if (ferry_status_code(status) == FERRY_NOT_FOUND && link->has_unresolved)
    return ferry_status_optional(status);
  FERRY_TRY(status);
  return write_outputs(link, paths);
}

static ferry_status parse_option(struct ferry_device_link *link, const char *word,
                                 struct paths *paths, struct ferry_strings *llvm_options) {
  const char *value;
  if ((value = ferry_after_prefix(word, "--arch=")))
    return ferry_arch_parse(NULL, value, &link->arch);
  if ((value = ferry_after_prefix(word, "-O")))
    link->level = *value;
  else if ((value = ferry_after_prefix(word, "--ptx=")))
    link->ptx_version = (unsigned)strtoul(value, NULL, 10);
  else if ((value = ferry_after_prefix(word, "--inputs=")))
    paths->inputs = value;
  else if ((value = ferry_after_prefix(word, "--bitcode=")))
    paths->bitcode = value;
  else if ((value = ferry_after_prefix(word, "--code=")))
    paths->code = value;
  else if ((value = ferry_after_prefix(word, "--input=")))
    ferry_strings_add(&link->input_names, value);
  else if ((value = ferry_after_prefix(word, "--needed=")))
    ferry_strings_add(&link->native_needs, value);
  else if ((value = ferry_after_prefix(word, "--defined=")))
    ferry_strings_add(&link->native_definitions, value);
  else if ((value = ferry_after_prefix(word, "--llvm=")))
    ferry_strings_add(llvm_options, value);
  else if (strcmp(word, "--whole-program") == 0)
    link->whole_program = true;
  else if (strcmp(word, "--closed-world") == 0)
    link->closed_world = true;
  else if (strcmp(word, "--remarks") == 0)
    link->remarks = true;
  else if (strcmp(word, "-g") == 0)
    link->debug = true;
  else
    return ferry_fail(FERRY_INVALID, "unknown option '%s'", word);
  return NULL;
}

static ferry_status run_job(int argc, char **argv) {
  /* All of this lasts until the process ends, which is faster than taking a module apart. */
  static struct ferry_device_link link = {.level = '2'};
  static struct ferry_strings words, llvm_options;
  struct paths paths = {0};
  FERRY_TRY(ferry_arguments_expand(argc, argv, &words));
  for (size_t i = 0; i < words.count; i++)
    FERRY_TRY(parse_option(&link, words.items[i], &paths, &llvm_options));
  if (!link.arch.vendor || !paths.inputs || !paths.bitcode || !paths.code)
    return ferry_fail(FERRY_INVALID, "--arch, --inputs, --bitcode and --code are required");

  ferry_link_configure_llvm(&llvm_options);
  ferry_link_open(&link, LLVMContextCreate());
  return link_device_code(&link, &paths);
}

int ferry_compiler_link(int argc, char **argv) { return ferry_status_report(run_job(argc, argv)); }
