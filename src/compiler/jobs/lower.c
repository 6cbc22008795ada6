/* ferry-compiler lower BITCODE [--arch ARCH] [--kernel NAME --block X,Y,Z] [--emit STAGE] -o OUT
 * ferry-compiler lower BITCODE [--arch ARCH] --remarks
 *
 * The first form writes the module unit, or a kernel unit. For a kernel that must stay on fibers
 * it writes the reason instead, as text. STAGE stops early, for people who work on the compiler:
 * neutral, ir or asm. --check or --debug prepares the module unit for the checker or a debugger.
 * The second form tells on stderr which tier each kernel would get. */
#include "compiler/jobs/lower.h"
#include "compiler/commands.h"
#include "compiler/jobs/tables.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REMARK_BLOCK = 256 };

struct options {
  const char *input, *output, *arch, *kernel, *block, *stage;
  bool remarks;
  const char *observer;
};

static ferry_status parse_options(int argc, char **argv, struct options *options) {
  const struct {
    const char *flag, **value;
  } flags[] = {{"-o", &options->output},           {"--arch", &options->arch},
               {"--kernel", &options->kernel},     {"--block", &options->block},
               {"--observer", &options->observer}, {"--emit", &options->stage}};
  for (int i = 0; i < argc; i++) {
    size_t flag = 0;
    while (flag < FERRY_COUNT(flags) && strcmp(argv[i], flags[flag].flag) != 0)
      flag++;
    if (flag < FERRY_COUNT(flags) && i + 1 < argc)
      *flags[flag].value = argv[++i];
    else if (strcmp(argv[i], "--remarks") == 0)
      options->remarks = true;
    else if (*argv[i] != '-' && !options->input)
      options->input = argv[i];
    else
      return ferry_fail(FERRY_INVALID, "lower: unexpected argument '%s'", argv[i]);
  }
  if (!options->input || (!options->output && !options->remarks))
    return ferry_fail(FERRY_INVALID, "lower: needs a bitcode file, and -o or --remarks");
  return NULL;
}

static ferry_status write_ir(const struct ferry_lowering *lowering, const char *path) {
  char *text = LLVMPrintModuleToString(lowering->module);
  ferry_status status = ferry_file_write(path, text, strlen(text), 0666);
  LLVMDisposeMessage(text);
  return status;
}

static ferry_status write_unit(struct ferry_lowering *lowering, const struct options *options) {
  FERRY_TRY(ferry_module_run(lowering->module, NULL, "globaldce"));
  if (strcmp(options->stage, "ir") == 0)
    return write_ir(lowering, options->output);
  FERRY_TRY(ferry_module_verify(lowering->module));
  if (strcmp(options->stage, "asm") != 0)
    return ferry_lower_emit(lowering, options->output);
  struct ferry_buffer text = {0};
  ferry_status status =
      ferry_module_emit(lowering->module, lowering->machine, LLVMAssemblyFile, &text);
  if (!status)
    status = ferry_file_write(options->output, text.data, text.size, 0666);
  ferry_buffer_free(&text);
  return status;
}

static ferry_status run_table(struct ferry_lowering *lowering, const struct ferry_pass *table) {
  struct ferry_pipeline pipeline = ferry_lower_pipeline(lowering);
  return ferry_passes_run(&pipeline, table);
}

static ferry_status lower_for_lanes(struct ferry_lowering *lowering) {
  FERRY_TRY(ferry_lower_choose_kernel(lowering));
  const uint32_t *block = lowering->block;
  if (!lowering->kernel->fibers_only || block[0] * block[1] * block[2] == 1)
    return run_table(lowering, ferry_lane_tier_passes);
  lowering->entry = NULL;
  lowering->remark = ferry_strdup(lowering->kernel->fibers_only);
  return NULL;
}

static ferry_status lower(struct ferry_lowering *lowering, const struct options *options) {
  bool stops_early = strcmp(options->stage, "neutral") == 0;
  lowering->kernel_name = options->kernel;
  FERRY_TRY(ferry_lower_parse_block(options->block, lowering->block));
  if (stops_early)
    return write_ir(lowering, options->output);
  FERRY_TRY(options->kernel ? lower_for_lanes(lowering)
                            : run_table(lowering, ferry_fiber_tier_passes));
  if (options->kernel && !lowering->entry)
    return ferry_file_write(options->output, lowering->remark, strlen(lowering->remark), 0666);
  return write_unit(lowering, options);
}

/* Tries the kernel on a copy of the module, since making a unit uses the module up. */
static ferry_status remark_on(const struct ferry_lowering *lowering,
                              struct ferry_kernel_plan kernel) {
  struct ferry_lowering copy = *lowering;
  copy.module = LLVMCloneModule(lowering->module);
  kernel.function = LLVMGetNamedFunction(copy.module, ferry_name_of(kernel.function));
  copy.kernels.items = &kernel;
  copy.kernels.count = 1;
  uint32_t block[] = {FERRY_MIN(kernel.max_threads, REMARK_BLOCK), 1, 1};
  memcpy(copy.block, block, sizeof block);
  ferry_status status = lower_for_lanes(&copy);
  if (!status)
    fprintf(stderr, FERRY_REMARK_FORMAT, kernel.name, block[0], block[1], block[2],
            copy.entry ? "lanes" : "fibers", copy.remark);
  LLVMDisposeModule(copy.module);
  return status;
}

static ferry_status run(const struct options *options, struct ferry_bytes bitcode) {
  static struct ferry_lowering lowering;
  LLVMModuleRef module;
  FERRY_TRY(ferry_module_parse(LLVMContextCreate(), bitcode, options->input, false, &module));
  const char *triple = LLVMGetTarget(module);
  if (ferry_vendor_of_triple(triple) == FERRY_VENDOR_NONE)
    return ferry_fail(FERRY_UNSUPPORTED, "the bitcode is for '%s', not for nvptx64 or amdgcn",
                      triple);
  struct ferry_arch arch;
  FERRY_TRY(ferry_arch_parse(triple, options->arch, &arch));
  FERRY_TRY(ferry_lower_open(&lowering, module, &arch));
  FERRY_TRY(ferry_lower_set_observer(&lowering, options->observer));
  FERRY_TRY(run_table(&lowering, ferry_neutral_passes));
  if (!options->remarks)
    return lower(&lowering, options);
  for (size_t i = 0; i < lowering.kernels.count; i++)
    FERRY_TRY(remark_on(&lowering, lowering.kernels.items[i]));
  return NULL;
}

int ferry_compiler_lower(int argc, char **argv) {
  ferry_lower_configure_llvm();
  struct options options = {.arch = "", .block = "", .stage = ""};
  struct ferry_bytes bitcode;
  ferry_status status = parse_options(argc, argv, &options);
  if (!status)
    status = ferry_file_map(options.input, &bitcode);
  if (!status) {
    status = run(&options, bitcode);
    ferry_file_unmap(bitcode);
  }
  return ferry_status_report(status);
}
