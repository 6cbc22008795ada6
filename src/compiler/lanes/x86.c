/* What x86 does faster than the code that LLVM would choose. The results are the same. */
#include "compiler/lanes/emitter.h"

static bool has_vectors_of(const struct lanes_kernel *kernel, unsigned width) {
  return kernel->width == width &&
         ferry_lower_has_feature(kernel->lowering, width == 16 ? "+avx512f" : "+avx2");
}

LLVMValueRef lanes_x86_permute(struct lanes_emitter *emitter, const struct lanes_parts *values,
                               LLVMValueRef lanes) {
  enum { MAX_PARTS = 4 }; /* each part of the result looks at all of them */
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMBuilderRef builder = emitter->builder;
  if (kernel->parts > MAX_PARTS || !(has_vectors_of(kernel, 16) || has_vectors_of(kernel, 8)))
    return NULL;
  struct lanes_parts choices = {0};
  unsigned count = 0, span = kernel->width == 16 ? 2 : 1; /* the parts that one instruction reads */
  for (unsigned part = 0; part < kernel->parts; part += span)
    choices.at[count++] =
        span == 2 ? ferry_build_intrinsic(builder, "llvm.x86.avx512.vpermi2var.d.512", NULL, NULL,
                                          FERRY_VALUES(values->at[part], lanes,
                                                       values->at[(part + 1) % kernel->parts]))
                  : ferry_build_intrinsic(builder, "llvm.x86.avx2.permd", NULL, NULL,
                                          FERRY_VALUES(values->at[part], lanes));
  for (unsigned bit = span * kernel->width; count > 1; count /= 2, bit *= 2) {
    LLVMValueRef is_upper = LLVMBuildAnd(builder, lanes, lanes_number(LLVMTypeOf(lanes), bit), "");
    is_upper = LLVMBuildIsNotNull(builder, is_upper, "");
    for (size_t i = 0; i < count / 2; i++)
      choices.at[i] =
          LLVMBuildSelect(builder, is_upper, choices.at[2 * i + 1], choices.at[2 * i], "");
  }
  return choices.at[0];
}

/* Roots and quotients share one slow unit. This tells whether the node at hand would wait for it.
 */
static bool waits_for_divider(const struct lanes_emitter *emitter) {
  enum { ROOT_COST = 38, QUOTIENT_COST = 22 }; /* in other instructions that fit in that time */
  const struct lanes_kernel *kernel = emitter->kernel;
  const struct lanes_node *node = &kernel->nodes[emitter->node];
  long excess = 0;
  for (size_t i = node->first_value; i < node->value_end; i++) {
    LLVMValueRef ir = kernel->values[i].ir;
    if (kernel->values[i].shape.kind != LANES_VARYING)
      continue;
    excess += LANES_CALLS(ir, "sqrt")                    ? ROOT_COST
              : LLVMGetInstructionOpcode(ir) == LLVMFDiv ? QUOTIENT_COST
                                                         : -1;
  }
  return excess > 0;
}

static LLVMValueRef real(struct lanes_emitter *emitter, double number) {
  return lanes_splat(emitter, LLVMConstReal(LLVMFloatTypeInContext(emitter->context), number));
}

static LLVMValueRef fuse(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c) {
  return ferry_build_intrinsic(builder, "llvm.fma", LLVMTypeOf(a), NULL, FERRY_VALUES(a, b, c));
}

/* One Newton step refines an estimate of 14 bits, and the exact remainder then settles the last
 * bit. That gives the nearest float for every estimate within the instruction's error bound. */
static LLVMValueRef refine_root(struct lanes_emitter *emitter, LLVMValueRef x, LLVMValueRef all) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef inverse = ferry_build_intrinsic(builder, "llvm.x86.avx512.rsqrt14.ps.512", NULL,
                                               NULL, FERRY_VALUES(x, x, all));
  LLVMValueRef root = LLVMBuildFMul(builder, x, inverse, "");
  LLVMValueRef slope = LLVMBuildFMul(builder, inverse, real(emitter, 0.5), "");
  LLVMValueRef error = fuse(builder, LLVMBuildFNeg(builder, root, ""), slope, real(emitter, 0.5));
  root = fuse(builder, root, error, root);
  slope = fuse(builder, slope, error, slope);
  return fuse(builder, fuse(builder, LLVMBuildFNeg(builder, root, ""), root, x), slope, root);
}

LLVMValueRef lanes_x86_root(struct lanes_emitter *emitter, LLVMValueRef x) {
  /* For vfixupimm, a digit for each class of input: a NaN is made quiet, a zero or +infinity stays,
   * a negative number gives a NaN, and the others keep their result. */
  enum { SPECIAL_ROOTS = 0x03130122, CURRENT_ROUNDING = 4 };
  LLVMBuilderRef builder = emitter->builder;
  if (!has_vectors_of(emitter->kernel, 16) || LLVMTypeOf(x) != LLVMTypeOf(real(emitter, 0)) ||
      lanes_is_large(emitter->kernel) || !waits_for_divider(emitter))
    return NULL;
  LLVMValueRef all = LLVMConstAllOnes(LLVMInt16TypeInContext(emitter->context));
  /* The remainder of a tiny number would underflow. */
  LLVMValueRef is_tiny = LLVMBuildFCmp(builder, LLVMRealOLT, x, real(emitter, 0x1p-64), "");
  LLVMValueRef scaled = LLVMBuildSelect(
      builder, is_tiny, LLVMBuildFMul(builder, x, real(emitter, 0x1p96), ""), x, "");
  LLVMValueRef root = refine_root(emitter, scaled, all);
  root = LLVMBuildSelect(builder, is_tiny, LLVMBuildFMul(builder, root, real(emitter, 0x1p-48), ""),
                         root, "");
  return ferry_build_intrinsic(
      builder, "llvm.x86.avx512.mask.fixupimm.ps.512", NULL, NULL,
      FERRY_VALUES(root, x, lanes_splat(emitter, lanes_number(emitter->i32, SPECIAL_ROOTS)),
                   lanes_number(emitter->i32, 0), all,
                   lanes_number(emitter->i32, CURRENT_ROUNDING)));
}
