/* `ferry-compiler link` turns one architecture's bitcode into its final bitcode, and into PTX or an
 * AMD object. src/linker/job.c writes its command line. */
#include "compiler/lto/link.h"

#include "compiler/commands.h"
#include "compiler/ir/constructors.h"
#include "compiler/lto/openmp.h"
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

static const char *const program_kernels[] = {"_begin", "_start", "_end"};

/* openmp-opt skips a rewrite unless the functions that it would call are defined. */
static const char *const openmp_helpers[] = {"__kmpc_get_hardware_thread_id_in_block",
                                             "__kmpc_get_hardware_num_threads_in_block",
                                             "__kmpc_get_warp_size",
                                             "__kmpc_barrier_simple_spmd",
                                             "__kmpc_barrier_simple_generic",
                                             "__kmpc_kernel_parallel",
                                             "__kmpc_kernel_end_parallel"};

void ferry_link_error(struct ferry_device_link *link, LLVMValueRef where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *text = ferry_vformat(format, arguments);
  va_end(arguments);
  FERRY_AUTO_FREE char *location = ferry_value_location(where);
  ferry_buffer_printf(&link->errors, "%s%s%s\n", location, *location ? ": " : "", text);
}

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context) {
  struct ferry_device_link *link = context;
  LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(diagnostic);
  if (severity != LLVMDSError && severity != LLVMDSWarning)
    return;
  char *text = LLVMGetDiagInfoDescription(diagnostic);
  int length = (int)strlen(text);
  while (length && text[length - 1] == '\n')
    length--;
  /* AMD's code generator says this only of a function that no kernel can reach. */
  bool harmless = strstr(text, "local memory global used by non-kernel function");
  if (severity == LLVMDSError)
    ferry_buffer_printf(&link->errors, "%.*s\n", length, text);
  else if (!harmless)
    ferry_warn("%.*s", length, text);
  LLVMDisposeMessage(text);
}

static void on_fatal_error(const char *reason) {
  _exit(ferry_status_report(
      ferry_fail(FERRY_COMPILE, "LLVM cannot compile this device code: %s", reason)));
}

static ferry_status checkpoint(struct ferry_device_link *link) {
  if (!link->errors.size)
    return NULL;
  return ferry_fail(FERRY_COMPILE, "%.*s", (int)link->errors.size - 1, link->errors.data);
}

static ferry_status run(struct ferry_device_link *link, const char *pipeline) {
  FERRY_TRY(ferry_module_run(link->module, link->machine, pipeline));
  return checkpoint(link);
}

static bool optimises_openmp(const struct ferry_device_link *link) {
  return link->level != '0' && LLVMGetNamedFunction(link->module, "__kmpc_target_init");
}

static ferry_status add_libraries(struct ferry_device_link *link) {
  for (size_t i = 0; link->whole_program && i < FERRY_COUNT(program_kernels); i++)
    ferry_library_require(link, program_kernels[i]);
  for (size_t i = 0; i < link->native_needs.count; i++)
    ferry_library_require(link, link->native_needs.items[i]);
  for (size_t i = 0; optimises_openmp(link) && i < FERRY_COUNT(openmp_helpers); i++)
    ferry_library_require(link, openmp_helpers[i]);
  ferry_jumps_require(link);
  /* Each library uses only those after it. */
  FERRY_TRY(ferry_library_link(link, "openmp"));
  FERRY_TRY(ferry_library_link(link, "libc"));
  ferry_math_lower(link, false);
  return ferry_library_link(link, "libm");
}

static ferry_status legalise(struct ferry_device_link *link) {
  ferry_exports_internalise(link);
  ferry_legalise_symbols(link);
  FERRY_TRY(run(link, "globaldce"));
  ferry_limits_check_variables(link);
  FERRY_TRY(checkpoint(link));
  FERRY_TRY(ferry_module_verify(link->module));
  ferry_legalise_builtins(link);
  ferry_legalise_computed_goto(link);
  ferry_constructors_lower(link->module, ferry_initialisers_split(link));
  ferry_target_stamp(link);
  /* Nothing unwinds on a GPU. */
  FERRY_TRY(run(link, link->arch.vendor == FERRY_NVIDIA
                          ? "nvvm-reflect,function(lower-invoke,unreachableblockelim)"
                          : "function(lower-invoke,unreachableblockelim)"));
  FERRY_EACH_FUNCTION (function, link->module) {
    if (LLVMHasPersonalityFn(function))
      LLVMSetPersonalityFn(function, NULL);
  }
  ferry_jumps_lower(link);
  ferry_calls_match_callees(link);
  ferry_formats_match_arguments(link);
  ferry_records_read_variadic(link);
  ferry_limits_keep_large_frames_apart(link);
  ferry_undefined_note_callers(link);
  return NULL;
}

static ferry_status optimise_openmp(struct ferry_device_link *link) {
  FERRY_TRY(ferry_openmp_optimise(link));
  for (size_t i = 0; i < FERRY_COUNT(openmp_helpers); i++)
    if (!ferry_strings_has(&link->native_needs, openmp_helpers[i]))
      ferry_table_remove(&link->exports, openmp_helpers[i], strlen(openmp_helpers[i]));
  ferry_exports_internalise(link);
  return NULL;
}

static ferry_status optimise(struct ferry_device_link *link) {
  if (optimises_openmp(link))
    FERRY_TRY(optimise_openmp(link));
  FERRY_AUTO_FREE char *pipeline = ferry_format("default<O%c>,globaldce", link->level);
  FERRY_TRY(run(link, pipeline));

  bool changed = link->closed_world && ferry_indirect_calls_promote(link);
  /* The optimiser forms new math intrinsics, and finds the callees of calls through casts. */
  ferry_calls_match_callees(link);
  if (ferry_math_lower(link, true)) {
    FERRY_TRY(ferry_library_link(link, "libm"));
    ferry_exports_internalise(link);
    ferry_legalise_symbols(link);
    ferry_target_stamp(link);
    changed = true;
  }
  if (changed && link->level != '0') {
    FERRY_TRY(run(link, "cgscc(inline,function-attrs),function(sroa,early-cse,"
                        "instcombine<no-verify-fixpoint>,simplifycfg),globaldce"));
    if (link->arch.vendor == FERRY_AMD)
      FERRY_TRY(run(link, "amdgpu-attributor"));
  }
  ferry_exports_publish(link);
  return link->closed_world && ferry_uncalled_empty(link) ? run(link, "globaldce") : NULL;
}

static ferry_status emit(struct ferry_device_link *link, bool with_lines,
                         struct ferry_buffer *out) {
  if (!with_lines)
    LLVMStripModuleDebugInfo(link->module);
  ferry_workarounds_apply(link);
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
  FERRY_TRY(ferry_openmp_prepare(link));
  FERRY_TRY(add_libraries(link));
  FERRY_TRY(legalise(link));
  FERRY_TRY(optimise(link));
  if (ferry_undefined_report(link))
    return NULL;
  ferry_limits_check_functions(link);
  FERRY_TRY(checkpoint(link));
  FERRY_TRY(ferry_module_verify(link->module));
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
  /* That upgrade verifies each input; the merged module is verified once instead. */
  FERRY_STRINGS_ADD(&llvm_options, "ferry link -mllvm", "-disable-auto-upgrade-debug-info");
  /* There is no library to call for conversions of __int128. */
  ferry_strings_add(&llvm_options, "-expand-fp-convert-bits=64");
  FERRY_TRY(ferry_arguments_expand(argc, argv, &words));
  for (size_t i = 0; i < words.count; i++)
    FERRY_TRY(parse_option(&link, words.items[i], &paths, &llvm_options));
  if (!link.arch.vendor || !paths.inputs || !paths.bitcode || !paths.code)
    return ferry_fail(FERRY_INVALID, "--arch, --inputs, --bitcode and --code are required");

  LLVMParseCommandLineOptions((int)llvm_options.count, (const char *const *)llvm_options.items, "");
  LLVMInstallFatalErrorHandler(on_fatal_error);
  link.context = LLVMContextCreate();
  link.builder = LLVMCreateBuilderInContext(link.context);
  /* Only LLVM's own handler can filter remarks by pass. */
  if (!link.remarks)
    LLVMContextSetDiagnosticHandler(link.context, on_diagnostic, &link);
  return link_device_code(&link, &paths);
}

int ferry_compiler_link(int argc, char **argv) { return ferry_status_report(run_job(argc, argv)); }
