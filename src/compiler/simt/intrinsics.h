/* What the translations of both vendors' intrinsics are made of. */
#pragma once

#include "compiler/simt/lowering.h"

/* A call that is being translated. The builder stands before it. */
struct ferry_intrinsic {
  struct ferry_lowering *lowering;
  LLVMBuilderRef builder;
  LLVMValueRef call, operands[8];
  LLVMTypeRef type;
  const char *rest; /* of the name, after the rule's prefix */
  int detail;       /* from the rule */
};

/* The first rule whose prefix fits a name applies. `translate` gives the call's value, any value if
 * it has none, or null if this form is not supported. */
struct ferry_intrinsic_rule {
  const char *prefix;
  LLVMValueRef (*translate)(const struct ferry_intrinsic *);
  int detail;
};

/* Each ends in a rule without a prefix. */
extern const struct ferry_intrinsic_rule ferry_nvvm_rules[], ferry_nvvm_cluster_rules[],
    ferry_nvvm_math_rules[], ferry_amdgcn_rules[], ferry_amdgcn_math_rules[];

LLVMValueRef ferry_int(const struct ferry_intrinsic *in, int32_t value);
LLVMValueRef ferry_long(const struct ferry_intrinsic *in, int64_t value);
/* Truncates or zero-extends. */
LLVMValueRef ferry_resize(const struct ferry_intrinsic *in, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef ferry_axis(const struct ferry_intrinsic *in, enum ferry_simt_op op, unsigned axis);
LLVMValueRef ferry_thread_number(const struct ferry_intrinsic *in);
LLVMValueRef ferry_lane_number(const struct ferry_intrinsic *in);
LLVMValueRef ferry_ballot(const struct ferry_intrinsic *in, LLVMValueRef mask, LLVMValueRef vote);
LLVMValueRef ferry_active_lanes(const struct ferry_intrinsic *in, LLVMValueRef mask);
/* Of a value of any size. `lane` is taken modulo the warp size. */
LLVMValueRef ferry_shuffle(const struct ferry_intrinsic *in, LLVMValueRef mask, LLVMValueRef value,
                           LLVMValueRef lane);
/* An intrinsic of LLVM's that is overloaded on the type of its first argument. */
LLVMValueRef ferry_apply(const struct ferry_intrinsic *in, const char *name,
                         LLVMValueRef *arguments, unsigned count);
/* Clamps to [0, 1]; a NaN gives 0. */
LLVMValueRef ferry_saturate(const struct ferry_intrinsic *in, LLVMValueRef value);

/* Rules that both vendors use. */
LLVMValueRef ferry_rule_nothing(const struct ferry_intrinsic *in);
LLVMValueRef ferry_rule_constant(const struct ferry_intrinsic *in);  /* `detail` */
LLVMValueRef ferry_rule_operation(const struct ferry_intrinsic *in); /* `detail`, no operands */
LLVMValueRef ferry_rule_axis(const struct ferry_intrinsic *in);      /* `detail`, for x, y or z */
LLVMValueRef ferry_rule_steady_clock(const struct ferry_intrinsic *in);
LLVMValueRef ferry_rule_warp_size(const struct ferry_intrinsic *in);
LLVMValueRef ferry_rule_is_shared(const struct ferry_intrinsic *in);
LLVMValueRef ferry_rule_is_private(const struct ferry_intrinsic *in);
LLVMValueRef ferry_rule_reciprocal(const struct ferry_intrinsic *in);
LLVMValueRef ferry_rule_reciprocal_root(const struct ferry_intrinsic *in);
LLVMValueRef ferry_rule_multiply_24(const struct ferry_intrinsic *in); /* `detail`: signed */

enum ferry_unary {
  FERRY_SQRT,
  FERRY_EXP2,
  FERRY_LOG2,
  FERRY_SIN,
  FERRY_COS,
  FERRY_FABS,
  FERRY_FLOOR,
  FERRY_CEIL,
  FERRY_TRUNC,
  FERRY_ROUND_EVEN
};
LLVMValueRef ferry_unary(const struct ferry_intrinsic *in, enum ferry_unary function,
                         LLVMValueRef value);
LLVMValueRef ferry_rule_unary(const struct ferry_intrinsic *in); /* `detail` */
