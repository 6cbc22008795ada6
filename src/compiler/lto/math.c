/* The GPU code generators cannot call a math library: given llvm.sin they fail, or use a rough
 * instruction. So such operations become calls of ferry's libm before it is linked. */
#include "compiler/lto/link.h"

#include <stdlib.h>
#include <string.h>

enum shape { PLAIN, SINCOS, MODF, FREXP };
/* Which forms a code generator gets right. libm may use those itself. */
enum native { NEVER, AMD_FLOAT, ALWAYS };

static const struct operation {
  const char *name;
  enum native native;
  enum shape shape;
} operations[] = {
    {"sin", NEVER, PLAIN},       {"cos", NEVER, PLAIN},     {"tan", NEVER, PLAIN},
    {"asin", NEVER, PLAIN},      {"acos", NEVER, PLAIN},    {"atan", NEVER, PLAIN},
    {"atan2", NEVER, PLAIN},     {"sinh", NEVER, PLAIN},    {"cosh", NEVER, PLAIN},
    {"tanh", NEVER, PLAIN},      {"exp", AMD_FLOAT, PLAIN}, {"exp2", AMD_FLOAT, PLAIN},
    {"exp10", AMD_FLOAT, PLAIN}, {"log", AMD_FLOAT, PLAIN}, {"log2", AMD_FLOAT, PLAIN},
    {"log10", AMD_FLOAT, PLAIN}, {"pow", NEVER, PLAIN},     {"powi", NEVER, PLAIN},
    {"ldexp", ALWAYS, PLAIN},    {"lround", NEVER, PLAIN},  {"llround", NEVER, PLAIN},
    {"lrint", NEVER, PLAIN},     {"llrint", NEVER, PLAIN},  {"sincos", NEVER, SINCOS},
    {"modf", NEVER, MODF},       {"frexp", ALWAYS, FREXP},  {"fmod", NEVER, PLAIN},
};

static const struct operation *operation_named(const char *name, size_t length) {
  for (size_t i = 0; i < FERRY_COUNT(operations); i++)
    if (strncmp(operations[i].name, name, length) == 0 && !operations[i].name[length])
      return &operations[i];
  return NULL;
}

static const struct operation *operation_of(LLVMValueRef instruction) {
  if (LLVMGetInstructionOpcode(instruction) == LLVMFRem)
    return operation_named("fmod", strlen("fmod"));
  if (!LLVMIsAIntrinsicInst(instruction))
    return NULL;
  const char *name = ferry_name_of(LLVMGetCalledValue(instruction)) + strlen("llvm.");
  return operation_named(name, strcspn(name, "."));
}

static bool is_math(LLVMValueRef instruction) { return operation_of(instruction) != NULL; }

static bool is_vector(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }
static LLVMTypeRef scalar_of(LLVMTypeRef type) {
  return is_vector(type) ? LLVMGetElementType(type) : type;
}

static LLVMValueRef call_library(struct ferry_device_link *link, const struct operation *operation,
                                 LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
  bool is_float = LLVMGetTypeKind(LLVMTypeOf(arguments[0])) == LLVMFloatTypeKind;
  FERRY_AUTO_FREE char *name = strcmp(operation->name, "powi") == 0
                                   ? ferry_format("__powi%cf2", is_float ? 's' : 'd')
                                   : ferry_format("%s%s", operation->name, is_float ? "f" : "");
  /* A local function of that name is the user's own, or one that the optimiser has reshaped. */
  LLVMValueRef function = LLVMGetNamedFunction(link->module, name);
  if (function && ferry_value_is_local(function)) {
    FERRY_AUTO_FREE char *aside = ferry_format("%s.local", name);
    ferry_rename(function, aside);
  }
  /* The user's declaration may have any type, so the call states its own. */
  LLVMTypeRef type = ferry_call_type(result, arguments, count);
  function = LLVMGetOrInsertFunction(link->module, name, strlen(name), type);
  return LLVMBuildCall2(link->builder, type, function, arguments, count, "");
}

/* A generic pointer to a new slot in the frame of the function that holds `instruction`. */
static LLVMValueRef add_slot(struct ferry_device_link *link, LLVMValueRef instruction,
                             LLVMTypeRef type) {
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(ferry_function_of(instruction));
  LLVMPositionBuilderBefore(link->builder, LLVMGetFirstInstruction(entry));
  LLVMValueRef slot = LLVMBuildAlloca(link->builder, type, "");
  ferry_builder_place(link->builder, instruction);
  return LLVMBuildPointerCast(link->builder, slot, LLVMPointerTypeInContext(link->context, 0), "");
}

/* Fills `results`, which has two for the shapes that are not plain. */
static void build_scalar(struct ferry_device_link *link, LLVMValueRef instruction,
                         LLVMValueRef *arguments, unsigned count, LLVMValueRef *results) {
  const struct operation *operation = operation_of(instruction);
  LLVMTypeRef real = LLVMTypeOf(arguments[0]);
  if (operation->shape == PLAIN) {
    bool to_integer = LLVMGetTypeKind(scalar_of(LLVMTypeOf(instruction))) == LLVMIntegerTypeKind;
    results[0] =
        call_library(link, operation, to_integer ? LLVMInt64TypeInContext(link->context) : real,
                     arguments, count);
    return;
  }
  LLVMTypeRef second = operation->shape == FREXP ? LLVMInt32TypeInContext(link->context) : real;
  LLVMValueRef slot = add_slot(link, instruction, second);
  if (operation->shape == SINCOS) {
    LLVMValueRef sine = add_slot(link, instruction, real);
    call_library(link, operation, LLVMVoidTypeInContext(link->context),
                 (LLVMValueRef[]){arguments[0], sine, slot}, 3);
    results[0] = LLVMBuildLoad2(link->builder, real, sine, "");
  } else {
    results[0] = call_library(link, operation, real, (LLVMValueRef[]){arguments[0], slot}, 2);
  }
  results[1] = LLVMBuildLoad2(link->builder, second, slot, "");
}

/* One lane of an operand, in the type that C has for it. */
static LLVMValueRef c_argument(struct ferry_device_link *link, LLVMValueRef value,
                               LLVMValueRef lane) {
  if (is_vector(LLVMTypeOf(value)))
    value = LLVMBuildExtractElement(link->builder, value, lane, "");
  LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
  if (kind == LLVMIntegerTypeKind)
    return LLVMBuildIntCast2(link->builder, value, LLVMInt32TypeInContext(link->context), true, "");
  if (kind == LLVMHalfTypeKind || kind == LLVMBFloatTypeKind)
    return LLVMBuildFPExt(link->builder, value, LLVMFloatTypeInContext(link->context), "");
  return value;
}

static void lower(struct ferry_device_link *link, LLVMValueRef instruction) {
  LLVMBuilderRef builder = link->builder;
  LLVMTypeRef type = LLVMTypeOf(instruction), first = LLVMTypeOf(LLVMGetOperand(instruction, 0));
  bool is_pair = operation_of(instruction)->shape != PLAIN;
  unsigned count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction) : 2;
  unsigned result_count = is_pair ? 2 : 1;
  LLVMValueRef wholes[2] = {0};
  for (unsigned i = 0; i < result_count; i++)
    wholes[i] = LLVMGetPoison(is_pair ? LLVMStructGetTypeAtIndex(type, i) : type);

  ferry_builder_place(builder, instruction);
  for (unsigned index = 0; index < (is_vector(first) ? LLVMGetVectorSize(first) : 1); index++) {
    LLVMValueRef lane = LLVMConstInt(LLVMInt32TypeInContext(link->context), index, false);
    LLVMValueRef arguments[2] = {0}, results[2] = {0};
    for (unsigned i = 0; i < count; i++)
      arguments[i] = c_argument(link, LLVMGetOperand(instruction, i), lane);
    build_scalar(link, instruction, arguments, count, results);
    for (unsigned i = 0; i < result_count; i++) {
      LLVMTypeRef wanted = scalar_of(LLVMTypeOf(wholes[i]));
      LLVMValueRef result = LLVMGetTypeKind(wanted) == LLVMIntegerTypeKind
                                ? LLVMBuildIntCast2(builder, results[i], wanted, true, "")
                                : LLVMBuildFPCast(builder, results[i], wanted, "");
      wholes[i] =
          is_vector(first) ? LLVMBuildInsertElement(builder, wholes[i], result, lane, "") : result;
    }
  }
  LLVMValueRef result = is_pair ? LLVMGetPoison(type) : wholes[0];
  for (unsigned i = 0; is_pair && i < result_count; i++)
    result = LLVMBuildInsertValue(builder, result, wholes[i], i, "");
  ferry_replace(instruction, result);
}

bool ferry_math_lower(struct ferry_device_link *link, bool late) {
  ferry_value_list found = {0};
  ferry_values_collect(link->module, is_math, &found);
  bool changed = false;
  for (size_t i = 0; i < found.count; i++) {
    enum native native = operation_of(found.items[i])->native;
    LLVMTypeKind kind = LLVMGetTypeKind(scalar_of(LLVMTypeOf(LLVMGetOperand(found.items[i], 0))));
    bool is_native = native == ALWAYS || (native == AMD_FLOAT && link->arch.vendor == FERRY_AMD &&
                                          kind != LLVMDoubleTypeKind);
    if (kind == LLVMFP128TypeKind || kind == LLVMX86_FP80TypeKind || (late && is_native))
      continue;
    lower(link, found.items[i]);
    changed = true;
  }
  free((void *)found.items);
  return changed;
}
