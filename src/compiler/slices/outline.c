/* Works out a module's outline (image/outline.h). Each function and variable is hashed once, and a
 * kernel's key is the sum of the hashes of all that it reaches. */
#include "abi/checked.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/kernels.h"
#include "compiler/ir/managed.h"
#include "compiler/simt/lowering.h"
#include "compiler/slices/digest.h"
#include "compiler/slices/slices.h"
#include "support/named.h"

#include <llvm-c/DebugInfo.h>

enum { COPIED_BYTES_LIMIT = 16 << 10 };

/* A function or a variable. */
struct node {
  LLVMValueRef global;
  char *name;
  ferry_index_list names; /* the nodes that its body or its value names */
  uint32_t size;          /* in instructions, or for a shared variable in bytes */
  bool calls_indirectly, is_target, is_library;
  bool is_copied; /* a constant that each binary may have a copy of */
  bool in_core, is_hashed;
  uint32_t offset; /* of a shared variable in the core */
  struct ferry_hash code, lines, value;
  size_t visit; /* the last search that met it */
};

struct outliner {
  LLVMModuleRef module;
  LLVMTargetDataRef layout;
  FERRY_LIST(struct node) nodes;
  struct ferry_table by_global; /* an index, plus one */
  ferry_index_list targets;
  size_t visit;
  struct ferry_hash module_key;
  struct ferry_outline outline;
};

static size_t index_of(const struct outliner *outliner, LLVMValueRef global) {
  return (size_t)ferry_table_get(&outliner->by_global, (void *)&global, sizeof global) - 1;
}

static bool is_variable(const struct node *node) { return LLVMIsAGlobalVariable(node->global); }

static bool is_shared(const struct node *node) {
  return ferry_value_space(node->global) == FERRY_SHARED_SPACE;
}

static bool may_be_copied(const struct outliner *outliner, LLVMValueRef variable) {
  return ferry_value_is_local(variable) && ferry_slice_keeps_value(variable) &&
         LLVMGetUnnamedAddress(variable) == LLVMGlobalUnnamedAddr &&
         LLVMABISizeOfType(outliner->layout, LLVMGlobalGetValueType(variable)) <=
             COPIED_BYTES_LIMIT;
}

static void add_node(struct outliner *outliner, struct node node) {
  node.name = ferry_strdup(ferry_name_of(node.global));
  node.lines = ferry_digest_lines(node.global);
  FERRY_PUSH(&outliner->nodes, node);
  ferry_table_put(&outliner->by_global, (void *)&node.global, sizeof node.global,
                  (void *)outliner->nodes.count);
}

static void add_function(struct outliner *outliner, const struct ferry_graph *graph,
                         LLVMValueRef function) {
  struct node node = {.global = function};
  if (!LLVMIsDeclaration(function)) {
    const struct ferry_graph_node *facts = ferry_graph_node(graph, function);
    node.is_target = facts->address_taken;
    node.is_library = facts->library;
  }
  FERRY_EACH_INSTRUCTION (instruction, function) {
    node.size++;
    node.calls_indirectly |= LLVMIsACallInst(instruction) && !ferry_callee_of(instruction) &&
                             !ferry_value_is_assembly(instruction);
  }
  if (node.is_target)
    FERRY_PUSH(&outliner->targets, outliner->nodes.count);
  add_node(outliner, node);
}

static void add_variable(struct outliner *outliner, LLVMValueRef variable) {
  struct node node = {.global = variable, .is_copied = may_be_copied(outliner, variable)};
  if (is_shared(&node) && !LLVMIsDeclaration(variable)) {
    uint64_t bytes = LLVMABISizeOfType(outliner->layout, LLVMGlobalGetValueType(variable));
    node.size = FERRY_MIN(bytes, UINT32_MAX / 2);
  }
  add_node(outliner, node);
}

static void add_edge(struct outliner *outliner, LLVMValueRef from, size_t to) {
  ferry_index_list *names = &outliner->nodes.items[index_of(outliner, from)].names;
  if (!names->count || names->items[names->count - 1] != to)
    FERRY_PUSH(names, to);
}

static void build_graph(struct outliner *outliner) {
  struct ferry_graph graph = ferry_graph_build(outliner->module);
  FERRY_EACH_FUNCTION (function, outliner->module)
    add_function(outliner, &graph, function);
  ferry_graph_free(&graph);
  FERRY_EACH_VARIABLE (variable, outliner->module)
    add_variable(outliner, variable);

  ferry_value_list users = {0};
  for (size_t i = 0; i < outliner->nodes.count; i++) {
    LLVMValueRef global = outliner->nodes.items[i].global;
    users.count = 0;
    ferry_values_users(global, &users);
    for (size_t j = 0; j < users.count; j++) {
      LLVMValueRef user = users.items[j];
      add_edge(outliner, LLVMIsAInstruction(user) ? ferry_function_of(user) : user, i);
    }
    LLVMValueRef environment =
        ferry_value_is_kernel(global) ? ferry_slice_environment(global) : NULL;
    if (environment)
      add_edge(outliner, global, index_of(outliner, environment));
  }
  free((void *)users.items);
}

static void visit(struct outliner *outliner, size_t index, ferry_index_list *reached) {
  struct node *node = &outliner->nodes.items[index];
  if (node->visit != outliner->visit)
    FERRY_PUSH(reached, index);
  node->visit = outliner->visit;
}

/* What a slice with these roots holds. The caller frees `items`. */
static ferry_index_list reach(struct outliner *outliner, const size_t *roots, size_t count) {
  ferry_index_list reached = {0};
  outliner->visit++;
  for (size_t i = 0; i < count; i++)
    visit(outliner, roots[i], &reached);
  bool has_targets = false;
  for (size_t i = 0; i < reached.count; i++) {
    const struct node *node = &outliner->nodes.items[reached.items[i]];
    bool is_root = i < count;
    if (is_variable(node) && !is_root && !ferry_slice_keeps_value(node->global))
      continue;
    for (size_t j = 0; j < node->names.count; j++)
      visit(outliner, node->names.items[j], &reached);
    for (size_t j = 0; node->calls_indirectly && !has_targets && j < outliner->targets.count; j++)
      visit(outliner, outliner->targets.items[j], &reached);
    has_targets |= node->calls_indirectly;
  }
  return reached;
}

/* A copy is named after its content, so that a new literal elsewhere does not change its users'
 * keys. A constant that leads back to itself, or to anything that is no copy, is not copied. */
static void hash_variable(struct outliner *outliner, struct node *node) {
  if (node->is_hashed)
    return;
  node->is_hashed = true;
  bool is_copied = node->is_copied;
  node->is_copied = false;
  for (size_t i = 0; i < node->names.count; i++) {
    struct node *named = &outliner->nodes.items[node->names.items[i]];
    if (named->is_copied)
      hash_variable(outliner, named);
    is_copied &= named->is_copied;
  }
  node->is_copied = is_copied;
  node->value = ferry_digest_variable(node->global, true);
  node->code = ferry_slice_keeps_value(node->global) ? node->value
                                                     : ferry_digest_variable(node->global, false);
  if (is_copied)
    ferry_rename(node->global, ferry_hash_text(node->code).text);
}

/* The core's functions run for many kernels, so its shared variables have one place in all. */
static uint32_t place_shared(struct node *node, uint32_t end) {
  node->offset = ferry_round_up(end, FERRY_MAX(LLVMGetAlignment(node->global), 64u));
  return FERRY_MIN((uint64_t)node->offset + node->size + FERRY_RED_ZONE, UINT32_MAX / 4);
}

static enum ferry_outline_role role_of(const struct node *node) {
  if (!is_variable(node))
    return node->is_target ? FERRY_ROLE_TARGET : FERRY_ROLE_FUNCTION;
  if (is_shared(node))
    return FERRY_ROLE_SHARED;
  if (ferry_value_is_local(node->global))
    return FERRY_ROLE_VARIABLE;
  return ferry_is_managed(node->global) ? FERRY_ROLE_MANAGED_VARIABLE : FERRY_ROLE_HOST_VARIABLE;
}

/* Returns all that the core's slice holds. */
static ferry_index_list find_core(struct outliner *outliner) {
  ferry_index_list roots = {0};
  for (size_t i = 0; i < outliner->nodes.count; i++) {
    const struct node *node = &outliner->nodes.items[i];
    bool is_unique = is_variable(node) && !node->is_copied && !is_shared(node);
    if (is_unique || node->is_target || node->is_library)
      FERRY_PUSH(&roots, i);
  }
  ferry_index_list reached = reach(outliner, roots.items, roots.count);
  free(roots.items);
  uint32_t shared_end = 0;
  for (size_t i = 0; i < reached.count; i++) {
    struct node *node = &outliner->nodes.items[reached.items[i]];
    if (node->is_copied || LLVMIsDeclaration(node->global))
      continue;
    node->in_core = true;
    if (is_shared(node))
      shared_end = place_shared(node, shared_end);
    FERRY_PUSH(&outliner->outline.symbols,
               (struct ferry_outline_symbol){node->name, role_of(node), node->offset});
  }
  return reached;
}

/* A function's body is gone after this. */
static void finish_hash(struct node *node) {
  if (!is_variable(node))
    node->code = ferry_digest_function(node->global);
  ferry_hash_add_text(&node->code, node->is_copied ? "" : node->name);
  const uint32_t facts[] = {node->in_core, role_of(node), node->offset};
  ferry_hash_add(&node->code, facts, sizeof facts);
}

static void add_to_sum(struct ferry_hash *sum, struct ferry_hash hash) {
  sum->low += hash.low;
  sum->high += hash.high;
}

static struct ferry_hash key_of_core(const struct outliner *outliner, ferry_index_list core) {
  struct ferry_hash key = outliner->module_key;
  for (size_t i = 0; i < core.count; i++) {
    const struct node *node = &outliner->nodes.items[core.items[i]];
    struct ferry_hash hash = node->code;
    ferry_hash_add(&hash, &node->lines, sizeof node->lines);
    ferry_hash_add(&hash, &node->value, sizeof node->value);
    add_to_sum(&key, hash);
  }
  return key;
}

static uint32_t *lay_out_parameters(const struct outliner *outliner, LLVMValueRef kernel) {
  uint32_t *numbers = ferry_alloc(2 * LLVMCountParams(kernel) + 1, sizeof *numbers);
  struct ferry_kernel_parameter parameter = {0};
  for (size_t i = 0; i < LLVMCountParams(kernel); i++) {
    parameter = ferry_kernel_parameter(outliner->layout, kernel, i, parameter);
    numbers[2 * i] = parameter.offset;
    numbers[2 * i + 1] = parameter.size;
  }
  return numbers;
}

static struct ferry_outline_kernel outline_kernel(struct outliner *outliner, size_t index) {
  const struct node *kernel = &outliner->nodes.items[index];
  struct ferry_outline_facts facts = {.code_key = outliner->module_key,
                                      .parameter_count = LLVMCountParams(kernel->global),
                                      .max_threads = ferry_kernel_max_threads(kernel->global)};
  ferry_kernel_cluster(kernel->global, facts.cluster);
  ferry_index_list reached = reach(outliner, &index, 1);
  for (size_t i = 0; i < reached.count; i++) {
    const struct node *node = &outliner->nodes.items[reached.items[i]];
    add_to_sum(&facts.code_key, node->code);
    add_to_sum(&facts.lines_key, node->lines);
    facts.calls_indirectly |= node->calls_indirectly;
    if (is_shared(node))
      facts.shared_bytes = FERRY_MIN(facts.shared_bytes + node->size, UINT32_MAX / 2);
    else if (!node->in_core)
      facts.size += node->size;
  }
  free(reached.items);
  ferry_hash_add_text(&facts.code_key, kernel->name);
  return (struct ferry_outline_kernel){kernel->name, lay_out_parameters(outliner, kernel->global),
                                       facts};
}

static void outline_kernels(struct outliner *outliner, ferry_index_list kernels) {
  struct ferry_outline *outline = &outliner->outline;
  uint64_t size = 0;
  bool any_in_core = false;
  for (size_t i = 0; i < kernels.count; i++) {
    FERRY_PUSH(&outline->kernels, outline_kernel(outliner, kernels.items[i]));
    size += outline->kernels.items[i].facts.size + FERRY_KERNEL_OVERHEAD;
    any_in_core |= outliner->nodes.items[kernels.items[i]].in_core;
  }
  FERRY_SORT_BY_NAME(outline->kernels.items, outline->kernels.count);
  /* A whole program launches all of its kernels. */
  bool is_whole_program = ferry_outline_kernel(outline, "_begin");
  outline->header.kernels_in_core = any_in_core || is_whole_program || size <= FERRY_JOB_OVERHEAD;
}

static void build_outline(struct outliner *outliner) {
  build_graph(outliner);
  LLVMStripModuleDebugInfo(outliner->module);
  outliner->module_key = ferry_digest_module(outliner->module);
  ferry_hash_add(&outliner->module_key, &outliner->outline.header.warp_size, sizeof(uint32_t));
  ferry_index_list kernels = {0};
  for (size_t i = 0; i < outliner->nodes.count; i++) {
    struct node *node = &outliner->nodes.items[i];
    if (is_variable(node))
      hash_variable(outliner, node);
    else if (ferry_value_is_kernel(node->global) && !LLVMIsDeclaration(node->global))
      FERRY_PUSH(&kernels, i);
  }
  ferry_index_list core = find_core(outliner);
  FERRY_SORT_BY_NAME(outliner->outline.symbols.items, outliner->outline.symbols.count);
  for (size_t i = 0; i < outliner->nodes.count; i++)
    finish_hash(&outliner->nodes.items[i]);
  outliner->outline.header.core_key = key_of_core(outliner, core);
  outline_kernels(outliner, kernels);
  free(core.items);
  free(kernels.items);
}

ferry_status ferry_slices_write_outlined(LLVMModuleRef module, const struct ferry_arch *arch,
                                         struct ferry_buffer *out_bitcode) {
  FERRY_TRY(ferry_module_run(module, NULL, "name-anon-globals"));
  ferry_module_write(module, out_bitcode);
  /* It lasts as long as the process, which outlines one module. */
  static struct outliner outliner;
  outliner.module = LLVMCloneModule(module);
  outliner.layout = LLVMGetModuleDataLayout(module);
  outliner.outline.header.warp_size = ferry_kernels_warp_size(module, arch);
  ferry_slice_internalise(outliner.module);
  FERRY_TRY(ferry_module_run(outliner.module, NULL, "globaldce"));
  build_outline(&outliner);
  ferry_outline_append(&outliner.outline, out_bitcode);
  /* Its uses of constants would slow whoever goes on with the original. */
  LLVMDisposeModule(outliner.module);
  return NULL;
}
