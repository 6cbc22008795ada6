/* Branches, calls and returns.
 *
 * A scalar is passed as an integer of its size, and an array as a pointer to a copy. That depends
 * only on the PTX declaration, so modules that are translated apart agree. */
#include "compiler/ir/loop_hints.h"
#include "compiler/ptx/build.h"

#include <string.h>

enum { MAX_RESULT_BYTES = 1 << 16 };

bool ptx_is_passed_in_memory(const struct ptx_symbol *parameter) {
  return parameter->space == PTX_PARAM &&
         (parameter->is_array || parameter->alignment != parameter->size);
}

/* The type of a parameter or a result as a value. */
static LLVMTypeRef value_type(LLVMContextRef context, const struct ptx_symbol *variable) {
  if (!ptx_is_passed_in_memory(variable))
    return LLVMIntTypeInContext(context, variable->type->bits * variable->vector);
  uint64_t unit = FERRY_MIN(variable->alignment, 8);
  while (variable->size % unit)
    unit /= 2;
  return LLVMArrayType2(LLVMIntTypeInContext(context, 8 * unit), variable->size / unit);
}

LLVMTypeRef ptx_function_type(LLVMContextRef context, const struct ptx_function *function) {
  const ptx_symbol_list *results = &function->results, *parameters = &function->parameters;
  if (results->count > 1 || (results->count && results->items[0]->size > MAX_RESULT_BYTES))
    return NULL;
  FERRY_AUTO_FREE LLVMTypeRef *types = ferry_alloc(parameters->count + 1, sizeof *types);
  for (size_t i = 0; i < parameters->count; i++) {
    const struct ptx_symbol *parameter = parameters->items[i];
    if (parameter->size > UINT32_MAX)
      return NULL;
    types[i] = ptx_is_passed_in_memory(parameter) ? LLVMPointerTypeInContext(context, 0)
                                                  : value_type(context, parameter);
  }
  LLVMTypeRef result =
      results->count ? value_type(context, results->items[0]) : LLVMVoidTypeInContext(context);
  return LLVMFunctionType(result, types, parameters->count, false);
}

static unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void ptx_mark_parameters(LLVMValueRef owner, const struct ptx_function *function) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(owner));
  void (*add)(LLVMValueRef, LLVMAttributeIndex, LLVMAttributeRef) =
      LLVMIsAFunction(owner) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute;
  for (size_t i = 0; i < function->parameters.count; i++) {
    const struct ptx_symbol *parameter = function->parameters.items[i];
    if (!ptx_is_passed_in_memory(parameter))
      continue;
    LLVMTypeRef bytes = LLVMArrayType2(LLVMInt8TypeInContext(context), parameter->size);
    add(owner, i + 1, LLVMCreateTypeAttribute(context, attribute_kind("byval"), bytes));
    add(owner, i + 1,
        LLVMCreateEnumAttribute(context, attribute_kind("align"), parameter->alignment));
  }
  ferry_attribute_add(owner, LLVMAttributeFunctionIndex, "convergent");
  ferry_attribute_add(owner, LLVMAttributeFunctionIndex, "nounwind");
}

static LLVMValueRef load_variable(struct ptx_body *body, struct ptx_symbol *variable,
                                  LLVMTypeRef type) {
  LLVMValueRef value = LLVMBuildLoad2(body->builder, type, ptx_place_of(body, variable), "");
  LLVMSetAlignment(value, variable->alignment);
  return value;
}

void ptx_build_return(struct ptx_body *body) {
  struct ptx_symbol *result = body->source->results.count ? body->source->results.items[0] : NULL;
  if (result)
    LLVMBuildRet(body->builder, load_variable(body, result, value_type(body->context, result)));
  else
    LLVMBuildRetVoid(body->builder);
}

/* What follows a jump is reached only through a label. */
static void start_unreached_block(struct ptx_instruction *in) {
  LLVMPositionBuilderAtEnd(in->builder, ptx_new_block(in->body));
}

static bool names(const struct ptx_operand *operand, enum ptx_symbol_kind kind) {
  return operand->kind == PTX_SYMBOL && operand->symbol->kind == kind && !operand->integer;
}

static void branch(struct ptx_instruction *in) {
  const struct ptx_operand *target = ptx_operand(in, 0);
  if (!names(target, PTX_LABEL))
    return ptx_reject(in, "its operand must be a label%s",
                      in->body->source ? "" : " in the same asm statement");
  LLVMBasicBlockRef block = ptx_block_of(in->body, target->symbol);
  bool goes_back = LLVMGetBasicBlockTerminator(block);
  LLVMValueRef jump = LLVMBuildBr(in->builder, block);
  /* The compiler that wrote the PTX has unrolled its loops already. */
  if (goes_back)
    ferry_loop_set_hint(jump, FERRY_NO_RUNTIME_UNROLL_HINT, NULL, false);
  start_unreached_block(in);
}

/* An index past the end traps. */
static void branch_by_index(struct ptx_instruction *in) {
  const struct ptx_operand *list = ptx_operand(in, 1);
  if (!names(list, PTX_TARGETS) || !in->body->source)
    return ptx_reject(in, "operand 2 must be the name of .branchtargets in a module");
  struct ptx_operands targets = list->symbol->targets;
  for (size_t i = 0; i < targets.count; i++)
    if (!names(&targets.items[i], PTX_LABEL))
      return ptx_reject(in, "target %zu is not a label", i + 1);
  LLVMBasicBlockRef past_end = ptx_new_block(in->body);
  LLVMValueRef choice = LLVMBuildSwitch(in->builder, ptx_read_word(in, 0), past_end, targets.count);
  for (size_t i = 0; i < targets.count; i++)
    LLVMAddCase(choice, ptx_number(in, 32, (int64_t)i),
                ptx_block_of(in->body, targets.items[i].symbol));
  LLVMPositionBuilderAtEnd(in->builder, past_end);
  ferry_builder_trap(in->builder);
  start_unreached_block(in);
}

static void leave(struct ptx_instruction *in) {
  const struct ptx_function *source = in->body->source;
  if (source && (source->is_kernel || ptx_is(in, "ret"))) {
    ptx_build_return(in->body);
    start_unreached_block(in);
  } else if (ptx_is(in, "exit")) {
    ptx_nvvm(in, "exit", 0, NULL, 0);
  } else {
    ptx_refuse(in, "in an asm statement");
  }
}

static void trap(struct ptx_instruction *in) {
  ferry_builder_trap(in->builder);
  start_unreached_block(in);
}

/* The signature of a call: that of its callee, or what its last operand gives. Null if none. */
static const struct ptx_function *signature_of(const struct ptx_operand *operand) {
  if (names(operand, PTX_FUNCTION) || names(operand, PTX_PROTOTYPE))
    return operand->symbol->function;
  if (names(operand, PTX_TARGETS) && operand->symbol->targets.count &&
      names(&operand->symbol->targets.items[0], PTX_FUNCTION))
    return operand->symbol->targets.items[0].symbol->function;
  if (names(operand, PTX_VARIABLE) && operand->symbol->relocations.count)
    return operand->symbol->relocations.items[0].symbol->function;
  return NULL;
}

/* The .param variable that an argument or a result names, or null for a register or a constant. */
static struct ptx_symbol *variable_of(struct ptx_instruction *in, const struct ptx_operand *actual,
                                      const struct ptx_symbol *formal) {
  bool is_variable = names(actual, PTX_VARIABLE) && actual->symbol->space == PTX_PARAM;
  if (is_variable && actual->symbol->size != formal->size)
    ptx_reject(in, "%s has %llu bytes, and the callee's %s has %llu", actual->symbol->name,
               (unsigned long long)actual->symbol->size, formal->name,
               (unsigned long long)formal->size);
  else if (!is_variable && (ptx_is_passed_in_memory(formal) || formal->vector > 1))
    ptx_reject(in, "the callee's %s needs a .param variable", formal->name);
  return is_variable ? actual->symbol : NULL;
}

static LLVMValueRef read_argument(struct ptx_instruction *in, const struct ptx_operand *actual,
                                  const struct ptx_symbol *formal) {
  struct ptx_symbol *variable = variable_of(in, actual, formal);
  if (!variable)
    return ptx_read_operand(in, actual, formal->type);
  if (!ptx_is_passed_in_memory(formal))
    return load_variable(in->body, variable, value_type(in->body->context, formal));
  LLVMValueRef place = ptx_place_of(in->body, variable);
  if (LLVMIsAAllocaInst(place))
    LLVMSetAlignment(place, FERRY_MAX(LLVMGetAlignment(place), formal->alignment));
  return place;
}

static void write_result(struct ptx_instruction *in, const struct ptx_operand *actual,
                         const struct ptx_symbol *formal, LLVMValueRef value) {
  struct ptx_symbol *variable = variable_of(in, actual, formal);
  if (in->problem)
    return;
  if (variable)
    LLVMSetAlignment(LLVMBuildStore(in->builder, value, ptx_place_of(in->body, variable)),
                     variable->alignment);
  else
    ptx_write_operand(in, actual, formal->type, value);
}

static LLVMValueRef read_callee(struct ptx_instruction *in, const struct ptx_operand *callee) {
  if (names(callee, PTX_FUNCTION))
    return callee->symbol->value;
  LLVMValueRef address = ptx_read_operand(in, callee, ptx_bits_type(64));
  return LLVMBuildIntToPtr(in->builder, address, LLVMPointerTypeInContext(in->body->context, 0),
                           "");
}

/* Takes the operand at `*index` if it is a list. */
static struct ptx_operands take_list(const struct ptx_instruction *in, size_t *index) {
  const struct ptx_operand *operand = ptx_operand(in, *index);
  if (operand->kind != PTX_LIST)
    return (struct ptx_operands){0};
  ++*index;
  return operand->parts;
}

/* call [(result),] callee [, (arguments)] [, prototype] */
static void call(struct ptx_instruction *in) {
  if (!in->body->source)
    return ptx_refuse(in, "in an asm statement");
  size_t index = 0;
  struct ptx_operands results = take_list(in, &index);
  const struct ptx_operand *callee = ptx_operand(in, index++);
  struct ptx_operands arguments = take_list(in, &index);
  const struct ptx_function *signature =
      signature_of(names(callee, PTX_FUNCTION) ? callee : ptx_operand(in, index));
  if (!signature || signature->is_kernel)
    return ptx_reject(in, "it needs a .func, or a register and a prototype");
  if (arguments.count != signature->parameters.count || results.count != signature->results.count)
    return ptx_reject(in, "the callee takes %zu arguments and gives %zu results",
                      signature->parameters.count, signature->results.count);
  LLVMTypeRef type = ptx_function_type(in->body->context, signature);
  if (!type)
    return ptx_refuse(in, "with this prototype");

  FERRY_AUTO_FREE LLVMValueRef *values = ferry_alloc(arguments.count + 1, sizeof *values);
  for (size_t i = 0; i < arguments.count; i++)
    values[i] = read_argument(in, &arguments.items[i], signature->parameters.items[i]);
  if (in->problem)
    return;
  LLVMValueRef result =
      LLVMBuildCall2(in->builder, type, read_callee(in, callee), values, arguments.count, "");
  ptx_mark_parameters(result, signature);
  if (results.count)
    write_result(in, &results.items[0], signature->results.items[0], result);
}

const struct ptx_rule ptx_control_rules[] = {
    {"bra", "uni?", 1, 1, branch, 0},  {"brx", "idx uni?", 2, 2, branch_by_index, 0},
    {"call", "uni?", 1, 4, call, 0},   {"ret|exit", "uni?", 0, 0, leave, 0},
    {"trap|brkpt", "", 0, 0, trap, 0}, {0},
};
