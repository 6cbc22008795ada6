/* A pair of halves or four bytes that fill an aligned word are loaded and stored as that word.
 * Neighbouring lanes then mostly have neighbouring words, where their elements would lie apart. */
#include "compiler/lanes/program.h"

enum { WORD_BITS = 32, WORD_BYTES = 4 };

/* The type that a plain, aligned access moves, if its elements are narrower than a word; or null.
 */
static LLVMTypeRef narrow_type_of(LLVMTargetDataRef layout, LLVMValueRef ir) {
  if ((!LLVMIsALoadInst(ir) && !LLVMIsAStoreInst(ir)) || lanes_is_ordered(ir) ||
      LLVMGetAlignment(ir) < WORD_BYTES || lanes_is_private(ferry_pointer_of(ir)))
    return NULL;
  LLVMTypeRef type = LLVMTypeOf(LLVMIsAStoreInst(ir) ? LLVMGetOperand(ir, 0) : ir);
  LLVMTypeRef element =
      LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
  uint64_t bits = lanes_is_plain(element) ? LLVMSizeOfTypeInBits(layout, element) : 0;
  return bits == 8 || bits == 16 ? type : NULL;
}

static LLVMValueRef word_at(const struct ferry_lowering *lowering, LLVMValueRef access,
                            unsigned first_bit) {
  return ferry_build_offset(lowering->builder, ferry_pointer_of(access), first_bit / 8);
}

static void load_words(const struct ferry_lowering *lowering, LLVMValueRef load, unsigned bits) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMTypeRef type = LLVMTypeOf(load);
  LLVMValueRef result = LLVMGetPoison(type), word = NULL;
  for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
    if (i * bits % WORD_BITS == 0)
      word = LLVMBuildLoad2(builder, lowering->i32, word_at(lowering, load, i * bits), "");
    LLVMValueRef element =
        LLVMBuildLShr(builder, word, lanes_number(lowering->i32, i * bits % WORD_BITS), "");
    element = LLVMBuildTrunc(builder, element, LLVMIntTypeInContext(lowering->context, bits), "");
    element = LLVMBuildBitCast(builder, element, LLVMGetElementType(type), "");
    result = LLVMBuildInsertElement(builder, result, element, lanes_number(lowering->i32, i), "");
  }
  ferry_replace(load, result);
}

static void store_words(const struct ferry_lowering *lowering, LLVMValueRef store, unsigned bits) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef vector = LLVMGetOperand(store, 0), word = NULL;
  for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++) {
    unsigned shift = i * bits % WORD_BITS;
    LLVMValueRef element =
        LLVMBuildExtractElement(builder, vector, lanes_number(lowering->i32, i), "");
    /* An element that was never set must not spoil the others. */
    element = LLVMBuildFreeze(builder, element, "");
    element = LLVMBuildBitCast(builder, element, LLVMIntTypeInContext(lowering->context, bits), "");
    element = LLVMBuildZExt(builder, element, lowering->i32, "");
    element = LLVMBuildShl(builder, element, lanes_number(lowering->i32, shift), "");
    word = shift ? LLVMBuildOr(builder, word, element, "") : element;
    if (shift + bits == WORD_BITS)
      LLVMBuildStore(builder, word, word_at(lowering, store, i * bits - shift));
  }
  ferry_replace(store, NULL);
}

static void access_words_in(const struct lanes_kernel *kernel) {
  const struct ferry_lowering *lowering = kernel->lowering;
  bool has_elements = false;
  FERRY_EACH_INSTRUCTION (ir, kernel->function) {
    LLVMTypeRef type = narrow_type_of(kernel->layout, ir);
    has_elements |= type && lanes_is_plain(type);
  }
  /* With no machine in mind, LLVM joins only aligned accesses that have no gaps between them. */
  if (has_elements)
    ferry_function_run(kernel->function, NULL, "load-store-vectorizer");
  FERRY_EACH_INSTRUCTION (ir, kernel->function) {
    LLVMTypeRef type = narrow_type_of(kernel->layout, ir);
    if (!type || LLVMSizeOfTypeInBits(kernel->layout, type) % WORD_BITS)
      continue;
    unsigned bits = LLVMSizeOfTypeInBits(kernel->layout, LLVMGetElementType(type));
    ferry_builder_place(lowering->builder, ir);
    (LLVMIsALoadInst(ir) ? load_words : store_words)(lowering, ir, bits);
  }
}

const char *lanes_access_words(struct lanes_program *program) {
  for (size_t i = 0; i < program->count; i++)
    access_words_in(&program->kernels[i]);
  return NULL;
}
