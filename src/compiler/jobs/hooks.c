/* Tables that have not moved to the folders of their passes yet. A definition there wins. */
#include "compiler/instrument/check.h"
#include "compiler/ir/constructors.h"
#include "compiler/jobs/tables.h"
#include "compiler/lanes/lanes.h"
#include "compiler/lto/openmp.h"
#include "compiler/simt/lowering.h"

#include <string.h>

#pragma weak ferry_jumps_require
#pragma weak ferry_legalise_symbols
#pragma weak ferry_legalise_builtins
#pragma weak ferry_legalise_computed_goto
#pragma weak ferry_initialisers_split
#pragma weak ferry_jumps_lower
#pragma weak ferry_calls_match_callees
#pragma weak ferry_formats_match_arguments
#pragma weak ferry_records_read_variadic
#pragma weak ferry_lower_for_fibers

#define TABLE __attribute__((weak)) const struct ferry_pass
#define LINK_PASS(name, function)                                                                  \
  static ferry_status name(struct ferry_device_link *link) {                                       \
    function(link);                                                                                \
    return NULL;                                                                                   \
  }

LINK_PASS(require_jumps, ferry_jumps_require)
LINK_PASS(symbols, ferry_legalise_symbols)
LINK_PASS(builtins, ferry_legalise_builtins)
LINK_PASS(computed_goto, ferry_legalise_computed_goto)
LINK_PASS(jumps, ferry_jumps_lower)
LINK_PASS(calls, ferry_calls_match_callees)
LINK_PASS(formats, ferry_formats_match_arguments)
LINK_PASS(records, ferry_records_read_variadic)

static ferry_status constructors(struct ferry_device_link *link) {
  ferry_constructors_lower(link->module, ferry_initialisers_split(link));
  return NULL;
}

TABLE ferry_fixes_file_passes[] = {{0}};
TABLE ferry_fixes_merged_passes[] = {{"require-jumps", .link = require_jumps}, {0}};
TABLE ferry_fixes_symbol_passes[] = {{"legalise-symbols", .link = symbols}, {0}};
TABLE ferry_fixes_legalise_passes[] = {{"legalise-builtins", .link = builtins},
                                       {"legalise-computed-goto", .link = computed_goto},
                                       {"lower-constructors", .link = constructors},
                                       {0}};
TABLE ferry_fixes_call_passes[] = {{"lower-jumps", .link = jumps},
                                   {"match-callees", .link = calls},
                                   {"match-formats", .link = formats},
                                   {"read-variadic-records", .link = records},
                                   {0}};
TABLE ferry_fixes_late_passes[] = {{"match-callees-again", .link = calls}, {0}};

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

static ferry_status for_fibers(struct ferry_lowering *lowering) {
  ferry_lower_for_fibers(lowering);
  return NULL;
}

#pragma weak ferry_lower_bind
static ferry_status bind(struct ferry_lowering *lowering) {
  lowering->services = ferry_lower_bind(lowering);
  return NULL;
}
TABLE ferry_bind_passes[] = {{"bind", .lower = bind}, {0}};

static ferry_status vectorise(struct ferry_lowering *lowering) {
  const uint32_t *block = lowering->block;
  const char *against = lowering->kernel->fibers_only;
  if (against && (block[0] * block[1] * block[2] > 1 || strstr(against, "too large"))) {
    lowering->entry = NULL;
    lowering->remark = ferry_strdup(against);
    return NULL;
  }
  FERRY_TRY(ferry_lower_specialise(lowering));
  if (block[0] * block[1] * block[2] == 1) {
    lowering->remark = ferry_strdup("each block is one thread, whose own loops are vectorised");
    FERRY_TRY(ferry_module_run(lowering->module, lowering->machine, "default<O2>"));
    ferry_lower_for_fibers(lowering);
    return ferry_module_run(lowering->module, NULL, "always-inline");
  }
  struct ferry_lanes_job job = {.module = lowering->module,
                                .machine = lowering->machine,
                                .kernel = lowering->entry,
                                .block = {block[0], block[1], block[2]},
                                .warp_size = lowering->warp_size,
                                .features = lowering->features};
  lowering->entry = ferry_lanes_vectorise(&job, &lowering->remark);
  return NULL;
}

TABLE ferry_fibers_passes[] = {{"add-yields", .lower = for_fibers}, {0}};
TABLE ferry_turns_passes[] = {{0}};
TABLE ferry_lanes_passes[] = {{"vectorise", .lower = vectorise}, {0}};
