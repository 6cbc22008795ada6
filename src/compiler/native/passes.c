#include "compiler/native/native.h"

const struct ferry_pass ferry_native_passes[] = {
    {"unroll-update-loops", .module = ferry_native_unroll_update_loops,
     .only = FERRY_FOR_NVIDIA | FERRY_IF_OPTIMISING},
    {"guard-stack-atomics", .module = ferry_native_guard_stack_atomics, .only = FERRY_FOR_NVIDIA},
    {"fence-updates", .module = ferry_native_fence_updates, .only = FERRY_FOR_NVIDIA},
    {"spell-updates", .module = ferry_native_spell_updates, .only = FERRY_FOR_NVIDIA},
    {"widen-copies", .module = ferry_native_widen_copies,
     .only = FERRY_FOR_NVIDIA | FERRY_IF_OPTIMISING},
    {"round-bfloats-once", .module = ferry_native_round_bfloats_once},
    {"hide-frame-selects", .module = ferry_native_hide_frame_selects, .only = FERRY_FOR_AMD},
    {"return-after-traps", .module = ferry_native_return_after_traps, .only = FERRY_FOR_AMD},
    {0},
};
