/* The passes of the device link that fit a program's OpenMP code to ferry's device runtime. Each
 * has a file of its own, and passes.c has their order. */
#pragma once

#include "compiler/lto/link.h"

extern const struct ferry_pass ferry_openmp_prepare_passes[], ferry_openmp_optimise_passes[],
    ferry_openmp_late_passes[];

/* The start of the names in device/openmp/detach.c. */
#define FERRY_OPENMP_DETACH "__ferry_omp_detach_"

static inline bool ferry_openmp_is_used(LLVMModuleRef module) {
  return LLVMGetNamedFunction(module, "__kmpc_target_init") != NULL;
}

ferry_status ferry_openmp_translate_host_addresses(struct ferry_device_link *link);
ferry_status ferry_openmp_wrap_complex_calls(struct ferry_device_link *link);
ferry_status ferry_openmp_size_copyprivate(struct ferry_device_link *link);
ferry_status ferry_openmp_track_detached_tasks(struct ferry_device_link *link);
ferry_status ferry_openmp_wrap_parallel_bodies(struct ferry_device_link *link);
ferry_status ferry_openmp_drop_simd_hints(LLVMModuleRef module);
ferry_status ferry_openmp_fence_guarded_stores(struct ferry_device_link *link);
ferry_status ferry_openmp_specialise_kernels(struct ferry_device_link *link);
ferry_status ferry_openmp_split_into_rows(struct ferry_device_link *link);
ferry_status ferry_openmp_require_helpers(struct ferry_device_link *link);
ferry_status ferry_openmp_run_optimiser(struct ferry_device_link *link);
