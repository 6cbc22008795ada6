#include "compiler/fixes/fixes.h"

#include "compiler/fixes/openmp.h"
#include "compiler/fixes/plain_waits.h"
#include "compiler/ir/module.h"
#include "compiler/ir/values.h"
#include "image/arch.h"

#include <llvm-c/Analysis.h>

/* Names the line, which LLVM's own report does not. */
static ferry_status verify_functions(LLVMModuleRef module) {
  ferry_status status = ferry_module_verify(module);
  FERRY_EACH_FUNCTION (function, module) {
    if (!status || LLVMIsDeclaration(function) ||
        !LLVMVerifyFunction(function, LLVMReturnStatusAction))
      continue;
    FERRY_AUTO_FREE char *location = ferry_value_location(function);
    FERRY_AUTO_FREE char *name = ferry_value_source_name(function);
    return ferry_status_note(status, "%s%sin %s", location, *location ? ": " : "", name);
  }
  return status;
}

static const struct ferry_pass device_passes[] = {
    {"fix-atomic-scopes", .module = ferry_fix_atomic_scopes, .only = FERRY_FOR_NVIDIA},
    {"fix-managed-storage", .module = ferry_fix_managed_storage},
    {"fix-constructor-keys", .module = ferry_fix_constructor_keys, .only = FERRY_FOR_AMD},
    {"fix-thread-local-address", .module = ferry_fix_thread_local_address, .only = FERRY_FOR_AMD},
    {"fix-thunks", .module = ferry_fix_thunks, .only = FERRY_FOR_AMD},
    {"fix-by-value-objects", .module = ferry_fix_by_value_objects, .only = FERRY_FOR_NVIDIA},
    {"fix-kernel-attributes", .module = ferry_fix_kernel_attributes, .only = FERRY_FOR_NVIDIA},
    {"fix-variadic-layout", .module = ferry_fix_variadic_layout},
    {"fix-reduction-lengths", .module = ferry_fix_openmp_reduction_lengths},
    {"fix-reduction-pieces", .module = ferry_fix_openmp_reduction_pieces},
    {"fix-wrapper-casts", .module = ferry_fix_openmp_wrapper_casts},
    {"expose-hidden-variables", .module = ferry_fix_openmp_expose_hidden_variables},
    {"fix-shared-references", .module = ferry_fix_openmp_shared_references},
    {"fix-shared-variables", .module = ferry_fix_openmp_shared_variables},
    {"fix-shared-alignment", .module = ferry_fix_shared_alignment},
    {"fix-array-alignment", .module = ferry_fix_array_alignment, .only = FERRY_FOR_NVIDIA},
    {"verify-file", .module = verify_functions},
    {"fix-restrict", .module = ferry_fix_restrict},
    {"fix-independence", .module = ferry_fix_independence},
    {"fix-locks", .module = ferry_fix_openmp_locks, .only = FERRY_FOR_AMD},
    {"fix-plain-waits", .module = ferry_fix_plain_waits},
    {"fix-early-unrolling", .module = ferry_fix_early_unrolling},
    {0},
};

static const struct ferry_pass host_passes[] = {
    {"fix-data-branches", .module = ferry_fix_openmp_data_branches},
    {"fix-reference-members", .module = ferry_fix_openmp_reference_members},
    {"fix-struct-ranges", .module = ferry_fix_openmp_struct_ranges},
    {"list-hidden-variables", .module = ferry_fix_openmp_list_hidden_variables},
    {"fix-managed-storage", .module = ferry_fix_managed_storage},
    {"fix-private-variables", .module = ferry_fix_private_variables},
    {"verify-file", .module = verify_functions},
    {0},
};

const struct ferry_pass ferry_fixes_file_passes[] = {
    {"device-file-fixes", .table = device_passes},
    {"host-file-fixes", .table = host_passes},
    {0},
};

/* The runner is of no use here: it may verify after each pass, and the IR starts out invalid. */
ferry_status ferry_fixes_run(LLVMModuleRef module) {
  enum ferry_vendor vendor = ferry_vendor_of_triple(LLVMGetTarget(module));
  unsigned conditions = vendor == FERRY_AMD ? FERRY_FOR_AMD : FERRY_FOR_NVIDIA;
  for (const struct ferry_pass *pass = vendor ? device_passes : host_passes; pass->name; pass++)
    if ((pass->only & conditions) == pass->only)
      FERRY_TRY(pass->module(module));
  return NULL;
}
