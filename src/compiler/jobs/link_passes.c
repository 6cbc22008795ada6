/* The order of the passes in a device link. */
#include "compiler/ir/effort.h"
#include "compiler/jobs/tables.h"
#include "compiler/lto/fast_math.h"
#include "compiler/lto/link.h"

static ferry_status lower_math(struct ferry_device_link *link) {
  ferry_math_lower(link, false);
  return NULL;
}

static ferry_status stamp_target(struct ferry_device_link *link) {
  ferry_target_stamp(link);
  return NULL;
}

static ferry_status link_openmp(struct ferry_device_link *link) {
  return ferry_library_link(link, "openmp");
}

static ferry_status link_libc(struct ferry_device_link *link) {
  return ferry_library_link(link, "libc");
}

static ferry_status link_libm(struct ferry_device_link *link) {
  return ferry_library_link(link, "libm");
}

/* Each library uses only those after it. */
static const struct ferry_pass library_passes[] = {
    {"require-entry-points", .link = ferry_library_require_entry_points},
    {"link-openmp", .link = link_openmp},
    {"link-libc", .link = link_libc},
    {"fast-math", .link = ferry_fast_math_apply},
    {"lower-math", .link = lower_math},
    {"link-libm", .link = link_libm},
    {0},
};

/* Nothing unwinds on a GPU. */
static ferry_status remove_unwinding(LLVMModuleRef module) {
  FERRY_TRY(ferry_module_run(module, NULL, "function(lower-invoke,unreachableblockelim)"));
  FERRY_EACH_FUNCTION (function, module)
    if (LLVMHasPersonalityFn(function))
      LLVMSetPersonalityFn(function, NULL);
  return NULL;
}

static const struct ferry_pass legalise_passes[] = {
    {"internalise", .link = ferry_exports_internalise},
    {"symbol-fixes", .table = ferry_fixes_symbol_passes},
    {"drop-unused", .llvm = "globaldce"},
    {"check-variables", .link = ferry_limits_check_variables},
    {"verify-inputs", .module = ferry_module_verify},
    {"legalise-fixes", .table = ferry_fixes_legalise_passes},
    {"stamp-target", .link = stamp_target},
    {"reflect", .llvm = "nvvm-reflect", .only = FERRY_FOR_NVIDIA},
    {"remove-unwinding", .module = remove_unwinding},
    {"call-fixes", .table = ferry_fixes_call_passes},
    {"keep-large-frames-apart", .link = ferry_limits_keep_large_frames_apart},
    {"note-callers", .link = ferry_unresolved_note_callers},
    {0},
};

static const struct ferry_pass late_math_passes[] = {
    {"link-libm", .link = link_libm},
    {"internalise", .link = ferry_exports_internalise},
    {"symbol-fixes", .table = ferry_fixes_symbol_passes},
    {"stamp-target", .link = stamp_target},
    {0},
};

/* The optimiser forms new math intrinsics. */
static ferry_status lower_late_math(struct ferry_device_link *link) {
  if (!ferry_math_lower(link, true))
    return NULL;
  link->has_new_calls = true;
  struct ferry_pipeline pipeline = ferry_link_pipeline(link);
  return ferry_passes_run(&pipeline, late_math_passes);
}

static ferry_status inline_new_calls(struct ferry_device_link *link) {
  if (!link->has_new_calls)
    return NULL;
  FERRY_TRY(ferry_module_run(link->module, link->machine,
                             "cgscc(inline,function-attrs),function(sroa,early-cse,"
                             "instcombine<no-verify-fixpoint>,simplifycfg),globaldce"));
  if (link->arch.vendor == FERRY_AMD)
    return ferry_module_run(link->module, link->machine, "amdgpu-attributor");
  return NULL;
}

const struct ferry_pass ferry_link_passes[] = {
    {"merged-fixes", .table = ferry_fixes_merged_passes},
    {"openmp-preparation", .table = ferry_openmp_prepare_passes},
    {"libraries", .table = library_passes},
    {"legalise", .table = legalise_passes},
    {"openmp-optimisation", .table = ferry_openmp_optimise_passes},
    {"choose-inlining", .link = ferry_optimise_choose_inlining, .only = FERRY_IF_OPTIMISING},
    {"note-unroll-choices", .module = ferry_unroll_note_choices, .only = FERRY_IF_OPTIMISING},
    {"optimise", .link = ferry_optimise_module},
    {"unroll-for-arrays", .link = ferry_unroll_for_arrays, .only = FERRY_IF_OPTIMISING},
    {"promote-indirect-calls", .link = ferry_indirect_calls_promote, .only = FERRY_IF_CLOSED_WORLD},
    {"late-fixes", .table = ferry_fixes_late_passes},
    {"late-openmp", .table = ferry_openmp_late_passes},
    {"lower-late-math", .link = lower_late_math},
    {"inline-new-calls", .link = inline_new_calls, .only = FERRY_IF_OPTIMISING},
    {"publish", .link = ferry_exports_publish},
    {"empty-uncalled", .link = ferry_uncalled_empty, .only = FERRY_IF_CLOSED_WORLD},
    {0},
};

const struct ferry_pass ferry_link_checks[] = {
    {"check-functions", .link = ferry_limits_check_functions},
    {"verify-output", .module = ferry_module_verify},
    {0},
};

const struct ferry_pass ferry_emit_passes[] = {
    {"restore-weak", .link = ferry_exports_restore_weak, .only = FERRY_FOR_NVIDIA},
    {"catch-up-unrolling", .link = ferry_unroll_catch_up, .only = FERRY_IF_OPTIMISING},
    {"native", .table = ferry_native_passes},
    {"limit-effort", .module = ferry_effort_limit_code_generator, .only = FERRY_IF_OPTIMISING},
    {"limit-ptx-effort", .link = ferry_optimise_limit_ptx_effort,
     .only = FERRY_FOR_NVIDIA | FERRY_IF_OPTIMISING},
    {"mark-often-called", .link = ferry_mark_often_called, .only = FERRY_FOR_NVIDIA},
    {0},
};
