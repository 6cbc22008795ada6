/* Inline assembly. Each asm statement is translated where it stands, with a register named $N for
 * operand N. */
#include "compiler/ptx/ptx.h"

#include "compiler/ir/module.h"
#include "compiler/ptx/builtins.h"
#include "compiler/ptx/instruction.h"
#include "support/text.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

struct operand {
  struct ptx_symbol *symbol; /* its register, or null */
  LLVMValueRef constant;     /* else the number that stands in the text */
};

typedef FERRY_LIST(struct operand) operand_list;

/* The asm statements of one function. */
struct expansion {
  struct ptx_body body;
  struct ptx_module syntax;
  ferry_status first_problem; /* kept only for AMD, with its source line */
};

static char *text_of(LLVMValueRef call) {
  size_t length;
  const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
  return ferry_strndup(text, length);
}

static struct ferry_strings constraints_of(LLVMValueRef call) {
  size_t length;
  const char *all = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
  FERRY_AUTO_FREE char *text = ferry_strndup(all, length);
  struct ferry_strings constraints = {0};
  ferry_strings_split(&constraints, text, ",");
  return constraints;
}

/* AMD's mnemonics have an underscore, as in v_add_f32, before any dot or space. */
static bool is_ptx(LLVMValueRef instruction, bool for_amd) {
  if (!LLVMIsACallInst(instruction) || !ferry_value_is_assembly(instruction) ||
      ptx_is_refusal(instruction))
    return false;
  FERRY_AUTO_FREE char *whole = text_of(instruction);
  const char *text = whole + strspn(whole, " \t\r\n");
  bool is_amd_assembly = *text == ';' || text[strcspn(text, "_. \t")] == '_';
  return *text && !(for_amd && is_amd_assembly);
}

/* 0 for a type that no register holds. */
static unsigned bits_of(const struct ptx_body *body, LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
    return 0;
  return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(body->module), type);
}

/* The width of the register that a constraint asks for, or 0. */
static unsigned register_bits(const struct ptx_body *body, const char *constraint,
                              LLVMTypeRef type) {
  static const char letters[] = "bchrflNdq";
  static const unsigned widths[] = {1, 16, 16, 32, 32, 64, 64, 64, 128};
  const char *letter = strpbrk(constraint, letters);
  unsigned own = bits_of(body, type);
  if (!letter || !own || strchr(constraint, '*'))
    return 0;
  /* On AMD, "r" takes a value of any width. */
  return body->for_amd && own == 64 ? own : widths[strchr(letters, *letter) - letters];
}

static void store_input(struct ptx_body *body, struct ptx_symbol *symbol, LLVMValueRef value) {
  LLVMBuilderRef builder = body->builder;
  LLVMTypeRef own = LLVMIntTypeInContext(body->context, bits_of(body, LLVMTypeOf(value)));
  bool is_pointer = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
  value = LLVMBuildCast(builder, is_pointer ? LLVMPtrToInt : LLVMBitCast, value, own, "");
  LLVMValueRef slot = ptx_place_of(body, symbol);
  LLVMBuildStore(builder, LLVMBuildIntCast2(builder, value, LLVMGetAllocatedType(slot), false, ""),
                 slot);
}

static LLVMValueRef load_output(struct ptx_body *body, struct ptx_symbol *symbol,
                                LLVMTypeRef type) {
  LLVMBuilderRef builder = body->builder;
  LLVMValueRef slot = ptx_place_of(body, symbol);
  LLVMValueRef value = LLVMBuildLoad2(builder, LLVMGetAllocatedType(slot), slot, "");
  LLVMTypeRef own = LLVMIntTypeInContext(body->context, bits_of(body, type));
  value = LLVMBuildIntCast2(builder, value, own, false, "");
  bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
  return LLVMBuildCast(builder, is_pointer ? LLVMIntToPtr : LLVMBitCast, value, type, "");
}

/* An operand's register lives only within its statement, so it gets its first value there. With a
 * store in the function's entry, LLVM would search all blocks for each of thousands of them. */
static struct ptx_symbol *new_register(struct expansion *expansion, size_t number, unsigned bits) {
  struct ptx_body *body = &expansion->body;
  FERRY_AUTO_FREE char *name = ferry_format("$%zu", number);
  struct ptx_symbol *symbol =
      ferry_ptx_declare_register(&expansion->syntax, name, ptx_bits_type(bits));
  LLVMValueRef first_store = LLVMGetUser(LLVMGetFirstUse(ptx_place_of(body, symbol)));
  LLVMInstructionRemoveFromParent(first_store);
  LLVMInsertIntoBuilder(body->builder, first_store);
  return symbol;
}

static LLVMTypeRef output_type(LLVMValueRef call, unsigned index) {
  LLVMTypeRef type = LLVMTypeOf(call);
  return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index) : type;
}

/* Outputs come first. An input whose constraint is a number starts in that output's register. */
static ferry_status add_operand(struct expansion *expansion, LLVMValueRef call,
                                const char *constraint, unsigned *inputs, operand_list *operands) {
  struct ptx_body *body = &expansion->body;
  if (strchr(constraint, '*'))
    return ferry_fail(FERRY_UNSUPPORTED, "an operand in memory (\"m\")");
  LLVMValueRef input = *constraint == '=' ? NULL : LLVMGetOperand(call, (*inputs)++);
  LLVMTypeRef type = input ? LLVMTypeOf(input) : output_type(call, operands->count);
  unsigned bits = register_bits(body, constraint, type);
  struct operand operand = {0};
  if (isdigit((unsigned char)*constraint)) {
    operand = operands->items[strtoul(constraint, NULL, 10)];
  } else if (bits) {
    operand.symbol = new_register(expansion, operands->count, bits);
  } else if (LLVMIsAConstantInt(input) && bits_of(body, type) <= 64) {
    operand.constant = input;
  } else {
    return ferry_fail(FERRY_UNSUPPORTED, "an operand with the constraint \"%s\"", constraint);
  }
  if (input && operand.symbol)
    store_input(body, operand.symbol, input);
  FERRY_PUSH(operands, operand);
  return NULL;
}

static ferry_status add_operands(struct expansion *expansion, LLVMValueRef call,
                                 operand_list *out_operands) {
  struct ferry_strings constraints = constraints_of(call);
  ferry_status status = NULL;
  unsigned inputs = 0;
  for (size_t i = 0; i < constraints.count && !status && *constraints.items[i] != '~'; i++)
    status = add_operand(expansion, call, constraints.items[i], &inputs, out_operands);
  ferry_strings_free(&constraints);
  return status;
}

static void write_operand(const operand_list *operands, size_t index, struct ferry_buffer *out) {
  const struct operand *operand = index < operands->count ? &operands->items[index] : NULL;
  if (!operand)
    ferry_buffer_printf(out, "$missing");
  else if (operand->symbol)
    ferry_buffer_printf(out, "%s", operand->symbol->name);
  else if (LLVMGetIntTypeWidth(LLVMTypeOf(operand->constant)) == 1)
    ferry_buffer_printf(out, "%llu", LLVMConstIntGetZExtValue(operand->constant));
  else
    ferry_buffer_printf(out, "%lld", LLVMConstIntGetSExtValue(operand->constant));
}

/* Undoes LLVM's escapes, and fills in the operands. ${:uid} makes a label unique, which each
 * statement's labels are already. */
static void write_text(const char *text, const operand_list *operands, struct ferry_buffer *out) {
  static const char escaped[] = "$(|)", plain[] = "${|}";
  while (*text) {
    const char *escape = text[1] ? strchr(escaped, text[1]) : NULL;
    if (*text != '$') {
      ferry_buffer_append(out, text++, 1);
    } else if (escape) {
      ferry_buffer_append(out, &plain[escape - escaped], 1);
      text += 2;
    } else {
      bool has_braces = *++text == '{';
      text += has_braces;
      if (isdigit((unsigned char)*text))
        write_operand(operands, strtoul(text, NULL, 10), out);
      text += has_braces ? strcspn(text, "}") : strspn(text, "0123456789");
      text += has_braces && *text;
    }
  }
}

static void note_problem(struct expansion *expansion, LLVMValueRef call, ferry_status problem) {
  if (problem && expansion->body.for_amd && !expansion->first_problem) {
    FERRY_AUTO_FREE char *place = ferry_value_location(call);
    expansion->first_problem =
        ferry_fail(FERRY_UNSUPPORTED,
                   "%s: the inline PTX '%s' cannot be built for an AMD GPU; put it under "
                   "#ifdef __NVPTX__, or build for NVIDIA alone",
                   place, ferry_status_message(problem));
  }
  ferry_status_free(problem);
}

static LLVMValueRef result_of(struct ptx_body *body, LLVMValueRef call,
                              const operand_list *operands) {
  LLVMTypeRef type = LLVMTypeOf(call);
  if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
    return NULL;
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return operands->count ? load_output(body, operands->items[0].symbol, type)
                           : LLVMConstNull(type);
  LLVMValueRef result = LLVMConstNull(type);
  for (unsigned i = 0; i < FERRY_MIN(LLVMCountStructElementTypes(type), operands->count); i++) {
    LLVMValueRef output = load_output(body, operands->items[i].symbol, output_type(call, i));
    result = LLVMBuildInsertValue(body->builder, result, output, i, "");
  }
  return result;
}

static void expand_statement(struct expansion *expansion, LLVMValueRef call) {
  struct ptx_body *body = &expansion->body;
  LLVMBasicBlockRef rest = LLVMGetInstructionParent(call);
  LLVMPositionBuilderAtEnd(body->builder, ferry_builder_split(body->builder, call));
  LLVMSetCurrentDebugLocation2(body->builder, LLVMInstructionGetDebugLoc(call));

  operand_list operands = {0};
  struct ferry_buffer text = {0};
  const struct ptx_function *parsed = NULL;
  FERRY_AUTO_FREE char *source = text_of(call);
  ferry_status status = add_operands(expansion, call, &operands);
  if (!status) {
    write_text(source, &operands, &text);
    status = ferry_ptx_parse_inline(&expansion->syntax, ferry_buffer_bytes(&text), &parsed);
  }
  for (size_t i = 0; !status && i < parsed->statements.count; i++)
    note_problem(expansion, call, ptx_translate_statement(body, &parsed->statements.items[i]));
  if (status) {
    const char *start = source + strspn(source, " \t\r\n");
    status = ferry_status_note(status, "%.*s", (int)strcspn(start, "\r\n"), start);
    ptx_build_refusal(body, ferry_status_message(status));
    note_problem(expansion, call, status);
  }
  LLVMValueRef result = result_of(body, call, &operands);
  LLVMBuildBr(body->builder, rest);
  ferry_replace(call, result);
  ferry_buffer_free(&text);
  free(operands.items);
}

static ferry_status expand_function(LLVMValueRef function, bool for_amd) {
  ferry_value_list calls = {0};
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (is_ptx(instruction, for_amd))
      FERRY_PUSH(&calls, instruction);
  if (!calls.count)
    return NULL;
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  struct expansion expansion = {.body = {.context = context,
                                         .module = LLVMGetGlobalParent(function),
                                         .builder = LLVMCreateBuilderInContext(context),
                                         .function = function,
                                         .for_amd = for_amd}};
  for (size_t i = 0; i < calls.count; i++)
    expand_statement(&expansion, calls.items[i]);
  ferry_ptx_free(&expansion.syntax);
  LLVMDisposeBuilder(expansion.body.builder);
  free(calls.items);
  ferry_function_run(function, NULL, "unreachableblockelim,sroa,instsimplify");
  return expansion.first_problem;
}

static ferry_status expand_all(LLVMModuleRef module, bool for_amd) {
  FERRY_EACH_FUNCTION (function, module)
    FERRY_TRY(expand_function(function, for_amd));
  return ptx_inline_rare_routines(module);
}

ferry_status ferry_ptx_expand(LLVMModuleRef module) {
  ptx_spell_out_builtins(module);
  return expand_all(module, false);
}

ferry_status ferry_ptx_expand_for_amd(LLVMModuleRef module) { return expand_all(module, true); }
