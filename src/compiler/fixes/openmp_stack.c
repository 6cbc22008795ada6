/* Finds the local variables that a call of the OpenMP runtime is given, and moves them off the
 * stack. */
#include "compiler/fixes/openmp.h"
#include "support/text.h"

#include <string.h>

static bool is_derived_pointer(LLVMValueRef value) {
  return LLVMIsAAddrSpaceCastInst(value) || LLVMIsAGetElementPtrInst(value);
}

static LLVMValueRef base_of(LLVMValueRef pointer) {
  while (is_derived_pointer(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

/* Returns false if the list had the value already. */
static bool add_once(ferry_value_list *list, LLVMValueRef value) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] == value)
      return false;
  FERRY_PUSH(list, value);
  return true;
}

/* Clang keeps some addresses in variables of their own. `holders` has those that were searched. */
static void find_stored(LLVMValueRef holder, ferry_value_list *holders, ferry_value_list *found) {
  if (!add_once(holders, holder))
    return;
  FERRY_EACH_USE (use, holder) {
    LLVMValueRef user = LLVMGetUser(use);
    if (is_derived_pointer(user))
      find_stored(user, holders, found);
    if (!LLVMIsAStoreInst(user) || LLVMGetOperand(user, 1) != holder)
      continue;
    LLVMValueRef stored = base_of(LLVMGetOperand(user, 0));
    if (LLVMIsAAllocaInst(stored))
      add_once(found, stored);
    bool is_loaded_pointer =
        LLVMIsALoadInst(stored) && LLVMGetTypeKind(LLVMTypeOf(stored)) == LLVMPointerTypeKind;
    if (is_loaded_pointer && LLVMIsAAllocaInst(base_of(LLVMGetOperand(stored, 0))))
      find_stored(base_of(LLVMGetOperand(stored, 0)), holders, found);
  }
}

ferry_value_list ferry_openmp_listed_variables(LLVMValueRef list) {
  ferry_value_list holders = {0}, found = {0};
  if (LLVMIsAAllocaInst(base_of(list)))
    find_stored(base_of(list), &holders, &found);
  free((void *)holders.items);
  return found;
}

static bool marks_lifetime(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  return callee && ferry_after_prefix(ferry_name_of(callee), "llvm.lifetime.");
}

/* For AMD, a result or a large argument is passed by its address on the stack. */
LLVMValueRef ferry_openmp_movable_variable(LLVMValueRef pointer) {
  LLVMValueRef variable = LLVMIsAAllocaInst(base_of(pointer));
  if (variable && ferry_value_space(variable) == FERRY_PRIVATE_SPACE)
    FERRY_EACH_USE (use, variable)
      if (!LLVMIsAAddrSpaceCastInst(LLVMGetUser(use)) && !marks_lifetime(LLVMGetUser(use)))
        return NULL;
  return variable;
}

static bool calls(LLVMValueRef instruction, const char *name) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  return callee && !strcmp(ferry_name_of(callee), name);
}

LLVMValueRef ferry_openmp_kernel_start(LLVMValueRef function) {
  FERRY_EACH (instruction, ferry_first_instruction(function), LLVMGetNextInstruction)
    if (calls(instruction, "__kmpc_target_init"))
      return instruction;
  return NULL;
}

/* In a kernel, the runtime can be used only between its start and its end. */
static void place_at_start(LLVMBuilderRef builder, LLVMValueRef function) {
  ferry_position_at_entry(builder, function);
  if (!ferry_openmp_kernel_start(function))
    return;
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function));
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 0)));
}

static ferry_value_list ends_of(LLVMValueRef function) {
  bool is_kernel = ferry_openmp_kernel_start(function) != NULL;
  ferry_value_list ends = {0};
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (is_kernel ? calls(instruction, "__kmpc_target_deinit") : !!LLVMIsAReturnInst(instruction))
      FERRY_PUSH(&ends, instruction);
  return ends;
}

/* For AMD, clang casts each variable's address to a generic one. */
static void replace_variable(LLVMValueRef variable, LLVMValueRef memory) {
  FERRY_EACH_USE (use, variable) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAAddrSpaceCastInst(user))
      ferry_replace(user, memory);
    else if (marks_lifetime(user))
      LLVMInstructionEraseFromParent(user);
  }
  if (LLVMTypeOf(variable) == LLVMTypeOf(memory) || !LLVMGetFirstUse(variable))
    ferry_replace(variable, LLVMTypeOf(variable) == LLVMTypeOf(memory) ? memory : NULL);
}

/* A kernel stores its parameters before it starts. Only the code after the start reads them, so if
 * `variable` is among them, all that moves to where the builder is. */
static void sink_prologue(LLVMBuilderRef builder, LLVMValueRef variable) {
  LLVMValueRef function = ferry_function_of(variable), start = ferry_openmp_kernel_start(function);
  ferry_value_list prologue = {0};
  bool uses_variable = false;
  for (LLVMValueRef next = ferry_first_instruction(function); start && next != start;
       next = LLVMGetNextInstruction(next)) {
    if (LLVMIsAAllocaInst(next) ||
        (LLVMIsAAddrSpaceCastInst(next) && LLVMIsAAllocaInst(LLVMGetOperand(next, 0))))
      continue;
    FERRY_PUSH(&prologue, next);
    for (int i = 0; i < LLVMGetNumOperands(next); i++)
      uses_variable |= base_of(LLVMGetOperand(next, i)) == variable;
  }
  for (size_t i = 0; uses_variable && i < prologue.count; i++) {
    LLVMInstructionRemoveFromParent(prologue.items[i]);
    LLVMInsertIntoBuilder(builder, prologue.items[i]);
  }
  free((void *)prologue.items);
}

/* The runtime frees these in the reverse order, so this one comes before any that clang made. */
static void move_fixed(LLVMBuilderRef builder, LLVMValueRef variable, LLVMValueRef size,
                       const ferry_value_list *ends) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(variable));
  place_at_start(builder, ferry_function_of(variable));
  LLVMValueRef memory = ferry_build_call(builder, "__kmpc_alloc_shared",
                                         LLVMPointerTypeInContext(context, 0), FERRY_VALUES(size));
  sink_prologue(builder, variable);
  for (size_t i = 0; i < ends->count; i++) {
    ferry_builder_place(builder, ends->items[i]);
    ferry_build_call(builder, "__kmpc_free_shared", LLVMVoidTypeInContext(context),
                     FERRY_VALUES(memory, size));
  }
  replace_variable(variable, memory);
}

static void free_held(LLVMBuilderRef builder, LLVMValueRef holder) {
  LLVMValueRef memory = LLVMBuildLoad2(builder, LLVMGetAllocatedType(holder), holder, "");
  LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetTypeContext(LLVMTypeOf(holder)));
  ferry_build_call(builder, "__ferry_omp_free", nothing, FERRY_VALUES(memory));
}

/* The declaration may be in a loop, so it also frees the memory of its previous turn. */
static void move_variable_length(LLVMBuilderRef builder, LLVMValueRef variable,
                                 LLVMValueRef element_size, const ferry_value_list *ends) {
  LLVMTypeRef pointer = LLVMPointerTypeInContext(LLVMGetTypeContext(LLVMTypeOf(variable)), 0);
  ferry_position_at_entry(builder, ferry_function_of(variable));
  LLVMPositionBuilderBefore(builder, ferry_first_instruction(ferry_function_of(variable)));
  LLVMValueRef holder = LLVMBuildAlloca(builder, pointer, "");
  ferry_builder_place(builder, LLVMGetNextInstruction(holder));
  LLVMBuildStore(builder, LLVMConstNull(pointer), holder);

  ferry_builder_place(builder, variable);
  free_held(builder, holder);
  LLVMValueRef count =
      LLVMBuildIntCast2(builder, LLVMGetOperand(variable, 0), LLVMTypeOf(element_size), false, "");
  LLVMValueRef size = LLVMBuildMul(builder, count, element_size, "");
  LLVMValueRef memory = ferry_build_call(builder, "__ferry_omp_allocate", pointer, &size, 1);
  LLVMBuildStore(builder, memory, holder);
  for (size_t i = 0; i < ends->count; i++) {
    ferry_builder_place(builder, ends->items[i]);
    free_held(builder, holder);
  }
  replace_variable(variable, memory);
}

void ferry_openmp_move_off_stack(LLVMBuilderRef builder, LLVMValueRef variable) {
  LLVMValueRef function = ferry_function_of(variable);
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
  LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetModuleContext(module));
  ferry_value_list ends = ends_of(function);
  if (LLVMIsAConstantInt(LLVMGetOperand(variable, 0))) {
    move_fixed(builder, variable, LLVMConstInt(word, ferry_alloca_size(layout, variable), 0),
               &ends);
  } else {
    uint64_t element_size = LLVMABISizeOfType(layout, LLVMGetAllocatedType(variable));
    move_variable_length(builder, variable, LLVMConstInt(word, element_size, 0), &ends);
  }
  free((void *)ends.items);
}
