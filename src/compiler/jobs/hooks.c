/* Tables that have not moved to the folders of their passes yet. A definition there wins. */
#include "compiler/jobs/tables.h"
#include "compiler/lto/openmp.h"

#include <string.h>

#define TABLE __attribute__((weak)) const struct ferry_pass

/* openmp-opt skips a rewrite unless the functions that it would call are defined. */
static const char *const openmp_helpers[] = {"__kmpc_get_hardware_thread_id_in_block",
                                             "__kmpc_get_hardware_num_threads_in_block",
                                             "__kmpc_get_warp_size",
                                             "__kmpc_barrier_simple_spmd",
                                             "__kmpc_barrier_simple_generic",
                                             "__kmpc_kernel_parallel",
                                             "__kmpc_kernel_end_parallel"};

static ferry_status require_helpers(struct ferry_device_link *link) {
  if (!LLVMGetNamedFunction(link->module, "__kmpc_target_init"))
    return NULL;
  for (size_t i = 0; i < FERRY_COUNT(openmp_helpers); i++)
    ferry_library_require(link, openmp_helpers[i]);
  return NULL;
}

#pragma weak ferry_openmp_prepare
#pragma weak ferry_openmp_optimise
ferry_status ferry_openmp_prepare(struct ferry_device_link *link);
ferry_status ferry_openmp_optimise(struct ferry_device_link *link);

static ferry_status optimise_openmp(struct ferry_device_link *link) {
  if (!LLVMGetNamedFunction(link->module, "__kmpc_target_init"))
    return NULL;
  FERRY_TRY(ferry_openmp_optimise(link));
  for (size_t i = 0; i < FERRY_COUNT(openmp_helpers); i++)
    if (!ferry_strings_has(&link->native_needs, openmp_helpers[i]))
      ferry_table_remove(&link->exports, openmp_helpers[i], strlen(openmp_helpers[i]));
  return ferry_exports_internalise(link);
}

TABLE ferry_openmp_prepare_passes[] = {
    {"prepare-openmp", .link = ferry_openmp_prepare},
    {"require-openmp-helpers", .link = require_helpers, .only = FERRY_IF_OPTIMISING},
    {0}};
TABLE ferry_openmp_optimise_passes[] = {
    {"optimise-openmp", .link = optimise_openmp, .only = FERRY_IF_OPTIMISING}, {0}};
TABLE ferry_openmp_late_passes[] = {{0}};
