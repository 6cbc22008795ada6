/* The commands for people who work on the compiler. CONTRIBUTING.md describes them. */
#include "compiler/commands.h"
#include "compiler/jobs/lower.h"
#include "compiler/jobs/tables.h"
#include "compiler/lto/link.h"
#include "compiler/ptx/ptx.h"
#include "compiler/slices/slices.h"
#include "ptx/ptx.h"
#include "support/options.h"

#include <llvm-c/IRReader.h>
#include <stdio.h>

static const struct ferry_pass link_job[] = {
    {"file-fixes", .table = ferry_fixes_file_passes},
    {"link", .table = ferry_link_passes},
    {"checks", .table = ferry_link_checks},
    {"emit", .table = ferry_emit_passes},
    {0},
};
static const struct ferry_pass fiber_job[] = {
    {"neutral", .table = ferry_neutral_passes},
    {"fiber-tier", .table = ferry_fiber_tier_passes},
    {"binary", .table = ferry_binary_passes},
    {0},
};
static const struct ferry_pass lane_job[] = {
    {"neutral", .table = ferry_neutral_passes},
    {"lane-tier", .table = ferry_lane_tier_passes},
    {"binary", .table = ferry_binary_passes},
    {0},
};

struct request {
  struct ferry_strings names;
  const char *path, *arch, *level, *kernel, *block, *observer;
  uint64_t lane_width;
  bool closed_world, whole_program, check, debug, huge_arrays, bypass_caches, slice;
  bool from_start; /* whether the passes before the named one run too */
};

static ferry_status parse_request(int argc, char **argv, struct request *request) {
  const struct ferry_option options[] = {
      {"--arch", .value = &request->arch},
      {"-O", .value = &request->level},
      {"--closed-world", .flag = &request->closed_world},
      {"--whole-program", .flag = &request->whole_program},
      {"--slice", .flag = &request->slice},
      {"--kernel", .value = &request->kernel},
      {"--block", .value = &request->block},
      {"--check", .flag = &request->check},
      {"--debug", .flag = &request->debug},
      {"--observer", .value = &request->observer},
      {"--lane-width", .number = &request->lane_width},
      {"--huge-arrays", .flag = &request->huge_arrays},
      {"--bypass-caches", .flag = &request->bypass_caches},
      {0},
  };
  static struct ferry_strings operands;
  FERRY_TRY(ferry_options_parse(options, argc, argv, &operands));
  if (operands.count == 2)
    ferry_strings_split(&request->names, operands.items[0], ",");
  if (!request->names.count)
    return ferry_fail(FERRY_INVALID, "name a pass, and then a .ll, .bc or .ptx file");
  request->path = operands.items[1];
  return NULL;
}

/* A test may leave out the triple and the data layout, which then follow from --arch. */
static ferry_status read_module(const struct request *request, LLVMModuleRef *out_module,
                                struct ferry_arch *out_arch) {
  LLVMMemoryBufferRef contents;
  char *message = NULL;
  if (LLVMCreateMemoryBufferWithContentsOfFile(request->path, &contents, &message))
    return ferry_fail(FERRY_NOT_FOUND, "%s: %s", request->path, message);
  struct ferry_bytes text = {(const uint8_t *)LLVMGetBufferStart(contents),
                             LLVMGetBufferSize(contents)};
  if (ferry_is_ptx(text))
    FERRY_TRY(
        ferry_ptx_translate(LLVMContextCreate(), text, request->path, FERRY_PTX_ALONE, out_module));
  else if (LLVMParseIRInContext(LLVMContextCreate(), contents, out_module, &message))
    return ferry_fail(FERRY_MALFORMED, "%s", message);
  const char *triple = LLVMGetTarget(*out_module);
  const char *usual = ferry_vendor_of_triple(triple) == FERRY_AMD ? "gfx90a" : "sm_80";
  FERRY_TRY(ferry_arch_parse(NULL, request->arch ?: usual, out_arch));
  if (*triple && *LLVMGetDataLayoutStr(*out_module))
    return NULL;
  LLVMTargetMachineRef machine;
  triple = ferry_vendor_triple(out_arch->vendor);
  FERRY_TRY(ferry_machine_create(triple, out_arch->processor, "", LLVMCodeGenLevelNone, &machine));
  LLVMSetTarget(*out_module, triple);
  LLVMSetModuleDataLayout(*out_module, LLVMCreateTargetDataLayout(machine));
  return NULL;
}

static ferry_status run_and_print(const struct request *request, struct ferry_pipeline pipeline,
                                  const struct ferry_pass *job) {
  for (size_t i = 0; i < request->names.count; i++) {
    const char *name = request->names.items[i];
    const struct ferry_pass *pass = ferry_pass_find(job, name);
    if (!pass)
      return ferry_fail(FERRY_NOT_FOUND, "this job has no pass '%s'; see 'ferry-compiler passes'",
                        name);
    pipeline.last = request->from_start ? name : NULL;
    FERRY_TRY(request->from_start ? ferry_passes_run(&pipeline, job)
                                  : ferry_pass_run(&pipeline, pass));
  }
  FERRY_TRY(ferry_module_verify(*pipeline.module));
  fputs(LLVMPrintModuleToString(*pipeline.module), stdout);
  return NULL;
}

static ferry_status run_link_passes(const struct request *request) {
  static struct ferry_device_link link;
  link.level = *request->level;
  link.closed_world = request->closed_world;
  link.whole_program = request->whole_program;
  ferry_link_configure_llvm(&(struct ferry_strings){0});
  FERRY_TRY(read_module(request, &link.module, &link.arch));
  ferry_link_open(&link, LLVMGetModuleContext(link.module));
  ferry_exports_note(&link, link.module, 0);
  FERRY_TRY(ferry_target_create(&link));
  /* The passes for one file are no part of a link, so they run only when they are named. */
  bool for_file = ferry_pass_find(link_job->table, request->names.items[0]);
  const struct ferry_pass *job = request->from_start && !for_file ? link_job + 1 : link_job;
  return run_and_print(request, ferry_link_pipeline(&link), job);
}

/* With --slice, the passes get what a launch would give them: the slice of --kernel, or the core.
 */
static ferry_status open_lowering(const struct request *request, LLVMModuleRef module,
                                  const struct ferry_arch *arch, struct ferry_lowering *lowering) {
  if (!request->slice)
    return ferry_lower_open(lowering, module, arch);
  static struct ferry_buffer bitcode;
  static struct ferry_outline outline;
  FERRY_TRY(ferry_slices_write_outlined(module, arch, &bitcode));
  ferry_outline_read(ferry_buffer_bytes(&bitcode), &outline);
  struct ferry_arch_name arch_name = ferry_arch_name(arch);
  static struct ferry_request asked;
  asked = (struct ferry_request){.arch = arch_name.text, .lower.core = !request->kernel};
  if (request->kernel)
    ferry_strings_add(&asked.lower.kernels, request->kernel);
  return ferry_lower_open_slice(lowering, &asked, ferry_buffer_bytes(&bitcode), &outline);
}

static ferry_status run_lowering_passes(const struct request *request) {
  static struct ferry_lowering lowering;
  LLVMModuleRef module = NULL;
  struct ferry_arch arch;
  ferry_lower_configure_llvm();
  FERRY_TRY(read_module(request, &module, &arch));
  FERRY_TRY(open_lowering(request, module, &arch, &lowering));
  FERRY_TRY(ferry_lower_set_observer(&lowering, request->observer));
  lowering.lane_width = request->lane_width;
  lowering.huge_arrays = request->huge_arrays;
  lowering.bypass_caches = request->bypass_caches;
  if (request->check)
    lowering.observer |= FERRY_CHECKER;
  if (request->debug)
    lowering.observer |= FERRY_DEBUGGER;
  lowering.kernel_name = request->kernel;
  FERRY_TRY(ferry_lower_parse_block(request->block ?: "256", lowering.block));
  const char *last = request->names.items[request->names.count - 1];
  bool for_lanes = request->block || !ferry_pass_find(fiber_job, last);
  return run_and_print(request, ferry_lower_pipeline(&lowering), for_lanes ? lane_job : fiber_job);
}

/* The process ends with the command, so nothing is freed. */
static ferry_status run_passes(int argc, char **argv, bool from_start) {
  static struct request request = {.level = "2"};
  request.from_start = from_start;
  FERRY_TRY(parse_request(argc, argv, &request));
  if (ferry_pass_find(link_job, request.names.items[0]))
    return run_link_passes(&request);
  return run_lowering_passes(&request);
}

int ferry_compiler_run_pass(int argc, char **argv) {
  return ferry_status_report(run_passes(argc, argv, false));
}

int ferry_compiler_print_after(int argc, char **argv) {
  return ferry_status_report(run_passes(argc, argv, true));
}

static void print_table(const struct ferry_pass *table, int depth) {
  for (const struct ferry_pass *pass = table; pass->name; pass++) {
    printf("%*s%s\n", 2 * depth, "", pass->name);
    if (pass->table)
      print_table(pass->table, depth + 1);
  }
}

int ferry_compiler_passes(int argc, char **argv) {
  (void)argc, (void)argv;
  print_table(link_job, 0);
  print_table(fiber_job, 0);
  puts("lane-tier");
  print_table(ferry_lane_tier_passes, 1);
  return 0;
}
