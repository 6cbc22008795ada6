/* Calls that one gang makes, in a kernel that runs by warps.
 *
 * A vector form takes the fixed parameters below, and then the forms of each parameter that it
 * uses. It returns two sets of lanes: those that have come back, and the caller's other lanes, if
 * the fiber still has them. */
#include "compiler/lanes/emitter.h"

#include <stddef.h>

enum { LANES, OUTER_LANES, GANG, DEPTH, RESULT, FIXED_PARAMETERS };

static LLVMTypeRef sets_type(const struct lanes_emitter *emitter) {
  return LLVMStructTypeInContext(emitter->context, (LLVMTypeRef[]){emitter->i64, emitter->i64}, 2,
                                 false);
}

LLVMTypeRef lanes_gang_function_type(struct lanes_emitter *emitter) {
  FERRY_LIST(LLVMTypeRef) types = {0};
  LLVMTypeRef fixed[FIXED_PARAMETERS] = {emitter->i64, emitter->i64, emitter->i32, emitter->i32,
                                         emitter->kernel->lowering->pointer};
  for (unsigned i = 0; i < FIXED_PARAMETERS; i++)
    FERRY_PUSH(&types, fixed[i]);
  LANES_EACH_PARAMETER(value, emitter->kernel) {
    LANES_EACH_FORM(form, emitter, value) {
      FERRY_PUSH(&types, lanes_form_type(emitter, value, form));
    }
  }
  LLVMTypeRef type = LLVMFunctionType(sets_type(emitter), types.items, types.count, false);
  free((void *)types.items);
  return type;
}

static LLVMValueRef whole_gang(struct lanes_emitter *emitter) {
  return lanes_constant_bits(emitter, lanes_whole_gang(emitter->kernel));
}

/* Replaces the parts of one parameter with ones that have the values of the warp's other fibers. */
static void pool_parts(struct lanes_emitter *emitter, LLVMValueRef *parts) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef wide = lanes_vector_type(emitter, emitter->i64);
  struct lanes_parts own = {0};
  LANES_EACH_PART(part, emitter) { own.at[part] = LLVMBuildZExt(builder, parts[part], wide, ""); }
  LLVMValueRef values = lanes_stash(emitter, &own);
  LANES_SERVICE(emitter, pool, emitter->kernel->lowering->nothing,
                LLVMGetParam(emitter->function, LANES), values);
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef place = lanes_element(emitter, wide, values, lanes_number(emitter->i64, part));
    parts[part] = LLVMBuildTrunc(builder, LLVMBuildLoad2(builder, wide, place, ""),
                                 LLVMTypeOf(parts[part]), "");
  }
}

/* A routine needs the whole warp. If that is split, each of its fibers gets all the arguments, and
 * then calls the routine as if it had every lane. */
static void enter_routine(struct lanes_emitter *emitter) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef function = emitter->function;
  FERRY_AUTO_FREE LLVMValueRef *arguments =
      (LLVMValueRef *)ferry_alloc(LLVMCountParams(function), sizeof *arguments);
  LLVMGetParams(function, arguments);
  LLVMBasicBlockRef split = lanes_block(emitter, "split"), whole = lanes_block(emitter, "whole");
  LLVMBuildCondBr(builder,
                  LLVMBuildICmp(builder, LLVMIntEQ, arguments[LANES], whole_gang(emitter), ""),
                  whole, split);
  LLVMPositionBuilderAtEnd(builder, split);
  unsigned count = FIXED_PARAMETERS;
  LANES_EACH_PARAMETER(value, emitter->kernel) {
    LANES_EACH_FORM(form, emitter, value) {
      if (form == LANES_FIRST_VECTOR)
        pool_parts(emitter, arguments + count);
      count++;
    }
  }
  arguments[LANES] = whole_gang(emitter);
  LLVMValueRef again =
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
  ferry_attribute_add(again, LLVMAttributeFunctionIndex, "cold");
  LLVMBuildRet(builder, again);
  LLVMPositionBuilderAtEnd(builder, whole);
}

LLVMValueRef lanes_enter_gang_function(struct lanes_emitter *emitter) {
  LLVMValueRef function = emitter->function;
  if (emitter->kernel->is_routine)
    enter_routine(emitter);
  emitter->gang = LLVMGetParam(function, GANG);
  emitter->depth = LLVMGetParam(function, DEPTH);
  emitter->outer_lanes = lanes_alloca(emitter, emitter->i64, 1);
  emitter->returned_lanes = lanes_alloca(emitter, emitter->i64, 1);
  LLVMBuildStore(emitter->builder, LLVMGetParam(function, OUTER_LANES), emitter->outer_lanes);
  LLVMBuildStore(emitter->builder, lanes_number(emitter->i64, 0), emitter->returned_lanes);
  return LLVMGetParam(function, LANES);
}

void lanes_leave_gang_function(struct lanes_emitter *emitter) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef sets[] = {LLVMBuildLoad2(builder, emitter->i64, emitter->returned_lanes, ""),
                         LLVMBuildLoad2(builder, emitter->i64, emitter->outer_lanes, "")};
  LLVMBuildAggregateRet(builder, sets, FERRY_COUNT(sets));
}

void lanes_emit_gang_parameter(struct lanes_emitter *emitter, const struct lanes_value *parameter) {
  unsigned index = FIXED_PARAMETERS;
  LANES_EACH_PARAMETER(value, emitter->kernel) {
    LANES_EACH_FORM(form, emitter, value) {
      if (value == parameter)
        lanes_define(emitter, value, form, LLVMGetParam(emitter->function, index));
      index++;
    }
    if (value == parameter)
      return;
  }
}

void lanes_emit_gang_return(struct lanes_emitter *emitter, LLVMValueRef end) {
  LLVMBuilderRef builder = emitter->builder;
  if (LLVMGetMetadata(end, ferry_metadata_kind(end, LANES_EXIT_KIND)))
    return;
  LLVMValueRef earlier = LLVMBuildLoad2(builder, emitter->i64, emitter->returned_lanes, "");
  LLVMValueRef lanes = lanes_mask_to_bits(emitter, &emitter->mask);
  LLVMBuildStore(builder, LLVMBuildOr(builder, earlier, lanes, ""), emitter->returned_lanes);
  if (!LLVMGetNumOperands(end))
    return;
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef result = lanes_held(emitter, LLVMGetOperand(end, 0), part);
    LLVMValueRef place =
        lanes_element(emitter, LLVMTypeOf(result), LLVMGetParam(emitter->function, RESULT),
                      lanes_number(emitter->i64, part));
    lanes_store_active(emitter, result, place, part);
  }
}

/* Notes the call in the thread's path, and returns the callee's depth. */
static LLVMValueRef open_call(struct lanes_emitter *emitter) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef path = lanes_state_place(emitter, offsetof(struct ferry_thread_state, path));
  LLVMBuildStore(builder, lanes_number(emitter->i32, emitter->node),
                 lanes_element(emitter, emitter->i32, path, emitter->depth));
  return ferry_build_intrinsic(builder, "llvm.umin", emitter->i32, NULL,
                               FERRY_VALUES(lanes_offset(emitter, emitter->depth, 1),
                                            lanes_number(emitter->i32, FERRY_PATH_LIMIT - 1)));
}

/* The result is read at once, so all calls of one function can share the place. */
static LLVMValueRef result_place(struct lanes_emitter *emitter, const struct lanes_emitter *callee,
                                 LLVMTypeRef type) {
  LLVMValueRef *place = &emitter->result_places[callee - emitter->all];
  if (!*place)
    *place = lanes_alloca(emitter, type, emitter->kernel->parts);
  return *place;
}

/* Defines the call's value, and returns the callee's two sets of lanes. */
static LLVMValueRef build_call(struct lanes_emitter *emitter, const struct lanes_value *call,
                               LLVMValueRef lanes, LLVMValueRef outer_lanes, LLVMValueRef depth) {
  LLVMBuilderRef builder = emitter->builder;
  struct lanes_emitter *callee = lanes_emitter_of_callee(emitter, call->ir);
  LLVMTypeRef result_type = NULL;
  LLVMValueRef result = LLVMConstNull(emitter->kernel->lowering->pointer);
  if (LLVMTypeOf(call->ir) != emitter->kernel->lowering->nothing) {
    result_type = lanes_form_type(emitter, call, LANES_FIRST_VECTOR);
    result = result_place(emitter, callee, result_type);
  }
  LLVMValueRef fixed[FIXED_PARAMETERS] = {lanes, outer_lanes, emitter->gang, depth, result};
  ferry_value_list arguments = {0};
  for (unsigned i = 0; i < FIXED_PARAMETERS; i++)
    FERRY_PUSH(&arguments, fixed[i]);
  LANES_EACH_PARAMETER(value, callee->kernel) {
    LLVMValueRef argument = LLVMGetOperand(call->ir, lanes_parameter_of(value->ir));
    LANES_EACH_FORM(form, callee, value) {
      FERRY_PUSH(&arguments, lanes_form(emitter, argument, form));
    }
  }
  LLVMValueRef sets = LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee->function),
                                     callee->function, arguments.items, arguments.count, "");
  free((void *)arguments.items);

  if (result_type)
    LANES_EACH_PART(part, emitter) {
      LLVMValueRef place =
          lanes_element(emitter, result_type, result, lanes_number(emitter->i64, part));
      lanes_define(emitter, call, LANES_FIRST_VECTOR + part,
                   LLVMBuildLoad2(builder, result_type, place, ""));
    }
  return sets;
}

void lanes_emit_routine_call(struct lanes_emitter *emitter, const struct lanes_value *call) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef lanes = whole_gang(emitter);
  if (emitter->masked && emitter->schedule.splits) {
    LLVMValueRef own = LLVMBuildOr(builder, lanes_mask_to_bits(emitter, &emitter->mask),
                                   lanes_other_lanes(emitter), "");
    lanes = LLVMBuildSelect(builder, lanes_is_split(emitter), own, lanes, "");
  }
  build_call(emitter, call, lanes, LLVMConstNull(emitter->i64), emitter->depth);
}

void lanes_emit_gang_call(struct lanes_emitter *emitter, const struct lanes_value *call) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef lanes = lanes_mask_to_bits(emitter, &emitter->mask);
  LLVMValueRef others = lanes_other_lanes(emitter);
  LLVMValueRef sets = build_call(emitter, call, lanes, others, open_call(emitter));
  if (lanes_has_others(emitter))
    lanes_drop_others_unless(
        emitter, LLVMBuildIsNotNull(builder, LLVMBuildExtractValue(builder, sets, 1, ""), ""));
  lanes_go_on_with(emitter, LLVMBuildExtractValue(builder, sets, 0, ""), lanes);
}
