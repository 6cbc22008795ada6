/* PTX has no forward declaration of a variable, so initialisers cannot refer to each other in a
 * cycle, as `struct node head = {&head}` does. A depth-first walk finds the references that close a
 * cycle. Each becomes null in the initialiser, and a store at start-up. So does arithmetic on
 * addresses other than adding to a variable's. */
#include "compiler/ir/constructors.h"
#include "compiler/lto/language.h"

#include <llvm-c/Target.h>
#include <stdlib.h>

struct visit {
  LLVMValueRef variable;
  ferry_value_list targets; /* the variables that its initialiser names */
};

struct walk {
  struct ferry_device_link *link;
  struct ferry_table seen, on_path;
  FERRY_LIST(struct visit) path;
  LLVMValueRef patcher;
};

static bool has(const struct ferry_table *set, LLVMValueRef value) {
  return ferry_table_get(set, (void *)&value, sizeof value) != NULL;
}

static void collect_targets(LLVMValueRef constant, ferry_value_list *targets) {
  if (LLVMIsAGlobalVariable(constant))
    FERRY_PUSH(targets, constant);
  else if (!LLVMIsAGlobalValue(constant))
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
      collect_targets(LLVMGetOperand(constant, i), targets);
}

static bool is_inexpressible(LLVMValueRef expression) {
  LLVMOpcode opcode = LLVMGetConstOpcode(expression);
  if (opcode != LLVMAdd && opcode != LLVMGetElementPtr)
    return opcode == LLVMSub || opcode == LLVMTrunc || opcode == LLVMXor;
  while (LLVMIsAConstantExpr(expression))
    expression = LLVMGetOperand(expression, 0);
  return LLVMIsAFunction(expression);
}

static bool needs_store(const struct walk *walk, LLVMValueRef constant) {
  if (LLVMIsAGlobalValue(constant))
    return has(&walk->on_path, constant);
  if (LLVMIsAConstantExpr(constant) && is_inexpressible(constant))
    return true;
  for (int i = 0; i < LLVMGetNumOperands(constant); i++)
    if (needs_store(walk, LLVMGetOperand(constant, i)))
      return true;
  return false;
}

static void store_at_start(struct walk *walk, LLVMValueRef variable, uint64_t offset,
                           LLVMValueRef value) {
  struct ferry_device_link *link = walk->link;
  if (!walk->patcher) {
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(link->context), NULL, 0, false);
    walk->patcher = LLVMAddFunction(link->module, "__ferry_complete_initialisers", type);
    LLVMSetLinkage(walk->patcher, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(link->builder,
                             LLVMAppendBasicBlockInContext(link->context, walk->patcher, ""));
    LLVMSetCurrentDebugLocation2(link->builder, NULL);
  }
  LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(link->context), offset, false);
  LLVMValueRef place = LLVMConstGEP2(LLVMInt8TypeInContext(link->context), variable, &index, 1);
  LLVMValueRef store = LLVMBuildStore(link->builder, value, place);
  if (offset % LLVMGetAlignment(store) || LLVMGetAlignment(variable) < LLVMGetAlignment(store))
    LLVMSetAlignment(store, 1);
}

/* `constant`, which lies at `offset` in `variable`, without what needs a store. */
static LLVMValueRef cut(struct walk *walk, LLVMValueRef variable, uint64_t offset,
                        LLVMValueRef constant) {
  if (!needs_store(walk, constant))
    return constant;
  LLVMTypeRef type = LLVMTypeOf(constant);
  bool is_struct = LLVMIsAConstantStruct(constant);
  if (!is_struct && !LLVMIsAConstantArray(constant)) {
    store_at_start(walk, variable, offset, constant);
    return LLVMConstNull(type);
  }
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(walk->link->module);
  unsigned count = (unsigned)LLVMGetNumOperands(constant);
  LLVMValueRef *parts = (LLVMValueRef *)ferry_alloc(count, sizeof *parts);
  for (unsigned i = 0; i < count; i++) {
    uint64_t at = is_struct ? LLVMOffsetOfElement(layout, type, i)
                            : i * LLVMABISizeOfType(layout, LLVMGetElementType(type));
    parts[i] = cut(walk, variable, offset + at, LLVMGetOperand(constant, i));
  }
  LLVMValueRef result = is_struct ? LLVMConstNamedStruct(type, parts, count)
                                  : LLVMConstArray2(LLVMGetElementType(type), parts, count);
  free((void *)parts);
  return result;
}

static void enter(struct walk *walk, LLVMValueRef variable) {
  if (has(&walk->seen, variable) || LLVMIsDeclaration(variable))
    return;
  ferry_table_put(&walk->seen, (void *)&variable, sizeof variable, variable);
  ferry_table_put(&walk->on_path, (void *)&variable, sizeof variable, variable);
  if (needs_store(walk, LLVMGetInitializer(variable))) {
    if (ferry_value_space(variable) == FERRY_CONSTANT_SPACE) {
      FERRY_AUTO_FREE char *name = ferry_value_source_name(variable);
      ferry_link_error(walk->link, variable,
                       "'%s' is in constant memory and its initialiser is one that "
                       "PTX cannot express; put it in global memory",
                       name);
    }
    LLVMSetInitializer(variable, cut(walk, variable, 0, LLVMGetInitializer(variable)));
    LLVMSetGlobalConstant(variable, false);
  }
  struct visit visit = {.variable = variable};
  collect_targets(LLVMGetInitializer(variable), &visit.targets);
  FERRY_PUSH(&walk->path, visit);
}

/* Returns the function that completes the initialisers, or null. */
static LLVMValueRef split(struct ferry_device_link *link) {
  if (link->arch.vendor != FERRY_NVIDIA)
    return NULL;
  struct walk walk = {.link = link};
  FERRY_EACH_VARIABLE (variable, link->module) {
    for (enter(&walk, variable); walk.path.count;) {
      struct visit *top = &walk.path.items[walk.path.count - 1];
      if (top->targets.count) {
        enter(&walk, top->targets.items[--top->targets.count]);
        continue;
      }
      ferry_table_remove(&walk.on_path, (void *)&top->variable, sizeof top->variable);
      free((void *)top->targets.items);
      walk.path.count--;
    }
  }
  if (walk.patcher)
    LLVMBuildRetVoid(link->builder);
  ferry_table_free(&walk.seen);
  ferry_table_free(&walk.on_path);
  free(walk.path.items);
  return walk.patcher;
}

ferry_status ferry_initialisers_lower(struct ferry_device_link *link) {
  ferry_constructors_lower(link->module, split(link));
  return NULL;
}
