/* The NVPTX code generator moves at most 8 bytes at a time in a small copy or fill, and one byte at
 * a time from 128 bytes on. This pass uses the widest access that the alignment allows. */
#include "compiler/native/native.h"
#include "support/text.h"

#include <stdlib.h>

/* A batch of accesses does all its loads first, so that they are in flight together. */
enum { WIDEST = 16, BATCH = 8, MAX_UNROLLED_BATCHES = 2 };

struct transfer {
  LLVMBuilderRef builder;
  LLVMValueRef to, from; /* `from` is null for a fill */
  LLVMValueRef filling;
  LLVMTypeRef word;
  unsigned width;
};

static bool calls(LLVMValueRef instruction, const char *prefix) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  return callee && ferry_after_prefix(ferry_name_of(callee), prefix);
}

static bool is_plain_transfer(LLVMValueRef instruction) {
  return (calls(instruction, "llvm.memcpy.p") || calls(instruction, "llvm.memset.p")) &&
         LLVMIsNull(LLVMGetOperand(instruction, 3)); /* not volatile */
}

static unsigned alignment_of(LLVMValueRef call, unsigned operand) {
  LLVMAttributeRef alignment = ferry_attribute_get(call, operand + 1, "align");
  return alignment ? FERRY_MIN(LLVMGetEnumAttributeValue(alignment), WIDEST) : 1;
}

static LLVMValueRef at(const struct transfer *transfer, LLVMValueRef base, LLVMValueRef index) {
  return LLVMBuildInBoundsGEP2(transfer->builder, transfer->word, base, &index, 1, "");
}

/* Moves `count` words, at most a batch, from word number `first` on. */
static void move_words(const struct transfer *transfer, LLVMValueRef first, unsigned count) {
  LLVMBuilderRef builder = transfer->builder;
  LLVMValueRef indexes[BATCH], words[BATCH];
  for (unsigned i = 0; i < count; i++) {
    indexes[i] = LLVMBuildAdd(builder, first, LLVMConstInt(LLVMTypeOf(first), i, false), "");
    words[i] = transfer->filling;
    if (transfer->from) {
      words[i] =
          LLVMBuildLoad2(builder, transfer->word, at(transfer, transfer->from, indexes[i]), "");
      LLVMSetAlignment(words[i], transfer->width);
    }
  }
  for (unsigned i = 0; i < count; i++)
    LLVMSetAlignment(LLVMBuildStore(builder, words[i], at(transfer, transfer->to, indexes[i])),
                     transfer->width);
}

/* Before `call`, builds a loop that moves the first `end` words, `step` in each turn. */
static void move_in_loop(const struct transfer *transfer, LLVMValueRef call, LLVMValueRef end,
                         unsigned step) {
  LLVMBuilderRef builder = transfer->builder;
  LLVMTypeRef type = LLVMTypeOf(end);
  LLVMBasicBlockRef before = ferry_builder_split(builder, call);
  LLVMBasicBlockRef after = LLVMGetInstructionParent(call);
  LLVMBasicBlockRef loop = LLVMInsertBasicBlockInContext(LLVMGetTypeContext(type), after, "");
  ferry_builder_place(builder, call);
  LLVMPositionBuilderAtEnd(builder, before);
  LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, end, ""), after, loop);

  LLVMPositionBuilderAtEnd(builder, loop);
  LLVMValueRef index = LLVMBuildPhi(builder, type, "");
  move_words(transfer, index, step);
  LLVMValueRef next = LLVMBuildAdd(builder, index, LLVMConstInt(type, step, false), "");
  LLVMAddIncoming(index, (LLVMValueRef[]){LLVMConstNull(type), next},
                  (LLVMBasicBlockRef[]){before, loop}, 2);
  LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, end, ""), loop, after);
  ferry_builder_place(builder, call);
}

static void move_known_count(const struct transfer *transfer, LLVMValueRef call,
                             LLVMValueRef words) {
  LLVMTypeRef type = LLVMTypeOf(words);
  uint64_t count = LLVMConstIntGetZExtValue(words), done = 0;
  if (count > MAX_UNROLLED_BATCHES * BATCH) {
    done = count - count % BATCH;
    move_in_loop(transfer, call, LLVMConstInt(type, done, false), BATCH);
  }
  for (; done < count; done += BATCH)
    move_words(transfer, LLVMConstInt(type, done, false), FERRY_MIN(count - done, BATCH));
}

static LLVMValueRef repeat_byte(const struct transfer *transfer, LLVMValueRef byte) {
  LLVMBuilderRef builder = transfer->builder;
  LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(transfer->word));
  LLVMValueRef four = LLVMBuildMul(builder, LLVMBuildZExt(builder, byte, i32, ""),
                                   LLVMConstInt(i32, 0x01010101, false), "");
  if (transfer->width <= 4)
    return LLVMBuildTrunc(builder, four, transfer->word, "");
  LLVMValueRef word = LLVMGetPoison(transfer->word);
  for (unsigned i = 0; i < transfer->width / 4; i++)
    word = LLVMBuildInsertElement(builder, word, four, LLVMConstInt(i32, i, false), "");
  return word;
}

static void widen(LLVMBuilderRef builder, LLVMValueRef call) {
  struct transfer transfer = {builder, LLVMGetOperand(call, 0), .width = alignment_of(call, 0)};
  if (calls(call, "llvm.memcpy.")) {
    transfer.from = LLVMGetOperand(call, 1);
    transfer.width = FERRY_MIN(transfer.width, alignment_of(call, 1));
  }
  if (transfer.width == 1)
    return;
  LLVMValueRef size = LLVMGetOperand(call, 2);
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(size));
  transfer.word = transfer.width > 4
                      ? LLVMVectorType(LLVMInt32TypeInContext(context), transfer.width / 4)
                      : LLVMIntTypeInContext(context, 8 * transfer.width);
  ferry_builder_place(builder, call);
  if (!transfer.from)
    transfer.filling = repeat_byte(&transfer, LLVMGetOperand(call, 1));

  LLVMValueRef width = LLVMConstInt(LLVMTypeOf(size), transfer.width, false);
  LLVMValueRef words = LLVMBuildUDiv(builder, size, width, "");
  if (LLVMIsAConstantInt(words))
    move_known_count(&transfer, call, words);
  else
    move_in_loop(&transfer, call, words, 1);

  /* The call stays for the bytes after the last whole word. */
  LLVMValueRef rest = LLVMBuildURem(builder, size, width, "");
  if (LLVMIsNull(rest)) {
    LLVMInstructionEraseFromParent(call);
    return;
  }
  for (unsigned operand = 0; operand < (transfer.from ? 2 : 1); operand++) {
    LLVMSetOperand(call, operand, at(&transfer, LLVMGetOperand(call, operand), words));
    ferry_attribute_remove_at(call, operand + 1, "align");
    ferry_attribute_remove_at(call, operand + 1, "dereferenceable");
  }
  LLVMSetOperand(call, 2, rest);
}

ferry_status ferry_native_widen_copies(LLVMModuleRef module) {
  ferry_value_list transfers = {0};
  ferry_values_collect(module, is_plain_transfer, &transfers);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (size_t i = 0; i < transfers.count; i++)
    widen(builder, transfers.items[i]);
  LLVMDisposeBuilder(builder);
  free((void *)transfers.items);
  return NULL;
}
