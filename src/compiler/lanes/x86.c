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
