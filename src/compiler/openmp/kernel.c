/* Three things are proved of a kernel, from the runtime calls that it can reach.
 *
 * Plain: it is SPMD, every parallel region takes the whole block, and at each call it is known
 * whether that is inside a region. Such calls go to twins that keep no state.
 *
 * Anonymous: it never asks which thread or team it is, so a distribute loop may give each team one
 * contiguous range in place of many small chunks.
 *
 * Serial: it is anonymous and has no parallel region, so one thread a team is enough. */
#include "abi/openmp.h"
#include "compiler/ir/effort.h"
#include "compiler/openmp/graph.h"
#include "compiler/openmp/openmp.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { ANY_LEVEL = FERRY_OUTSIDE_PARALLEL | FERRY_INSIDE_PARALLEL };
enum { LOOP_SCHEDULE = 2, LOOP_HAS_LAST = 3, STATIC_CHUNKED = 33, DISTRIBUTE_CHUNKED = 91 };
enum { ENVIRONMENT_MODE = 2, ENVIRONMENT_MAX_THREADS = 4 };
enum { MAX_BLOCK_THREADS = 1024 };

/* Runtime functions that a plain kernel may call, by the start of their names. */
static const struct runtime_function {
  const char *prefix;
  unsigned twin_levels; /* where its twin is right; 0 if it keeps no state anyway */
} runtime_functions[] = {
    {"__kmpc_target_init", FERRY_OUTSIDE_PARALLEL},
    {"__kmpc_target_deinit", FERRY_OUTSIDE_PARALLEL},
    {FERRY_OPENMP_PARALLEL, FERRY_OUTSIDE_PARALLEL},
    {"__kmpc_nvptx_teams_reduce_nowait_v2", ANY_LEVEL},
    {"__kmpc_nvptx_parallel_reduce_nowait_v2", FERRY_INSIDE_PARALLEL},
    {"__kmpc_for_static_init_", FERRY_INSIDE_PARALLEL},
    {"omp_get_thread_num", FERRY_INSIDE_PARALLEL},
    {"omp_get_num_threads", FERRY_INSIDE_PARALLEL},
    {"__kmpc_shuffle_int", ANY_LEVEL},
    {"__kmpc_barrier_simple_spmd", 0},
    {"__kmpc_barrier", ANY_LEVEL},
    {"__kmpc_for_static_fini", 0},
    {"__kmpc_for_static_loop_", 0},
    {"__kmpc_distribute_for_static_loop_", 0},
    {"__kmpc_distribute_static_", 0},
    {"__kmpc_global_thread_num", 0},
    {"__kmpc_get_hardware_", 0},
    {"__kmpc_get_warp_size", 0},
    {"__kmpc_get_shared_variables", 0}, /* only in wrappers, which SPMD kernels never call */
    {"__kmpc_reduction_get_fixed_buffer", 0},
    {"__kmpc_flush", 0},
    {"omp_get_team_num", 0},
    {"omp_get_num_teams", 0},
};

/* The omp_ routines whose results have nothing to do with threads or teams. */
static const char *const neutral_routines[] = {
    "omp_is_initial_device",  "omp_get_device_num", "omp_get_num_devices",
    "omp_get_initial_device", "omp_get_wtime",      "omp_get_wtick",
};

/* Calls that can tell one thread or team from another. */
static const char *const observer_prefixes[] = {
    "omp_",
    "ompx_",
    "llvm_omp_",
    "llvm.nvvm.read.ptx.sreg.",
    "llvm.amdgcn.work",
    "llvm.amdgcn.mbcnt",
    "llvm.amdgcn.implicitarg",
    "llvm.amdgcn.dispatch",
};

struct findings {
  bool plain, anonymous, parallel, is_spmd;
  bool lean_start;  /* the workers' loop is not needed, and no optimiser will see that */
  bool interleaved; /* in every loop, neighbouring threads take neighbouring chunks */
};

static const char *callee_name(LLVMValueRef call) {
  return ferry_name_of(LLVMGetCalledValue(call));
}

static const struct runtime_function *find_runtime_function(const char *name) {
  for (size_t i = 0; i < FERRY_COUNT(runtime_functions); i++)
    if (ferry_after_prefix(name, runtime_functions[i].prefix))
      return &runtime_functions[i];
  return NULL;
}

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (ferry_after_prefix(name, prefixes[i]))
      return true;
  return false;
}

static bool operand_is(LLVMValueRef call, unsigned index, long long value) {
  LLVMValueRef operand = LLVMGetOperand(call, index);
  return LLVMIsAConstantInt(operand) && LLVMConstIntGetSExtValue(operand) == value;
}

static bool can_be_plain(const struct ferry_openmp_node *node, LLVMValueRef call, unsigned mode) {
  const char *name = callee_name(call);
  if (ferry_after_prefix(name, FERRY_OPENMP_DETACH))
    return false;
  if (!ferry_after_prefix(name, "__kmpc_") && !ferry_after_prefix(name, "omp_"))
    return true;
  const struct runtime_function *known = find_runtime_function(name);
  if (!known || !known->twin_levels)
    return known;
  if (node->shared || (node->levels & ~known->twin_levels))
    return false;
  if (!strcmp(name, FERRY_OPENMP_PARALLEL))
    return operand_is(call, FERRY_PARALLEL_CONDITION, 1) &&
           operand_is(call, FERRY_PARALLEL_THREADS, -1);
  /* The twin needs a list for each thread, and openmp-opt leaves a converted kernel only one. */
  return mode == FERRY_OMP_SPMD || !ferry_after_prefix(name, "__kmpc_nvptx_teams_reduce");
}

static struct findings examine(const struct ferry_openmp_graph *graph, unsigned mode) {
  struct findings found = {.plain = mode & FERRY_OMP_SPMD, .anonymous = true, .interleaved = true};
  for (size_t i = 0; i < graph->reached.count; i++) {
    const struct ferry_openmp_node *node = graph->reached.items[i];
    if (node->opaque)
      return (struct findings){.parallel = true};
    for (size_t j = 0; j < node->outside_calls.count; j++) {
      LLVMValueRef call = node->outside_calls.items[j];
      const char *name = callee_name(call);
      if (starts_with_any(name, neutral_routines, FERRY_COUNT(neutral_routines)))
        continue;
      found.plain &= can_be_plain(node, call, mode);
      found.anonymous &= !starts_with_any(name, observer_prefixes, FERRY_COUNT(observer_prefixes));
      found.parallel |= !strcmp(name, FERRY_OPENMP_PARALLEL);
      if (ferry_after_prefix(name, "__kmpc_for_static_init_"))
        found.interleaved &= operand_is(call, LOOP_SCHEDULE, STATIC_CHUNKED);
    }
  }
  return found;
}

/* Turns a call of __kmpc_NAME or omp_NAME into one of __ferry_omp_FORM_NAME. */
static void redirect(LLVMModuleRef module, LLVMValueRef call, const char *form) {
  const char *name = callee_name(call), *rest = ferry_after_prefix(name, "__kmpc_");
  FERRY_AUTO_FREE char *twin_name =
      ferry_format("__ferry_omp_%s_%s", form, rest ? rest : ferry_after_prefix(name, "omp_"));
  LLVMValueRef twin = LLVMGetNamedFunction(module, twin_name);
  if (!twin) {
    twin = LLVMAddFunction(module, twin_name, LLVMGetCalledFunctionType(call));
    ferry_attribute_add(twin, LLVMAttributeFunctionIndex, "convergent");
  }
  LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, twin);
}

static void redirect_calls(LLVMModuleRef module, const struct ferry_openmp_node *node,
                           struct findings found) {
  for (size_t i = 0; i < node->outside_calls.count && !node->shared; i++) {
    LLVMValueRef call = node->outside_calls.items[i];
    const struct runtime_function *known = find_runtime_function(callee_name(call));
    /* openmp-opt leaves the workers' way in when it makes a kernel SPMD. */
    if (found.is_spmd && !strcmp(callee_name(call), FERRY_OPENMP_PARALLEL))
      LLVMSetOperand(call, FERRY_PARALLEL_WRAPPER,
                     LLVMConstNull(LLVMTypeOf(LLVMGetOperand(call, FERRY_PARALLEL_WRAPPER))));
    if (found.plain && known && known->twin_levels)
      redirect(module, call, "plain");
    else if (found.lean_start && !strcmp(callee_name(call), "__kmpc_target_init"))
      redirect(module, call, "spmd");
    else if (found.anonymous && found.interleaved &&
             ferry_after_prefix(callee_name(call), "__kmpc_distribute_static_init_") &&
             operand_is(call, LOOP_SCHEDULE, DISTRIBUTE_CHUNKED))
      redirect(module, call, "contiguous");
  }
}

static bool narrow_reads(struct ferry_device_link *link, LLVMValueRef flag) {
  bool changed = false;
  FERRY_EACH_USE (use, flag) {
    LLVMValueRef read = LLVMGetUser(use);
    if (LLVMIsAAddrSpaceCastInst(read))
      changed |= narrow_reads(link, read);
    if (!LLVMIsALoadInst(read) || !LLVMGetFirstUse(read))
      continue;
    ferry_builder_place(link->builder, LLVMGetNextInstruction(read));
    LLVMValueRef narrowed =
        ferry_build_call(link->builder, "__ferry_omp_thread_has_last", LLVMTypeOf(read), &read, 1);
    LLVMReplaceAllUsesWith(read, narrowed);
    LLVMSetOperand(narrowed, 0, read);
    changed = true;
  }
  return changed;
}

/* In a kernel that clang made SPMD, each thread has its own copy of a distribute loop's lastprivate
 * variables, and all threads of the last team write theirs back. Only the one that ran the last
 * iteration has the value. Returns whether the kernel has such a loop. */
static bool mend_lastprivate(struct ferry_device_link *link,
                             const struct ferry_openmp_graph *graph) {
  bool changed = false;
  for (size_t i = 0; i < graph->reached.count; i++) {
    const struct ferry_openmp_node *node = graph->reached.items[i];
    for (size_t j = 0; j < node->outside_calls.count && !node->shared; j++) {
      LLVMValueRef call = node->outside_calls.items[j];
      if (!ferry_after_prefix(callee_name(call), "__kmpc_distribute_static_init_"))
        continue;
      LLVMValueRef flag = LLVMGetOperand(call, LOOP_HAS_LAST);
      changed |=
          narrow_reads(link, LLVMIsAAddrSpaceCastInst(flag) ? LLVMGetOperand(flag, 0) : flag);
    }
  }
  return changed;
}

/* Clang's critical section lets a warp's threads in one by one: it asks for the active lanes and
 * the thread id, then counts up to that id. openmp-opt ends the count at the launch bound, before
 * the main thread that make_room_for_main_warp puts past it. The lane number serves as well. */
static void count_lanes_in_critical_sections(LLVMModuleRef module) {
  LLVMValueRef active = LLVMGetNamedFunction(module, "__kmpc_warp_active_thread_mask");
  for (LLVMUseRef use = active ? LLVMGetFirstUse(active) : NULL; use; use = LLVMGetNextUse(use)) {
    LLVMValueRef next = LLVMIsACallInst(LLVMGetUser(use));
    while (next && (next = LLVMGetNextInstruction(next)) && !LLVMIsACallInst(next)) {
    }
    if (next && !strcmp(callee_name(next), "__kmpc_get_hardware_thread_id_in_block"))
      redirect(module, next, "lane");
  }
}

static bool changes_shared_memory(LLVMValueRef instruction) {
  static const char *const harmless[] = {"__kmpc_", "omp_get_", NULL};
  LLVMValueRef callee = ferry_callee_of(instruction);
  LLVMValueRef pointer = LLVMIsALoadInst(instruction) ? NULL : ferry_pointer_of(instruction);
  if (LLVMIsAMemIntrinsic(instruction))
    pointer = LLVMGetOperand(instruction, 0);
  else if (callee && LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee))
    return !ferry_has_any_prefix(ferry_name_of(callee), harmless) ||
           strstr(ferry_name_of(callee), "_reduce_");
  while (pointer && (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer)))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer && !LLVMIsAAllocaInst(pointer);
}

/* Flang makes a kernel SPMD even if it has statements outside its parallel regions, and every
 * thread then runs those. Where they have an effect, a team must be one thread. */
static bool repeats_effects(const struct ferry_openmp_graph *graph) {
  bool is_from_flang = false, has_effects = false;
  for (size_t i = 0; i < graph->reached.count; i++)
    is_from_flang |= strstr(ferry_name_of(graph->reached.items[i]->function), "..omp_par") != NULL;
  for (size_t i = 0; is_from_flang && i < graph->reached.count; i++) {
    const struct ferry_openmp_node *node = graph->reached.items[i];
    if (!(node->levels & FERRY_OUTSIDE_PARALLEL))
      continue;
    has_effects |= node->opaque;
    FERRY_EACH_INSTRUCTION (instruction, node->function)
      has_effects |= changes_shared_memory(instruction);
  }
  return has_effects;
}

/* The loop that the threads share is one of those in its parallel region. */
static bool has_long_iterations(const struct ferry_openmp_graph *graph) {
  size_t loops = 0;
  for (size_t i = 0; i < graph->reached.count; i++)
    if (graph->reached.items[i]->levels & FERRY_INSIDE_PARALLEL)
      loops += ferry_count_loops(graph->reached.items[i]->function);
  return loops > 1;
}

static void add_traits(struct ferry_device_link *link, LLVMValueRef kernel,
                       struct ferry_omp_traits traits) {
  FERRY_AUTO_FREE char *name = ferry_format("%s" FERRY_OMP_TRAITS_SUFFIX, ferry_name_of(kernel));
  LLVMTypeRef type = LLVMInt32TypeInContext(link->context);
  LLVMValueRef fields =
      LLVMConstArray2(type, FERRY_VALUES(LLVMConstInt(type, traits.team_threads, 0),
                                         LLVMConstInt(type, traits.has_long_iterations, 0)));
  LLVMValueRef global = LLVMAddGlobalInAddressSpace(link->module, LLVMTypeOf(fields), name, 1);
  LLVMSetInitializer(global, fields);
  LLVMSetGlobalConstant(global, true);
  ferry_exports_add(link, name);
}

/* Clang's launch bound leaves out the warp of a generic kernel's main thread, so thread_limit(8)
 * would leave no workers. Each attribute ends in the bound. */
static void make_room_for_main_warp(struct ferry_device_link *link, LLVMValueRef kernel) {
  static const char *const bounds[] = {"nvvm.maxntid", "amdgpu-flat-work-group-size",
                                       "omp_target_thread_limit"};
  unsigned long warp = ferry_arch_warp_size(&link->arch);
  for (size_t i = 0; i < FERRY_COUNT(bounds); i++) {
    const char *value = ferry_attribute_text(kernel, bounds[i]);
    if (!value)
      continue;
    const char *comma = strrchr(value, ',');
    int kept = comma ? (int)(comma + 1 - value) : 0;
    unsigned long bound = strtoul(value + kept, NULL, 10) + warp;
    FERRY_AUTO_FREE char *raised =
        ferry_format("%.*s%lu", kept, value, FERRY_MIN(bound, MAX_BLOCK_THREADS));
    ferry_attribute_set_text(kernel, bounds[i], raised);
  }
}

/* A field of the kernel's environment; 0 for anything but an OpenMP kernel that has one. */
static int setting_of(LLVMModuleRef module, LLVMValueRef function, unsigned field) {
  FERRY_AUTO_FREE char *name =
      ferry_format("%s" FERRY_OMP_ENVIRONMENT_SUFFIX, ferry_name_of(function));
  LLVMValueRef environment = LLVMGetNamedGlobal(module, name);
  if (!environment || !LLVMGetInitializer(environment) || LLVMIsDeclaration(function))
    return 0;
  LLVMValueRef configuration = LLVMGetAggregateElement(LLVMGetInitializer(environment), 0);
  LLVMValueRef value = configuration ? LLVMGetAggregateElement(configuration, field) : NULL;
  return LLVMIsAConstantInt(value) ? (int)LLVMConstIntGetSExtValue(value) : 0;
}

ferry_status ferry_openmp_specialise_kernels(struct ferry_device_link *link) {
  if (!ferry_openmp_is_used(link->module))
    return NULL;
  struct ferry_openmp_graph graph = {0};
  count_lanes_in_critical_sections(link->module);
  FERRY_EACH_FUNCTION (kernel, link->module) {
    unsigned mode = setting_of(link->module, kernel, ENVIRONMENT_MODE);
    if (!mode)
      continue;
    ferry_openmp_explore(&graph, kernel);
    struct findings found = examine(&graph, mode);
    if (mode == FERRY_OMP_SPMD && found.parallel && mend_lastprivate(link, &graph))
      found.plain = false;
    bool serial = found.anonymous && !found.parallel;
    serial |= (mode & FERRY_OMP_SPMD) && repeats_effects(&graph);
    found.is_spmd = mode & FERRY_OMP_SPMD;
    found.lean_start = found.is_spmd && link->level == '0';
    for (size_t i = 0; i < graph.reached.count; i++)
      redirect_calls(link->module, graph.reached.items[i], found);

    int bound = setting_of(link->module, kernel, ENVIRONMENT_MAX_THREADS);
    if (bound <= 0)
      bound = MAX_BLOCK_THREADS;
    add_traits(link, kernel,
               (struct ferry_omp_traits){serial ? 1 : bound, has_long_iterations(&graph)});
    if (mode == FERRY_OMP_GENERIC && !serial)
      make_room_for_main_warp(link, kernel);
  }
  ferry_openmp_graph_free(&graph);
  return NULL;
}
