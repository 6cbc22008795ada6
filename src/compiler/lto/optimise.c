/* Runs LLVM's optimiser, with an effort that suits the size of the code. */
#include "compiler/ir/effort.h"
#include "compiler/ir/graph.h"
#include "compiler/lto/link.h"

#include <string.h>

enum {
  /* LLVM multiplies its threshold by eleven for a GPU, so this one inlines as for a CPU. */
  CPU_INLINE_THRESHOLD = 20,
  /* In instructions that one kernel reaches, once its local variables are in registers. */
  LARGE_PROGRAM = 30000,
  /* No function below this size, before any pass, needs special care. */
  ORDINARY_FUNCTION = 4000,
  /* LLVM's straight-line strength reduction compares all addresses that have the same base. */
  ADDRESSES_OF_ONE_BASE = 400,
};

/* On a function that is optnone only while the optimiser runs. */
#define SPARED_KEY "ferry-spared"
/* All take time in proportion to the code, once long blocks are cut. */
#define LINEAR_PASSES "sroa,early-cse,simplifycfg,instsimplify,sroa,early-cse,adce,simplifycfg"

static size_t reach_of(const struct ferry_graph *graph, const size_t *sizes, LLVMValueRef kernel) {
  ferry_index_list reached = ferry_graph_reach(graph, kernel);
  size_t size = 0;
  for (size_t i = 0; i < reached.count; i++)
    size += sizes[reached.items[i]];
  free(reached.items);
  return size;
}

/* A library of many small kernels is no large program. Nor does code count that will vanish: that
 * of functions which are called from one place, or which are too small to matter. */
static bool is_large_program(LLVMModuleRef module) {
  enum { SMALL_FUNCTION = 30 };
  struct ferry_graph graph = ferry_graph_build(module);
  FERRY_AUTO_FREE size_t *sizes = ferry_alloc(graph.count, sizeof *sizes);
  for (size_t i = 1; i < graph.count; i++) {
    LLVMValueRef function = graph.nodes[i].function;
    LLVMUseRef use = LLVMGetFirstUse(function);
    bool stays = graph.nodes[i].address_taken || (use && LLVMGetNextUse(use));
    size_t size = 0;
    FERRY_EACH_INSTRUCTION (instruction, function)
      size += !LLVMIsAAllocaInst(ferry_pointer_of(instruction) ?: instruction);
    if (stays && size > SMALL_FUNCTION &&
        !ferry_attribute_get(function, LLVMAttributeFunctionIndex, "alwaysinline"))
      sizes[i] = size;
  }
  bool is_large = false;
  for (size_t i = 1; i < graph.count && !is_large; i++)
    if (ferry_value_is_kernel(graph.nodes[i].function))
      is_large = reach_of(&graph, sizes, graph.nodes[i].function) > LARGE_PROGRAM;
  ferry_graph_free(&graph);
  return is_large;
}

ferry_status ferry_optimise_choose_inlining(struct ferry_device_link *link) {
  if (link->has_inline_threshold || !is_large_program(link->module))
    return NULL;
  link->is_large_program = true;
  ferry_llvm_configure("-inline-threshold=%d", CPU_INLINE_THRESHOLD);
  return NULL;
}

/* Gives huge functions the passes that they can afford, and spares them from all others. */
static ferry_status simplify_huge_functions(struct ferry_device_link *link) {
  bool all_ordinary = true;
  FERRY_EACH_FUNCTION (function, link->module)
    all_ordinary &= ferry_function_size(function) <= ORDINARY_FUNCTION;
  if (all_ordinary)
    return NULL;
  FERRY_TRY(
      ferry_module_run(link->module, link->machine, "always-inline,function(sroa,simplifycfg)"));
  bool any_huge = false;
  FERRY_EACH_FUNCTION (function, link->module)
    any_huge |= ferry_effort_is_huge(function);
  /* Nothing is inlined into a function once it is spared. */
  if (any_huge)
    FERRY_TRY(ferry_module_run(link->module, link->machine, "cgscc(inline)"));
  FERRY_TRY(ferry_effort_cut_blocks(link->module));
  FERRY_EACH_FUNCTION (function, link->module) {
    if (!ferry_effort_is_huge(function))
      continue;
    ferry_function_run(function, link->machine, LINEAR_PASSES);
    if (ferry_effort_spare(function))
      ferry_attribute_set_text(function, SPARED_KEY, "");
  }
  return NULL;
}

ferry_status ferry_optimise_module(struct ferry_device_link *link) {
  if (link->level != '0')
    FERRY_TRY(simplify_huge_functions(link));
  FERRY_AUTO_FREE char *passes = ferry_format("default<O%c>", link->level);
  FERRY_TRY(ferry_module_run(link->module, link->machine, passes));
  ferry_effort_forget_cuts(link->module);
  FERRY_EACH_FUNCTION (function, link->module)
    if (ferry_attribute_text(function, SPARED_KEY)) {
      ferry_attribute_remove(function, "optnone");
      LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, SPARED_KEY,
                                       strlen(SPARED_KEY));
    }
  return ferry_module_run(link->module, NULL, "globaldce");
}

static bool has_many_addresses_of_one_base(LLVMValueRef function) {
  struct ferry_table counts = {0};
  size_t most = 0;
  FERRY_EACH_INSTRUCTION (address, function) {
    if (!LLVMIsAGetElementPtrInst(address) ||
        LLVMIsConstant(LLVMGetOperand(address, LLVMGetNumOperands(address) - 1)))
      continue;
    LLVMValueRef base = LLVMGetOperand(address, 0);
    size_t count = (size_t)ferry_table_get(&counts, (void *)&base, sizeof base) + 1;
    ferry_table_put(&counts, (void *)&base, sizeof base, (void *)count);
    most = FERRY_MAX(most, count);
  }
  ferry_table_free(&counts);
  return most > ADDRESSES_OF_ONE_BASE;
}

/* ptxas optimises again, so a function loses little if LLVM only finds its address spaces and joins
 * its accesses. AMD's code generator is the last optimiser, and is never held back. */
ferry_status ferry_optimise_limit_ptx_effort(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    if (!ferry_effort_is_huge(function) && !has_many_addresses_of_one_base(function))
      continue;
    ferry_function_run(
        function, link->machine,
        "nvptx-lower-args,sroa,infer-address-spaces,early-cse,load-store-vectorizer");
    ferry_effort_spare(function);
  }
  return NULL;
}
