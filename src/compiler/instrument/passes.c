#include "compiler/instrument/passes.h"

#include "compiler/jobs/tables.h"

/* A GPU's code generator joins neighbouring loads and stores in this way. With no machine, the pass
 * makes them up to 16 bytes wide, where they are aligned for that. */
static ferry_status join_accesses(LLVMModuleRef module) {
  return ferry_module_run(module, NULL, "function(load-store-vectorizer)");
}

const struct ferry_pass ferry_instrument_first_passes[] = {
    {"flatten-locations", .module = ferry_debug_flatten_locations, .only = FERRY_IF_DEBUGGED},
    {0},
};

const struct ferry_pass ferry_instrument_gpu_passes[] = {
    {"mark-library", .module = ferry_instrument_mark_library, .only = FERRY_IF_OBSERVED},
    {"mark-order", .module = ferry_check_mark_order, .only = FERRY_IF_CHECKED},
    {"note-async-copies", .module = ferry_check_note_async_copies, .only = FERRY_IF_CHECKED},
    {"mark-constants", .module = ferry_profile_mark_constants, .only = FERRY_IF_PROFILED},
    {0},
};

const struct ferry_pass ferry_instrument_passes[] = {
    {"instrument-for-checker", .lower = ferry_check_add_hooks, .only = FERRY_IF_CHECKED},
    {"join-accesses", .module = join_accesses, .only = FERRY_IF_PROFILED},
    {"instrument-for-profile", .lower = ferry_profile_instrument, .only = FERRY_IF_PROFILED},
    {"instrument-for-coverage", .lower = ferry_coverage_instrument, .only = FERRY_IF_COVERED},
    {"expose-ids", .lower = ferry_debug_expose_ids, .only = FERRY_IF_DEBUGGED},
    {0},
};
