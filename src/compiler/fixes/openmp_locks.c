/* The lanes of an AMD wave run in lock step. If one spins for a lock that another holds, the holder
 * never runs again. Clang avoids that for `critical` but not for omp_set_lock.
 *
 * This mend finds the code from a call that sets a lock to where all locks are unset again, and
 * puts it in a loop that lets the lanes in one at a time. A call for which it cannot find that code
 * stays as it is, and the runtime stops the kernel if that call would deadlock. */
#include "compiler/fixes/openmp.h"
#include "compiler/ir/blocks.h"
#include "compiler/ir/module.h"
#include "support/text.h"

#include <string.h>

enum { MAX_WRAPPER_DEPTH = 8, NOT_HELD = 0 };

static const struct lock_routine {
  const char *set, *set_in_turn, *unset;
} routines[] = {
    {"omp_set_lock", "__ferry_omp_set_lock_in_turn", "omp_unset_lock"},
    {"omp_set_nest_lock", "__ferry_omp_set_nest_lock_in_turn", "omp_unset_nest_lock"},
    {FERRY_OPENMP_BEGIN_COMBINING, "__ferry_omp_begin_combining_in_turn",
     FERRY_OPENMP_END_COMBINING},
};

/* These wait for other lanes, or make the number of locks held unknown. */
static const char *const obstacles[] = {
    "__kmpc_barrier",     "__kmpc_cancel_barrier", "__kmpc_copyprivate",
    "__kmpc_dispatch_",   "__kmpc_nvptx_",         "omp_test_lock",
    "omp_test_nest_lock", "ompx_sync_block",       NULL};

static const char *callee_name(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  return callee ? ferry_name_of(callee) : "";
}

/* By how much the instruction changes the number of locks that the thread holds. */
static int change_of(LLVMValueRef instruction) {
  const char *name = callee_name(instruction);
  for (size_t i = 0; *name && i < FERRY_COUNT(routines); i++) {
    if (!strcmp(name, routines[i].set) || !strcmp(name, routines[i].set_in_turn))
      return 1;
    if (!strcmp(name, routines[i].unset))
      return -1;
  }
  return 0;
}

/* --- Wrappers, such as the constructor and the destructor of a guard. */

static bool only_sets_or_unsets(LLVMValueRef function) {
  bool sets = false, unsets = false;
  FERRY_EACH_INSTRUCTION (instruction, function) {
    sets |= change_of(instruction) > 0;
    unsets |= change_of(instruction) < 0;
  }
  return sets != unsets;
}

/* Returns whether any function is newly marked. */
static bool mark_wrappers(LLVMModuleRef module) {
  bool marked = false;
  FERRY_EACH_FUNCTION (function, module) {
    if (!only_sets_or_unsets(function))
      continue;
    ferry_value_list calls = ferry_calls_of(function);
    marked |= calls.count > 0;
    for (size_t i = 0; i < calls.count; i++) {
      ferry_attribute_remove(calls.items[i], "noinline");
      ferry_attribute_add(calls.items[i], LLVMAttributeFunctionIndex, "alwaysinline");
    }
    free((void *)calls.items);
  }
  return marked;
}

/* --- The code that holds a lock. */

static LLVMBasicBlockRef split_before(LLVMBuilderRef builder, LLVMValueRef instruction) {
  LLVMBasicBlockRef before = ferry_builder_split(builder, instruction);
  LLVMPositionBuilderAtEnd(builder, before);
  LLVMBuildBr(builder, LLVMGetInstructionParent(instruction));
  return before;
}

static void run_even_unoptimised(LLVMValueRef function, const char *pass) {
  bool is_optnone = ferry_attribute_get(function, LLVMAttributeFunctionIndex, "optnone") != NULL;
  ferry_attribute_remove(function, "optnone");
  ferry_function_run(function, NULL, pass);
  if (is_optnone)
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, "optnone");
}

/* Puts each call of a lock routine in a block of its own, and keeps values in memory between
 * blocks, so that branches can be changed freely. */
static void prepare(LLVMBuilderRef builder, LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function) {
    if (!change_of(instruction))
      continue;
    split_before(builder, instruction);
    split_before(builder, LLVMGetNextInstruction(instruction));
  }
  run_even_unoptimised(function, "reg2mem");
}

struct region {
  struct ferry_blocks blocks;
  size_t start;
  int *held;             /* by block: the locks held when it starts; NOT_HELD if it is outside */
  ferry_value_list ends; /* the branches after which no lock is held */
};

/* Returns false if the number of locks held is not the same on all paths, or never returns to 0. */
static bool explore_block(struct region *region, size_t index, ferry_index_list *pending) {
  LLVMBasicBlockRef block = region->blocks.items[index];
  int held = region->held[index];
  FERRY_EACH (instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
    if (LLVMIsAReturnInst(instruction) || ferry_has_any_prefix(callee_name(instruction), obstacles))
      return false;
    held += change_of(instruction);
  }
  if (held == NOT_HELD) {
    FERRY_PUSH(&region->ends, LLVMGetBasicBlockTerminator(block));
    return true;
  }
  const ferry_index_list *successors = &region->blocks.successors[index];
  for (size_t i = 0; i < successors->count; i++) {
    size_t next = successors->items[i];
    if (next == region->start || (region->held[next] != NOT_HELD && region->held[next] != held))
      return false;
    if (region->held[next] == NOT_HELD)
      FERRY_PUSH(pending, next);
    region->held[next] = held;
  }
  return true;
}

static bool has_one_entry(const struct region *region) {
  for (size_t i = 0; i < region->blocks.count; i++) {
    const ferry_index_list *predecessors = &region->blocks.predecessors[i];
    for (size_t j = 0; region->held[i] != NOT_HELD && j < predecessors->count; j++)
      if (predecessors->items[j] != region->start &&
          region->held[predecessors->items[j]] == NOT_HELD)
        return false;
  }
  return true;
}

static bool explore(struct region *region) {
  ferry_index_list pending = {0};
  FERRY_PUSH(&pending, region->start);
  bool is_sound = true;
  while (is_sound && pending.count)
    is_sound = explore_block(region, pending.items[--pending.count], &pending);
  free(pending.items);
  return is_sound && region->ends.count && has_one_entry(region);
}

/* --- The loop. */

/* Asks the runtime a question about the lanes that have not had their turn. */
static LLVMValueRef ask_wave(LLVMBuilderRef builder, const char *question, LLVMValueRef end_taken) {
  LLVMTypeRef number = LLVMGetAllocatedType(end_taken);
  LLVMValueRef is_done = LLVMBuildLoad2(builder, number, end_taken, "");
  LLVMValueRef answer = ferry_build_call(builder, question, number, FERRY_VALUES(is_done));
  ferry_attribute_add(LLVMGetCalledValue(answer), LLVMAttributeFunctionIndex, "convergent");
  return LLVMBuildIsNotNull(builder, answer, "");
}

/* `end_taken` is 0 until the lane has had its turn, and then says where the lane goes on. */
static void take_turns(LLVMBuilderRef builder, LLVMValueRef set, const ferry_value_list *ends) {
  LLVMValueRef function = ferry_function_of(set);
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(set));
  LLVMTypeRef number = LLVMInt32TypeInContext(context);
  ferry_position_at_entry(builder, function);
  LLVMValueRef end_taken = LLVMBuildAlloca(builder, number, "end_taken");

  LLVMBasicBlockRef entry = ferry_builder_split(builder, set);
  LLVMBasicBlockRef body = LLVMGetInstructionParent(set);
  LLVMBasicBlockRef turn = LLVMInsertBasicBlockInContext(context, body, "turn");
  LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(context, function, "next_turn");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(context, function, "turns_done");
  ferry_builder_place(builder, set);
  LLVMPositionBuilderAtEnd(builder, entry);
  LLVMBuildStore(builder, LLVMConstNull(number), end_taken);
  LLVMBuildBr(builder, turn);
  LLVMPositionBuilderAtEnd(builder, turn);
  LLVMBuildCondBr(builder, ask_wave(builder, "__ferry_omp_has_turn", end_taken), body, next);
  LLVMPositionBuilderAtEnd(builder, next);
  LLVMBuildCondBr(builder, ask_wave(builder, "__ferry_omp_any_waits", end_taken), turn, done);

  LLVMPositionBuilderAtEnd(builder, done);
  LLVMValueRef taken = LLVMBuildLoad2(builder, number, end_taken, "");
  LLVMValueRef choice = LLVMBuildSwitch(builder, taken, LLVMGetSuccessor(ends->items[0], 0), 0);
  for (size_t i = 0; i < ends->count; i++) {
    LLVMValueRef label = LLVMConstInt(number, i + 1, false);
    if (i > 0)
      LLVMAddCase(choice, label, LLVMGetSuccessor(ends->items[i], 0));
    ferry_builder_place(builder, ends->items[i]);
    LLVMBuildStore(builder, label, end_taken);
    LLVMSetSuccessor(ends->items[i], 0, next);
  }
}

static void mend_call(LLVMBuilderRef builder, LLVMValueRef set, const char *set_in_turn) {
  struct region region = {.blocks = ferry_blocks_build(ferry_function_of(set))};
  region.start = ferry_blocks_index(&region.blocks, LLVMGetInstructionParent(set));
  region.held = ferry_alloc(region.blocks.count, sizeof *region.held);
  if (explore(&region)) {
    take_turns(builder, set, &region.ends);
    LLVMValueRef lock = LLVMGetOperand(set, 0);
    ferry_builder_place(builder, set);
    ferry_build_call(builder, set_in_turn, LLVMTypeOf(set), &lock, LLVMGetNumArgOperands(set));
    LLVMInstructionEraseFromParent(set);
  }
  free(region.held);
  free((void *)region.ends.items);
  ferry_blocks_free(&region.blocks);
}

static bool has_calls_to_mend(LLVMModuleRef module) {
  for (size_t i = 0; i < FERRY_COUNT(routines); i++) {
    LLVMValueRef set = LLVMGetNamedFunction(module, routines[i].set);
    if (set && LLVMGetFirstUse(set))
      return true;
  }
  return false;
}

ferry_status ferry_fix_openmp_locks(LLVMModuleRef module) {
  if (!has_calls_to_mend(module))
    return NULL;
  for (int depth = 0; depth < MAX_WRAPPER_DEPTH && mark_wrappers(module); depth++)
    FERRY_TRY(ferry_module_run(module, NULL, "always-inline"));

  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  struct ferry_table prepared = {0};
  for (size_t i = 0; i < FERRY_COUNT(routines); i++) {
    ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, routines[i].set));
    for (size_t j = 0; j < calls.count; j++) {
      LLVMValueRef function = ferry_function_of(calls.items[j]);
      if (!ferry_table_get(&prepared, (void *)&function, sizeof function))
        prepare(builder, function);
      ferry_table_put(&prepared, (void *)&function, sizeof function, function);
      mend_call(builder, calls.items[j], routines[i].set_in_turn);
    }
    free((void *)calls.items);
  }
  /* Later passes follow addresses, which must not be left in memory. */
  FERRY_EACH_FUNCTION (function, module)
    if (ferry_table_get(&prepared, (void *)&function, sizeof function))
      run_even_unoptimised(function, "mem2reg");
  ferry_table_free(&prepared);
  LLVMDisposeBuilder(builder);
  return NULL;
}
