#include "compiler/instrument/passes.h"

#include "compiler/jobs/tables.h"

const struct ferry_pass ferry_instrument_first_passes[] = {
    {"flatten-locations", .module = ferry_debug_flatten_locations, .only = FERRY_IF_DEBUGGED},
    {0},
};

const struct ferry_pass ferry_instrument_gpu_passes[] = {
    {"mark-library", .module = ferry_instrument_mark_library, .only = FERRY_IF_OBSERVED},
    {"mark-order", .module = ferry_check_mark_order, .only = FERRY_IF_CHECKED},
    {"note-async-copies", .module = ferry_check_note_async_copies, .only = FERRY_IF_CHECKED},
    {0},
};

const struct ferry_pass ferry_instrument_passes[] = {
    {"instrument-for-checker", .lower = ferry_check_add_hooks, .only = FERRY_IF_CHECKED},
    {"expose-ids", .lower = ferry_debug_expose_ids, .only = FERRY_IF_DEBUGGED},
    {0},
};
