/* Labels, guards and refusals: what all statements share, in a module or in inline assembly. */
#include "compiler/ptx/instruction.h"

#include <string.h>

static const char refusal_attribute[] = "ferry-refused";
enum { QUOTED_BYTES = 120 };

LLVMBasicBlockRef ptx_new_block(struct ptx_body *body) {
  LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(body->context, "");
  LLVMInsertExistingBasicBlockAfterInsertBlock(body->builder, block);
  return block;
}

LLVMBasicBlockRef ptx_block_of(struct ptx_body *body, struct ptx_symbol *label) {
  if (!label->value)
    label->value = ptx_new_block(body);
  return label->value;
}

LLVMBasicBlockRef ptx_begin_if(struct ptx_instruction *in, LLVMValueRef condition) {
  LLVMBasicBlockRef after = ptx_new_block(in->body), inside = ptx_new_block(in->body);
  LLVMBuildCondBr(in->builder, condition, inside, after);
  LLVMPositionBuilderAtEnd(in->builder, inside);
  return after;
}

void ptx_end_if(struct ptx_instruction *in, LLVMBasicBlockRef after) {
  LLVMBuildBr(in->builder, after);
  LLVMPositionBuilderAtEnd(in->builder, after);
}

void ptx_trap_if(struct ptx_instruction *in, LLVMValueRef condition) {
  LLVMBasicBlockRef after = ptx_begin_if(in, condition);
  ferry_builder_trap(in->builder);
  LLVMPositionBuilderAtEnd(in->builder, after);
}

void ptx_build_refusal(struct ptx_body *body, const char *text) {
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(body->context), NULL, 0, false);
  LLVMValueRef assembly = LLVMGetInlineAsm(type, text, strlen(text), "", 0, true, false,
                                           LLVMInlineAsmDialectATT, false);
  LLVMValueRef call = LLVMBuildCall2(body->builder, type, assembly, NULL, 0, "");
  LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                           LLVMCreateStringAttribute(body->context, refusal_attribute,
                                                     strlen(refusal_attribute), "", 0));
}

bool ptx_is_refusal(LLVMValueRef call) {
  return LLVMGetCallSiteStringAttribute(call, LLVMAttributeFunctionIndex, refusal_attribute,
                                        strlen(refusal_attribute));
}

/* Puts the instruction before the cause, on one line and with single spaces. */
static ferry_status quote(ferry_status problem, struct ferry_bytes text) {
  struct ferry_buffer line = {0};
  for (size_t i = 0; i < text.size && line.size < QUOTED_BYTES; i++) {
    if (text.data[i] > ' ')
      ferry_buffer_append(&line, &text.data[i], 1);
    else if (i && text.data[i - 1] > ' ')
      ferry_buffer_append(&line, " ", 1);
  }
  problem = ferry_status_note(problem, "%s", ferry_buffer_text(&line));
  ferry_buffer_free(&line);
  return problem;
}

static void place_label(struct ptx_body *body, struct ptx_symbol *label) {
  LLVMBasicBlockRef block = ptx_block_of(body, label);
  LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(body->builder));
  LLVMBuildBr(body->builder, block);
  LLVMPositionBuilderAtEnd(body->builder, block);
}

ferry_status ptx_translate_statement(struct ptx_body *body, const struct ptx_statement *statement) {
  if (statement->label) {
    place_label(body, statement->label);
    return NULL;
  }
  struct ptx_instruction in = {.body = body,
                               .builder = body->builder,
                               .statement = statement,
                               .operand_count = statement->operands.count};
  LLVMBasicBlockRef after = NULL;
  if (statement->guard) {
    struct ptx_operand guard = {
        .kind = PTX_REGISTER, .symbol = statement->guard, .negated = statement->guard_negated};
    after = ptx_begin_if(&in, ptx_read_operand(&in, &guard, ferry_ptx_type("pred")));
  }
  const struct ptx_rule *rule = ptx_find_rule(&in);
  if (rule) {
    in.detail = rule->detail;
    rule->translate(&in);
  }
  if (ferry_status_code(in.problem) == FERRY_MALFORMED)
    in.problem = quote(in.problem, statement->text);
  if (in.problem)
    ptx_build_refusal(body, ferry_status_message(in.problem));
  if (after)
    ptx_end_if(&in, after);
  return in.problem;
}
