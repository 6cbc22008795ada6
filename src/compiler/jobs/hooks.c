/* Tables that have not moved to the folders of their passes yet. A definition there wins. */
#include "compiler/instrument/check.h"
#include "compiler/jobs/tables.h"
#include "compiler/lto/openmp.h"
#include "compiler/simt/lowering.h"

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

static ferry_status flatten_locations(struct ferry_lowering *lowering) {
  return ferry_check_flatten_locations(&lowering->module);
}

static ferry_status prepare_check(LLVMModuleRef module) {
  ferry_check_prepare(module);
  return NULL;
}

static ferry_status instrument(struct ferry_lowering *lowering) {
  struct ferry_check_input input = {
      lowering->module, {0}, &lowering->shared_offsets, lowering->warp_size};
  for (size_t i = 0; i < lowering->kernels.count; i++)
    FERRY_PUSH(&input.entries, lowering->kernels.items[i].function);
  ferry_status status = NULL;
  if (lowering->observer & FERRY_CHECKER)
    status = ferry_check_instrument(&input, &lowering->checked);
  else
    ferry_check_expose_ids(&input);
  free(input.entries.items);
  return status;
}

TABLE ferry_instrument_first_passes[] = {
    {"flatten-locations", .lower = flatten_locations, .only = FERRY_IF_DEBUGGED}, {0}};
TABLE ferry_instrument_gpu_passes[] = {
    {"prepare-check", .module = prepare_check, .only = FERRY_IF_CHECKED}, {0}};
TABLE ferry_instrument_passes[] = {{"instrument", .lower = instrument}, {0}};
