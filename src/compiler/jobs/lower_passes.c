/* The order of the passes that turn a GPU's bitcode into code for the CPU. */
#include "compiler/fibers/ordered_reads.h"
#include "compiler/fibers/whole_vectors.h"
#include "compiler/fixes/fixes.h"
#include "compiler/ir/effort.h"
#include "compiler/jobs/lower.h"
#include "compiler/jobs/tables.h"
#include "compiler/ptx/lock_step.h"
#include "compiler/ptx/ptx.h"
#include "compiler/simt/bit_selects.h"
#include "compiler/simt/masked_stores.h"
#include "compiler/simt/narrow_floats.h"

static ferry_status settle_arithmetic(struct ferry_lowering *lowering) {
  ferry_lower_arithmetic(lowering);
  return NULL;
}

/* Variadic calls are lowered by the GPU's rules, which va_arg has already been expanded for. */
static ferry_status expand_variadics(LLVMModuleRef module) {
  return ferry_module_run(module, NULL, "globaldce,expand-variadics,name-anon-globals");
}

const struct ferry_pass ferry_translation_passes[] = {
    {"expand-inline-ptx", .module = ferry_ptx_expand, .only = FERRY_FOR_NVIDIA},
    {"keep-gcc-in-step", .module = ferry_ptx_keep_gcc_in_step, .only = FERRY_FOR_NVIDIA},
    {"gpu-instruments", .table = ferry_instrument_gpu_passes},
    {"translate-intrinsics", .lower = ferry_lower_intrinsics},
    {0},
};

const struct ferry_pass ferry_neutral_passes[] = {
    {"first-instruments", .table = ferry_instrument_first_passes},
    {"expand-variadics", .module = expand_variadics},
    {"align-variadic-stores", .module = ferry_lower_align_variadic_stores, .only = FERRY_FOR_AMD},
    {"translation", .table = ferry_translation_passes},
    {"add-entries", .lower = ferry_lower_kernel_entries},
    /* A stored program, or one from stock clang, has not had this mend. */
    {"fix-stored-independence", .module = ferry_fix_independence},
    {"retarget", .lower = ferry_lower_retarget},
    {"inline-kernels", .lower = ferry_lower_inline_kernels},
    {"find-pure-addresses", .lower = ferry_lower_find_pure_addresses},
    {"flatten-address-spaces", .lower = ferry_lower_address_spaces},
    {"settle-arithmetic", .lower = settle_arithmetic},
    {"settle-narrow-floats", .lower = ferry_lower_narrow_floats},
    {"drop-translated", .llvm = "globaldce"},
    {"refuse-undefined", .module = ferry_lower_refuse_undefined},
    {"refuse-unsupported", .lower = ferry_unsupported_refuse_kernels},
    {"turns", .table = ferry_turns_passes},
    {"plan", .lower = ferry_lower_plan},
    {0},
};

const struct ferry_pass ferry_fiber_tier_passes[] = {
    {"import-variables", .lower = ferry_lower_import_variables},
    /* The device link has optimised the code, so this only tidies what the translation added. An
     * observer must see faulty accesses and unused variables, which it would delete. */
    {"tidy", .llvm = "function(sroa,early-cse,instsimplify,adce)", .only = FERRY_IF_UNOBSERVED},
    {"fibers", .table = ferry_fibers_passes},
    {"instruments", .table = ferry_instrument_passes, .only = FERRY_IF_OBSERVED},
    {"inline-helpers", .llvm = "always-inline"},
    {0},
};

const struct ferry_pass ferry_lane_tier_passes[] = {
    {"choose-kernel", .lower = ferry_lower_choose_kernel},
    {"import-variables", .lower = ferry_lower_import_variables},
    {"lanes", .table = ferry_lanes_passes},
    {0},
};

static ferry_status spare_huge_functions(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    if (ferry_effort_is_huge(function))
      ferry_effort_spare(function);
  return NULL;
}

const struct ferry_pass ferry_binary_passes[] = {
    {"import-functions", .lower = ferry_lower_import_functions},
    {"list-imports", .lower = ferry_lower_list_imports},
    {"binding", .table = ferry_bind_passes},
    {"keep-vectors-whole", .lower = ferry_lower_keep_vectors_whole},
    {"order-reads", .lower = ferry_lower_order_reads},
    {"describe", .lower = ferry_binary_describe},
    {"drop-unreached", .llvm = "globaldce"},
    {"fence-bit-selects", .module = ferry_fence_bit_selects},
    {"carry-bfloats-as-bits", .lower = ferry_lower_carry_bfloats_as_bits},
    {"hold-masked-values", .module = ferry_hold_masked_values},
    {"limit-effort", .module = ferry_effort_limit_code_generator},
    {"spare-huge-functions", .module = spare_huge_functions},
    {"verify-binary", .module = ferry_module_verify},
    {0},
};
