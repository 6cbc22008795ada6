#include "compiler/fixes/openmp.h"
#include "compiler/openmp/openmp.h"

/* On the program's own code, before the device runtime joins it. */
const struct ferry_pass ferry_openmp_prepare_passes[] = {
    {"translate-host-addresses", .link = ferry_openmp_translate_host_addresses},
    {"wrap-complex-calls", .link = ferry_openmp_wrap_complex_calls},
    {"size-copyprivate", .link = ferry_openmp_size_copyprivate},
    /* Each file has had this already, but a lock may be set in one file and unset in another. */
    {"fix-locks-across-files", .module = ferry_fix_openmp_locks, .only = FERRY_FOR_AMD},
    {"track-detached-tasks", .link = ferry_openmp_track_detached_tasks},
    {"wrap-parallel-bodies", .link = ferry_openmp_wrap_parallel_bodies},
    {"drop-simd-hints", .module = ferry_openmp_drop_simd_hints},
    {"fence-guarded-stores", .link = ferry_openmp_fence_guarded_stores},
    {"specialise-kernels", .link = ferry_openmp_specialise_kernels},
    {"split-into-rows", .link = ferry_openmp_split_into_rows, .only = FERRY_IF_OPTIMISING},
    {"require-openmp-helpers", .link = ferry_openmp_require_helpers, .only = FERRY_IF_OPTIMISING},
    {0},
};

const struct ferry_pass ferry_openmp_optimise_passes[] = {
    {"optimise-openmp", .link = ferry_openmp_run_optimiser, .only = FERRY_IF_OPTIMISING},
    {0},
};

const struct ferry_pass ferry_openmp_late_passes[] = {{0}};
