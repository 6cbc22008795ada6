/* The manifest of PTX. PTX states no totals, so a kernel's shared memory and stack are summed over
 * what it reaches. */
#include "ptx/ptx.h"
#include "image/formats.h"

#include <string.h>

/* A function or a shared variable. */
struct node {
  FERRY_LIST(struct node *) uses;
  uint64_t shared_bytes, shared_alignment, frame_bytes;
  bool dynamic_stack;
  /* For the walk from one kernel. */
  size_t visited_by, next_use;
  bool on_path;
  uint64_t callee_bytes;
};

ferry_status ferry_ptx_arch(struct ferry_bytes bytes, struct ferry_arch *out_arch) {
  struct ptx_module module;
  ferry_status status = ferry_status_note(ferry_ptx_parse_header(bytes, &module), "damaged PTX");
  if (!status)
    status = ferry_arch_parse(ferry_vendor_triple(FERRY_NVIDIA), module.target, out_arch);
  ferry_ptx_free(&module);
  return status;
}

static void note_uses(struct node *function, struct ptx_operands operands) {
  for (size_t i = 0; i < operands.count; i++) {
    const struct ptx_operand *operand = &operands.items[i];
    const struct ptx_symbol *symbol =
        operand->kind == PTX_SYMBOL || operand->kind == PTX_ADDRESS ? operand->symbol : NULL;
    if (symbol && symbol->aliasee)
      symbol = symbol->aliasee;
    if (symbol && symbol->value)
      FERRY_PUSH(&function->uses, symbol->value);
  }
}

static bool calls_through_register(const struct ptx_statement *statement) {
  for (size_t i = 0; i < statement->operands.count; i++)
    if (statement->operands.items[i].kind == PTX_REGISTER)
      return strcmp(statement->opcode, "call") == 0;
  return false;
}

static uint64_t after(uint64_t end, const struct ptx_symbol *variable) {
  return ferry_round_up(end, variable->alignment) + variable->size;
}

static void describe_function(struct node *node, const struct ptx_function *function) {
  for (size_t i = 0; i < function->variables.count; i++) {
    const struct ptx_symbol *variable = function->variables.items[i];
    if (variable->space == PTX_LOCAL)
      node->frame_bytes = after(node->frame_bytes, variable);
    if (variable->space == PTX_SHARED) {
      node->shared_bytes = after(node->shared_bytes, variable);
      node->shared_alignment = FERRY_MAX(node->shared_alignment, variable->alignment);
    }
  }
  for (size_t i = 0; i < function->statements.count; i++) {
    const struct ptx_statement *statement = &function->statements.items[i];
    if (statement->label)
      continue;
    note_uses(node, statement->operands);
    if (calls_through_register(statement) || strcmp(statement->opcode, "alloca") == 0)
      node->dynamic_stack = true;
  }
}

static void enter(struct node *node, size_t stamp, struct ferry_manifest_kernel *kernel) {
  node->visited_by = stamp;
  node->on_path = true;
  node->next_use = node->callee_bytes = 0;
  if (node->shared_bytes)
    kernel->shared_bytes =
        ferry_round_up(kernel->shared_bytes, node->shared_alignment) + node->shared_bytes;
  kernel->dynamic_stack |= node->dynamic_stack;
}

/* A depth-first walk that visits each node once. `stamp` differs for each kernel. */
static void measure(struct node *root, size_t stamp, struct ferry_manifest_kernel *kernel) {
  FERRY_LIST(struct node *) path = {0};
  enter(root, stamp, kernel);
  FERRY_PUSH(&path, root);
  while (path.count) {
    struct node *top = path.items[path.count - 1];
    if (top->next_use == top->uses.count) {
      top->on_path = false;
      path.count--;
      continue;
    }
    struct node *used = top->uses.items[top->next_use];
    if (used->visited_by != stamp) {
      enter(used, stamp, kernel);
      FERRY_PUSH(&path, used);
      continue;
    }
    if (used->on_path)
      kernel->dynamic_stack = true;
    else
      top->callee_bytes = FERRY_MAX(top->callee_bytes, used->frame_bytes + used->callee_bytes);
    top->next_use++;
  }
  kernel->stack_bytes = (uint32_t)(root->frame_bytes + root->callee_bytes);
  free((void *)path.items);
}

static struct ferry_manifest_kernel describe_kernel(const struct ptx_symbol *symbol) {
  const struct ptx_function *function = symbol->function;
  const uint32_t *bound =
      function->required_threads[0] ? function->required_threads : function->max_threads;
  struct ferry_manifest_kernel kernel = {.name = ferry_strdup(symbol->name),
                                         .warp_size = 32,
                                         .max_threads = bound[0] * bound[1] * bound[2]};
  uint64_t end = 0;
  for (size_t i = 0; i < function->parameters.count; i++) {
    const struct ptx_symbol *parameter = function->parameters.items[i];
    end = after(end, parameter);
    FERRY_PUSH(&kernel.arguments, (struct ferry_manifest_argument){.offset = end - parameter->size,
                                                                   .size = parameter->size});
  }
  return kernel;
}

static void describe_module(const ptx_symbol_list *symbols, struct ferry_manifest *manifest) {
  FERRY_AUTO_FREE struct node *nodes = ferry_alloc(symbols->count + 1, sizeof *nodes);
  for (size_t i = 0; i < symbols->count; i++)
    symbols->items[i]->value = &nodes[i];
  for (size_t i = 0; i < symbols->count; i++) {
    const struct ptx_symbol *symbol = symbols->items[i];
    if (symbol->kind == PTX_FUNCTION) {
      describe_function(&nodes[i], symbol->function);
    } else if (symbol->space == PTX_SHARED) {
      nodes[i].shared_bytes = symbol->size;
      nodes[i].shared_alignment = symbol->alignment;
    } else if (symbol->linkage != PTX_STATIC && symbol->linkage != PTX_EXTERN) {
      FERRY_PUSH(&manifest->globals,
                 (struct ferry_manifest_global){ferry_strdup(symbol->name), symbol->size});
    }
  }
  for (size_t i = 0; i < symbols->count; i++) {
    const struct ptx_function *function = symbols->items[i]->function;
    if (!function || !function->is_kernel || !function->is_defined)
      continue;
    struct ferry_manifest_kernel kernel = describe_kernel(symbols->items[i]);
    measure(&nodes[i], i + 1, &kernel);
    FERRY_PUSH(&manifest->kernels, kernel);
  }
  for (size_t i = 0; i < symbols->count; i++)
    free(nodes[i].uses.items);
}

ferry_status ferry_ptx_read(struct ferry_bytes bytes, struct ferry_manifest *manifest) {
  struct ptx_module module;
  ferry_status status = ferry_status_note(ferry_ptx_parse(bytes, &module), "damaged PTX");
  manifest->version = module.version;
  if (!status)
    describe_module(&module.symbols, manifest);
  ferry_ptx_free(&module);
  return status;
}
