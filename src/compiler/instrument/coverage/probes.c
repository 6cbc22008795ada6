/* Counts how often each stretch of the user's code runs, and which way each branch goes. */
#include "abi/profiled.h"
#include "compiler/instrument/passes.h"
#include "compiler/instrument/tools.h"

#include <llvm-c/DebugInfo.h>

struct pass {
  struct ferry_lowering *lowering;
  struct ferry_constants constants;
  ferry_value_list probes;
  LLVMValueRef function;
};

static LLVMValueRef add_counter(struct pass *pass) {
  return ferry_constants_variable(&pass->constants,
                                  FERRY_VALUES(LLVMConstNull(pass->lowering->i64)));
}

/* Kernels of several streams may run at once. */
static void count_before(struct pass *pass, LLVMValueRef instruction, LLVMValueRef counter) {
  ferry_builder_place(pass->lowering->builder, instruction);
  LLVMBuildAtomicRMW(pass->lowering->builder, LLVMAtomicRMWBinOpAdd, counter,
                     LLVMConstInt(pass->lowering->i64, 1, false), LLVMAtomicOrderingMonotonic,
                     false);
}

static void add_probe(struct pass *pass, LLVMValueRef frame, LLVMValueRef counter,
                      enum ferry_probe_kind kind) {
  LLVMValueRef number = LLVMConstInt(pass->lowering->i64, kind, false);
  FERRY_PUSH(&pass->probes, LLVMConstStructInContext(pass->lowering->context,
                                                     FERRY_VALUES(frame, counter, number), false));
}

static void probe_branch(struct pass *pass, LLVMValueRef branch, LLVMValueRef frame) {
  LLVMValueRef taken = add_counter(pass), passed = add_counter(pass);
  add_probe(pass, frame, taken, FERRY_PROBE_TRUE);
  add_probe(pass, frame, passed, FERRY_PROBE_FALSE);
  ferry_builder_place(pass->lowering->builder, branch);
  count_before(
      pass, branch,
      LLVMBuildSelect(pass->lowering->builder, LLVMGetCondition(branch), taken, passed, ""));
}

/* A thread may never come back from such a call. */
static bool ends_stretch(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  return LLVMIsACallInst(instruction) && !(callee && LLVMIsDeclaration(callee));
}

/* `counter` is null unless the block's first stretch has one already. */
static void probe_block(struct pass *pass, LLVMBasicBlockRef block, LLVMValueRef counter) {
  LLVMMetadataRef last = NULL;
  FERRY_EACH (instruction, ferry_first_after_phis(block), LLVMGetNextInstruction) {
    bool branches = LLVMIsABranchInst(instruction);
    /* A jump has the line of a closing brace. */
    if (!LLVMGetDebugLocLine(instruction) || (branches && !LLVMIsConditional(instruction)))
      continue;
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    LLVMValueRef frame = ferry_constants_frame(&pass->constants, pass->function, location);
    if (!counter)
      count_before(pass, instruction, counter = add_counter(pass));
    if (!last || LLVMDILocationGetLine(last) != LLVMDILocationGetLine(location) ||
        LLVMDILocationGetScope(last) != LLVMDILocationGetScope(location))
      add_probe(pass, frame, counter, FERRY_PROBE_LINE);
    last = location;
    if (branches)
      probe_branch(pass, instruction, frame);
    if (ends_stretch(instruction)) {
      counter = NULL;
      last = NULL;
    }
  }
}

static void probe_function(struct pass *pass, LLVMValueRef function) {
  LLVMMetadataRef scope = LLVMGetSubprogram(function);
  if (!scope)
    return;
  pass->function = function;
  LLVMValueRef entries = add_counter(pass);
  FERRY_AUTO_FREE char *symbol = ferry_plain_symbol(function);
  add_probe(pass,
            ferry_constants_declaration(&pass->constants, symbol, LLVMDIScopeGetFile(scope),
                                        LLVMDISubprogramGetLine(scope)),
            entries, FERRY_PROBE_FUNCTION);
  FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
    probe_block(pass, block, block == LLVMGetEntryBasicBlock(function) ? entries : NULL);
  LLVMValueRef first = ferry_first_instruction(function);
  while (LLVMIsAAllocaInst(first))
    first = LLVMGetNextInstruction(first);
  count_before(pass, first, entries);
  ferry_attribute_remove(function, "memory");
}

ferry_status ferry_coverage_instrument(struct ferry_lowering *lowering) {
  struct pass pass = {.lowering = lowering, .constants = {.module = lowering->module}};
  FERRY_EACH_FUNCTION (function, lowering->module)
    if (ferry_is_users_function(function))
      probe_function(&pass, function);
  LLVMValueRef count = LLVMConstInt(lowering->i64, pass.probes.count, false);
  lowering->checked = ferry_constants_record(
      &pass.constants, FERRY_VALUES(ferry_constants_table(&pass.constants, &pass.probes), count));
  ferry_constants_free(&pass.constants);
  return NULL;
}
