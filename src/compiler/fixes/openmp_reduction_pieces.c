/* Clang 22 writes two callbacks for a reduction, which move each item in pieces: between the lanes
 * of a warp, and between warps. Both go wrong for an item that is no plain number of 4 or 8 bytes:
 *
 * - the first stores a piece of 1 or 2 bytes as 4;
 * - the second takes such a piece from the item's start, and not from its end;
 * - both assume that a piece is aligned to its size.
 *
 * The callbacks that copy whole items assume that a struct is aligned to 8. */
#include "compiler/fixes/openmp.h"
#include "support/text.h"

static bool calls_shuffle(LLVMValueRef value) {
  LLVMValueRef callee = LLVMIsAInstruction(value) ? ferry_callee_of(value) : NULL;
  return callee && ferry_after_prefix(ferry_name_of(callee), "__kmpc_shuffle_int");
}

/* If `pointer` was read from a list of items, its place there; else -1. */
static long place_in_list(LLVMValueRef pointer) {
  LLVMValueRef slot = LLVMIsALoadInst(pointer) ? LLVMGetOperand(pointer, 0) : NULL;
  if (!LLVMIsAGetElementPtrInst(slot) || LLVMGetNumOperands(slot) != 3 ||
      !LLVMIsAConstantInt(LLVMGetOperand(slot, 2)))
    return -1;
  return (long)LLVMConstIntGetZExtValue(LLVMGetOperand(slot, 2));
}

/* The item that a piece lies in. A loop's pointer starts as its first operand. */
static LLVMValueRef item_of(LLVMValueRef pointer) {
  while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAPHINode(pointer) ||
         LLVMIsAAddrSpaceCastInst(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

typedef FERRY_LIST(LLVMTypeRef) type_list;

/* The first callback computes each item's end before anything else. */
static type_list item_types(LLVMValueRef shuffle) {
  type_list types = {0};
  FERRY_EACH_INSTRUCTION (end, shuffle)
    if (LLVMIsAGetElementPtrInst(end) && place_in_list(LLVMGetOperand(end, 0)) == (long)types.count)
      FERRY_PUSH(&types, LLVMGetGEPSourceElementType(end));
  return types;
}

static void limit_alignment(LLVMValueRef access, unsigned most) {
  LLVMSetAlignment(access, FERRY_MIN(LLVMGetAlignment(access), most));
}

static void mend_shuffle(LLVMBuilderRef builder, LLVMValueRef function, const type_list *types,
                         LLVMTargetDataRef layout) {
  FERRY_EACH_INSTRUCTION (store, function) {
    LLVMValueRef call = LLVMIsAStoreInst(store) ? LLVMGetOperand(store, 0) : NULL;
    if (!call || !calls_shuffle(call))
      continue;
    LLVMValueRef load = LLVMGetOperand(call, 0);
    load = LLVMIsACastInst(load) ? LLVMGetOperand(load, 0) : load;
    long place = LLVMIsALoadInst(load) ? place_in_list(item_of(LLVMGetOperand(load, 0))) : -1;
    if (place < 0 || (size_t)place >= types->count)
      continue;
    ferry_builder_place(builder, store);
    LLVMSetOperand(store, 0, LLVMBuildTruncOrBitCast(builder, call, LLVMTypeOf(load), ""));
    limit_alignment(load, LLVMABIAlignmentOfType(layout, types->items[place]));
    limit_alignment(store, LLVMGetAlignment(load));
  }
}

static void mend_gather(LLVMBuilderRef builder, LLVMValueRef function, const type_list *types,
                        LLVMTargetDataRef layout) {
  FERRY_EACH_INSTRUCTION (access, function) {
    LLVMValueRef pointer = ferry_pointer_of(access);
    long place = pointer ? place_in_list(item_of(pointer)) : -1;
    if (place < 0 || (size_t)place >= types->count)
      continue;
    bool stores = LLVMIsAStoreInst(access);
    LLVMTypeRef piece = LLVMTypeOf(stores ? LLVMGetOperand(access, 0) : access);
    uint64_t bytes = LLVMABISizeOfType(layout, piece);
    /* The pieces have 4 bytes, then 2, then 1. */
    uint64_t offset = LLVMABISizeOfType(layout, types->items[place]) & -(2 * bytes);
    ferry_builder_place(builder, access);
    if (bytes < sizeof(uint32_t) && offset)
      LLVMSetOperand(access, stores, ferry_build_offset(builder, pointer, (int64_t)offset));
    limit_alignment(access, LLVMABIAlignmentOfType(layout, types->items[place]));
  }
}

static void mend_copies(LLVMValueRef function, const type_list *types, LLVMTargetDataRef layout) {
  FERRY_EACH_INSTRUCTION (copy, function) {
    if (!LLVMIsAMemCpyInst(copy))
      continue;
    long place =
        FERRY_MAX(place_in_list(LLVMGetOperand(copy, 0)), place_in_list(LLVMGetOperand(copy, 1)));
    for (unsigned side = 1; side <= 2 && place >= 0 && (size_t)place < types->count; side++)
      LLVMSetInstrParamAlignment(copy, side, LLVMABIAlignmentOfType(layout, types->items[place]));
  }
}

static void mend_calls(LLVMModuleRef module, const char *name, unsigned list) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, name));
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef shuffle = LLVMGetOperand(calls.items[i], list + 1);
    LLVMValueRef gather = LLVMGetOperand(calls.items[i], list + 2);
    if (!LLVMIsAFunction(shuffle) || !LLVMIsAFunction(gather))
      continue;
    type_list types = item_types(shuffle);
    mend_shuffle(builder, shuffle, &types, LLVMGetModuleDataLayout(module));
    mend_gather(builder, gather, &types, LLVMGetModuleDataLayout(module));
    for (unsigned k = list + 1; k < LLVMGetNumArgOperands(calls.items[i]); k++)
      if (LLVMIsAFunction(LLVMGetOperand(calls.items[i], k)))
        mend_copies(LLVMGetOperand(calls.items[i], k), &types, LLVMGetModuleDataLayout(module));
    free((void *)types.items);
  }
  free((void *)calls.items);
  LLVMDisposeBuilder(builder);
}

ferry_status ferry_fix_openmp_reduction_pieces(LLVMModuleRef module) {
  mend_calls(module, FERRY_OPENMP_PARALLEL_REDUCE, FERRY_PARALLEL_REDUCE_LIST);
  mend_calls(module, FERRY_OPENMP_TEAMS_REDUCE, FERRY_TEAMS_REDUCE_LIST);
  return NULL;
}
