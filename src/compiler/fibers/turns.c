/* A thread runs until it gives way, so a loop that waits for another thread must give way now and
 * then. Every loop does, unless ir/waits.c proves that it ends without help. A loop that never
 * waits pays for one counter. */
#include "compiler/fibers/turns.h"

#include "abi/lowered.h"
#include "compiler/fibers/passes.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/simt.h"
#include "compiler/ir/waits.h"

#include <llvm-c/DebugInfo.h>

/* The turns between two waits, as powers of two. The lanes of a warp that all retry a
 * compare-and-swap on one word need up to 64. */
enum { IDLE_PATIENCE = 4, ORDERED_PATIENCE = 128, PLAIN_PATIENCE = 4096 };

struct counted_loop {
  LLVMBasicBlockRef header;
  LLVMValueRef counter;
  unsigned waits;
};

struct search {
  LLVMValueRef function;
  LLVMBuilderRef builder;
  LLVMTypeRef i32;
  FERRY_LIST(struct counted_loop) found;
};

static void add_counter(const struct ferry_loop *loop, void *data) {
  struct search *search = data;
  LLVMBuilderRef builder = search->builder;
  struct counted_loop counted = {.header = ferry_loop_header(loop)};
  if (!ferry_loop_may_wait(loop, &counted.waits))
    return;
  LLVMPositionBuilderBefore(builder, ferry_first_instruction(search->function));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  counted.counter = LLVMBuildAlloca(builder, search->i32, "turns");
  for (size_t i = 0; i < loop->count; i++) {
    const ferry_index_list *before = &loop->blocks->predecessors[loop->members[i]];
    for (size_t j = 0; j < before->count; j++) {
      if (loop->inside[before->items[j]])
        continue;
      LLVMBasicBlockRef outside = loop->blocks->items[before->items[j]];
      ferry_builder_place(builder, LLVMGetBasicBlockTerminator(outside));
      LLVMBuildStore(builder, LLVMConstNull(search->i32), counted.counter);
    }
  }
  FERRY_PUSH(&search->found, counted);
}

static unsigned patience_of(unsigned waits) {
  if (waits & (FERRY_WAIT_IDLE | FERRY_WAIT_SLEEPS))
    return IDLE_PATIENCE;
  return waits & FERRY_WAIT_ORDERED ? ORDERED_PATIENCE : PLAIN_PATIENCE;
}

/* After a wait the count starts from the patience, not from 0. That tells the first wait from the
 * later ones, and a thread that is stuck has the same state at each of those. */
static void count_turn(const struct search *search, const struct counted_loop *loop) {
  LLVMBuilderRef builder = search->builder;
  LLVMValueRef first = ferry_first_after_phis(loop->header);
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(LLVMGetBasicBlockTerminator(loop->header));
  ferry_builder_split(builder, first);
  LLVMSetCurrentDebugLocation2(builder, location);
  unsigned turns = patience_of(loop->waits);
  LLVMValueRef patience = LLVMConstInt(search->i32, turns, false);
  LLVMValueRef count = LLVMBuildLoad2(builder, search->i32, loop->counter, "");
  count = LLVMBuildAdd(builder, count, LLVMConstInt(search->i32, 1, false), "");
  LLVMBuildStore(builder, count, loop->counter);
  LLVMValueRef rest = LLVMBuildAnd(builder, count, LLVMConstInt(search->i32, turns - 1, false), "");
  LLVMBasicBlockRef wait =
      LLVMInsertBasicBlockInContext(LLVMGetBuilderContext(builder), loop->header, "wait");
  LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, rest, ""), wait, loop->header);

  LLVMPositionBuilderAtEnd(builder, wait);
  LLVMBuildStore(builder, patience, loop->counter);
  LLVMValueRef arguments[] = {LLVMConstInt(search->i32, loop->waits, false),
                              LLVMBuildICmp(builder, LLVMIntUGT, count, patience, "")};
  ferry_simt_call(builder, FERRY_SIMT_WAIT, arguments);
  LLVMBuildBr(builder, loop->header);
}

void ferry_turns_count_in(LLVMValueRef function) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
  struct search search = {.function = function,
                          .builder = builder,
                          .i32 = LLVMInt32TypeInContext(LLVMGetBuilderContext(builder))};
  ferry_loops_visit(function, add_counter, &search);
  for (size_t i = 0; i < search.found.count; i++)
    count_turn(&search, &search.found.items[i]);
  free(search.found.items);
  LLVMDisposeBuilder(builder);
}

bool ferry_turns_forget_in(LLVMValueRef function) {
  bool found = false;
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (ferry_simt_op_of(instruction) == FERRY_SIMT_WAIT) {
      ferry_replace(instruction, NULL);
      found = true;
    }
  return found;
}

static ferry_status count_turns(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    ferry_turns_count_in(function);
  return NULL;
}

const struct ferry_pass ferry_turns_passes[] = {{"count-turns", .module = count_turns}, {0}};
