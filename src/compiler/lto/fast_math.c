/* LLVM's own fast-math flags would also reorder operations and touch doubles. nvcc's options do
 * neither, so the driver only marks each function with what it asked for. */
#include "compiler/lto/fast_math.h"

#include <string.h>

struct wishes {
  bool functions, division, roots, flushing;
};

static const struct form {
  const char *name, *intrinsic;
  bool has_fast_form, has_flushing_form;
} forms[] = {
    {"sinf", "llvm.sin.f32", true, false},
    {"cosf", "llvm.cos.f32", true, false},
    {"tanf", "llvm.tan.f32", true, true},
    {"sincosf", "", true, false},
    {"expf", "llvm.exp.f32", true, true},
    {"exp10f", "llvm.exp10.f32", true, true},
    {"logf", "llvm.log.f32", true, true},
    {"log2f", "llvm.log2.f32", true, true},
    {"log10f", "llvm.log10.f32", true, true},
    {"powf", "llvm.pow.f32", true, true},
    {"fdividef", "", true, true},
    {"exp2f", "llvm.exp2.f32", false, true},
    {"rsqrtf", "", false, true},
};

static void call_instead(struct ferry_device_link *link, LLVMValueRef call, const char *prefix,
                         const char *name) {
  LLVMValueRef arguments[3];
  unsigned count = LLVMGetNumArgOperands(call);
  if (count > FERRY_COUNT(arguments))
    return;
  for (unsigned i = 0; i < count; i++)
    arguments[i] = LLVMGetOperand(call, i);
  FERRY_AUTO_FREE char *symbol = ferry_format("%s%s", prefix, name);
  ferry_builder_place(link->builder, call);
  ferry_replace(call, ferry_build_call(link->builder, symbol, LLVMTypeOf(call), arguments, count));
}

static void choose_form(struct ferry_device_link *link, LLVMValueRef call, const char *name,
                        struct wishes wishes) {
  const char *fast_name = ferry_after_prefix(name, "__nv_fast_");
  for (const struct form *form = forms; form < forms + FERRY_COUNT(forms); form++) {
    if (strcmp(fast_name ?: name, form->name) != 0 && strcmp(name, form->intrinsic) != 0)
      continue;
    /* A function without a fast form is approximate as it is. */
    bool is_approximate = fast_name || wishes.functions || !form->has_fast_form;
    if (is_approximate && wishes.flushing && form->has_flushing_form)
      call_instead(link, call, "__ferry_flushing_", form->name);
    else if (wishes.functions && form->has_fast_form && !fast_name)
      call_instead(link, call, "__nv_fast_", form->name);
    return;
  }
}

/* Good to 2 ulp over the whole range, where the fast form gives 0 for a huge divisor. */
static void relax_division(struct ferry_device_link *link, LLVMValueRef division) {
  LLVMValueRef operands[] = {LLVMGetOperand(division, 0), LLVMGetOperand(division, 1)};
  if (link->arch.vendor == FERRY_NVIDIA) {
    ferry_builder_place(link->builder, division);
    ferry_replace(division, ferry_build_intrinsic(link->builder, "llvm.nvvm.div.full", NULL, NULL,
                                                  operands, 2));
    return;
  }
  LLVMMetadataRef ulp = LLVMValueAsMetadata(LLVMConstReal(LLVMTypeOf(division), 2.5));
  LLVMSetMetadata(division, ferry_metadata_kind(division, "fpmath"),
                  LLVMMetadataAsValue(link->context, LLVMMDNodeInContext2(link->context, &ulp, 1)));
}

/* With this flag, both code generators pick the approximate instruction. */
static void allow_approximation(LLVMValueRef instruction) {
  LLVMSetFastMathFlags(instruction, LLVMGetFastMathFlags(instruction) | LLVMFastMathApproxFunc);
}

static void rewrite(struct ferry_device_link *link, LLVMValueRef instruction,
                    struct wishes wishes) {
  LLVMValueRef callee = LLVMIsACallInst(instruction) ? ferry_callee_of(instruction) : NULL;
  if (callee && LLVMIsDeclaration(callee)) {
    if (wishes.roots && strcmp(ferry_name_of(callee), "llvm.sqrt.f32") == 0)
      allow_approximation(instruction);
    else if (wishes.roots && strcmp(ferry_name_of(callee), "__nv_sqrtf") == 0)
      call_instead(link, instruction, "llvm.nvvm.", "sqrt.approx.f");
    else
      choose_form(link, instruction, ferry_name_of(callee), wishes);
  } else if (wishes.division && LLVMGetInstructionOpcode(instruction) == LLVMFDiv &&
             LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMFloatTypeKind) {
    if (wishes.functions)
      allow_approximation(instruction);
    else
      relax_division(link, instruction);
  }
}

static struct wishes wishes_of(LLVMValueRef function) {
  const char *subnormals = ferry_attribute_text(function, "denormal-fp-math-f32") ?: "";
  return (struct wishes){.functions = ferry_attribute_text(function, "ferry-approximate-functions"),
                         .division = ferry_attribute_text(function, "ferry-approximate-division"),
                         .roots = ferry_attribute_text(function, "ferry-approximate-roots"),
                         .flushing = ferry_after_prefix(subnormals, "preserve-sign")};
}

ferry_status ferry_fast_math_apply(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    struct wishes wishes = wishes_of(function);
    if (wishes.functions || wishes.division || wishes.roots || wishes.flushing)
      FERRY_EACH_INSTRUCTION (instruction, function)
        rewrite(link, instruction, wishes);
  }
  return NULL;
}
