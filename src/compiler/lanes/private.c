/* Interleaves the arrays that threads have for themselves, so that element i of all lanes of a gang
 * is one run of memory. This needs an array whose address only reaches accesses of one size. */
#include "compiler/lanes/program.h"

#include <stdlib.h>

struct array {
  const struct lanes_kernel *kernel;
  LLVMValueRef alloca;
  uint64_t element; /* the size of its accesses */
  uint64_t steps;   /* the OR of all offsets and scales on the way to them */
  FERRY_LIST(LLVMValueRef) accesses;
};

static bool find_accesses(struct array *array, LLVMValueRef pointer) {
  LLVMTargetDataRef layout = array->kernel->layout;
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user)) {
      for (unsigned i = 1; i < lanes_input_count(user); i++) {
        int64_t offset = 0, number = 1, scale = ferry_index_scale(layout, user, i, &offset);
        LLVMValueRef index = LLVMGetOperand(user, i);
        struct lanes_shape shape = lanes_shape_of(array->kernel, index);
        if (!lanes_constant(index, &number))
          number = shape.stride | 1ll << FERRY_MIN(shape.zeros, 8);
        array->steps |= offset | (uint64_t)scale * number;
      }
      if (!find_accesses(array, user))
        return false;
      continue;
    }
    bool stores = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer;
    if (!stores && !LLVMIsALoadInst(user))
      return false;
    uint64_t size = LLVMABISizeOfType(layout, LLVMTypeOf(stores ? LLVMGetOperand(user, 0) : user));
    if (array->element && array->element != size)
      return false;
    array->element = size;
    FERRY_PUSH(&array->accesses, user);
  }
  return true;
}

/* `pointer` with its distance from the array's start multiplied by the gang's size. */
static LLVMValueRef spread(const struct array *array, LLVMBuilderRef builder, LLVMValueRef pointer,
                           LLVMValueRef start) {
  if (pointer == array->alloca)
    return start;
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(pointer));
  LLVMValueRef result = spread(array, builder, LLVMGetOperand(pointer, 0), start);
  for (unsigned i = 1; i < lanes_input_count(pointer); i++) {
    int64_t offset = 0, scale = ferry_index_scale(array->kernel->layout, pointer, i, &offset);
    LLVMValueRef index = scale ? LLVMGetOperand(pointer, i)
                               : LLVMConstInt(LLVMInt64TypeInContext(context), 1, false);
    LLVMTypeRef step =
        LLVMArrayType2(LLVMInt8TypeInContext(context), (scale + offset) * array->kernel->gang_size);
    result = LLVMBuildGEP2(builder, step, result, &index, 1, "");
  }
  return result;
}

/* The gang's copies of the array lie side by side. A lane steps back from its own copy to the first
 * one, and forward by one element for each lane before it. */
static LLVMValueRef first_element(const struct array *array, LLVMBuilderRef builder) {
  const struct lanes_kernel *kernel = array->kernel;
  LLVMContextRef context = LLVMGetModuleContext(kernel->lowering->module);
  LLVMTypeRef i32 = LLVMInt32TypeInContext(context), i64 = LLVMInt64TypeInContext(context);
  LLVMValueRef axis = LLVMConstInt(i32, LANES_AXIS_LANE, false);
  LLVMValueRef lane =
      LLVMBuildZExt(builder, ferry_simt_call(builder, FERRY_SIMT_THREAD_ID, &axis), i64, "");
  uint64_t back = array->element - lanes_private_size(kernel->layout, array->alloca);
  LLVMValueRef offset = LLVMBuildMul(builder, lane, LLVMConstInt(i64, back, false), "");
  return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context), array->alloca, &offset, 1, "");
}

static void interleave_in(const struct lanes_kernel *kernel) {
  LLVMBuilderRef builder =
      LLVMCreateBuilderInContext(LLVMGetModuleContext(kernel->lowering->module));
  FERRY_LIST(struct array) arrays = {0};
  LANES_EACH_INSTRUCTION(alloca, kernel->nodes[0].block) {
    struct array array = {.kernel = kernel, .alloca = alloca};
    if (LLVMIsAAllocaInst(alloca) && find_accesses(&array, alloca) &&
        __builtin_popcountll(array.element) == 1 &&
        ((array.steps | lanes_private_size(kernel->layout, alloca)) & (array.element - 1)) == 0)
      FERRY_PUSH(&arrays, array);
    else
      free(array.accesses.items);
  }
  for (struct array *array = arrays.items; array != arrays.items + arrays.count; array++) {
    for (size_t i = 0; i < array->accesses.count; i++) {
      LLVMValueRef access = array->accesses.items[i];
      LLVMPositionBuilderBefore(builder, access);
      LLVMSetOperand(
          access, LLVMIsAStoreInst(access) != NULL,
          spread(array, builder, ferry_pointer_of(access), first_element(array, builder)));
      LLVMSetAlignment(access, 1);
    }
    free(array->accesses.items);
  }
  free(arrays.items);
  LLVMDisposeBuilder(builder);
}

const char *lanes_interleave_arrays(struct lanes_program *program) {
  bool has_arrays = false;
  for (size_t i = 0; i < program->count; i++) {
    LANES_EACH_INSTRUCTION(ir, LLVMGetEntryBasicBlock(program->kernels[i].function)) {
      has_arrays |= LLVMIsAAllocaInst(ir) != NULL;
    }
  }
  if (!has_arrays)
    return NULL;
  const char *problem = lanes_program_analyse(program);
  for (size_t i = 0; i < program->count && !problem; i++)
    if (program->kernels[i].gang_size > 1)
      interleave_in(&program->kernels[i]);
  return problem;
}
