/* The places where vector code calls the scheduler: waits, barriers in a kernel that runs by warps,
 * and warp operations in a gang that has been split. schedule.h says what a pause is. */
#include "compiler/fibers/passes.h"
#include "compiler/lanes/emitter.h"

#include <stddef.h>

LLVMValueRef lanes_state_place(struct lanes_emitter *emitter, size_t offset) {
  LLVMValueRef state = ferry_build_call(emitter->builder, FERRY_THREAD_CALL,
                                        emitter->kernel->lowering->pointer, NULL, 0);
  return ferry_build_offset(emitter->builder, state, offset);
}

LLVMValueRef lanes_call_service(struct lanes_emitter *emitter, size_t offset, LLVMTypeRef result,
                                LLVMValueRef *arguments, unsigned count) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef pointer = emitter->kernel->lowering->pointer;
  LLVMValueRef services = ferry_build_call(builder, FERRY_SERVICES_CALL, pointer, NULL, 0);
  LLVMValueRef service =
      LLVMBuildLoad2(builder, pointer, ferry_build_offset(builder, services, offset), "");
  return LLVMBuildCall2(builder, ferry_call_type(result, arguments, count), service, arguments,
                        count, "");
}

LLVMValueRef lanes_other_lanes(struct lanes_emitter *emitter) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef others = lanes_number(emitter->i64, 0);
  if (!emitter->masked)
    return others;
  const struct lanes_set *waiting = emitter->schedule.visits[emitter->node].waiting;
  for (unsigned i = 0; i < waiting->count; i++) {
    if (waiting->nodes[i] == emitter->kernel->node_count)
      continue;
    struct lanes_parts mask = lanes_waiting_mask(emitter, waiting->nodes[i]);
    others = LLVMBuildOr(builder, lanes_mask_to_bits(emitter, &mask), others, "");
  }
  if (!lanes_is_gang_function(emitter->kernel))
    return others;
  LLVMValueRef outer = LLVMBuildLoad2(builder, emitter->i64, emitter->outer_lanes, "");
  LLVMValueRef returned = LLVMBuildLoad2(builder, emitter->i64, emitter->returned_lanes, "");
  return LLVMBuildOr(builder, others, LLVMBuildOr(builder, outer, returned, ""), "");
}

LLVMValueRef lanes_is_split(struct lanes_emitter *emitter) {
  LLVMValueRef place = lanes_state_place(emitter, offsetof(struct ferry_thread_state, split));
  return LLVMBuildIsNotNull(emitter->builder,
                            LLVMBuildLoad2(emitter->builder, emitter->i32, place, ""), "");
}

/* Tells the scheduler which node the gang is at, and how many calls are open. */
static LLVMValueRef site(struct lanes_emitter *emitter) {
  LLVMValueRef depth = LLVMBuildShl(emitter->builder, emitter->depth,
                                    lanes_number(emitter->i32, FERRY_SITE_DEPTH_SHIFT), "");
  return LLVMBuildOr(emitter->builder, depth, lanes_number(emitter->i32, emitter->node), "");
}

static LLVMValueRef keeps(struct lanes_emitter *emitter, LLVMValueRef verdict, unsigned lanes) {
  LLVMValueRef bit = LLVMBuildAnd(emitter->builder, verdict, lanes_number(emitter->i64, lanes), "");
  return LLVMBuildIsNotNull(emitter->builder, bit, "");
}

/* Leaves the builder where the active lanes go on. */
static void pause(struct lanes_emitter *emitter, LLVMValueRef others, LLVMValueRef waits) {
  LLVMBuilderRef builder = emitter->builder;
  bool in_region = !emitter->kernel->by_warps;
  if (in_region) {
    LLVMBuildStore(builder, LLVMConstAllOnes(emitter->i1), emitter->has_paused);
    emitter->region_pauses = true;
  }
  LLVMValueRef frame = emitter->frame ?: LLVMConstNull(emitter->kernel->lowering->pointer);
  LLVMValueRef verdict = LANES_SERVICE(emitter, pause, emitter->i64, lanes_first_thread(emitter),
                                       lanes_mask_to_bits(emitter, &emitter->mask), others, waits,
                                       site(emitter), frame);
  ferry_attribute_add(verdict, LLVMAttributeFunctionIndex, "cold");
  if (in_region) {
    /* The fiber that keeps no lane runs the later gangs, and the others must not. */
    lanes_leave_if(emitter, LLVMBuildIsNull(builder, verdict, ""), true,
                   emitter->places[emitter->kernel->node_count].together);
    LLVMBuildStore(builder, lanes_number(emitter->i32, 0), emitter->gang_limit);
  }
  if (!lanes_has_others(emitter))
    return;
  lanes_drop_active_unless(emitter, keeps(emitter, verdict, FERRY_KEEPS_ACTIVE));
  lanes_drop_others_unless(emitter, keeps(emitter, verdict, FERRY_KEEPS_OTHERS));
}

/* Gives the active lanes a fiber of their own, so that they can block without the others. */
static void leave_others(struct lanes_emitter *emitter) {
  if (!lanes_has_others(emitter))
    return;
  LLVMValueRef others = lanes_other_lanes(emitter);
  LLVMBasicBlockRef alone = lanes_block(emitter, "alone");
  lanes_leave_if(emitter, LLVMBuildIsNull(emitter->builder, others, ""), true, alone);
  pause(emitter, others, lanes_number(emitter->i32, FERRY_WAIT_NOT));
  LLVMBuildBr(emitter->builder, alone);
  LLVMPositionBuilderAtEnd(emitter->builder, alone);
}

/* Any active lane's value of an operand that must be the same in all. */
static LLVMValueRef common_operand(struct lanes_emitter *emitter, LLVMValueRef call,
                                   unsigned index) {
  LLVMValueRef operand = LLVMGetOperand(call, index);
  struct lanes_shape shape = lanes_shape_of(emitter->kernel, operand);
  if (lanes_is_flat(shape) && shape.whole)
    return lanes_scalar(emitter, operand, 0);
  LLVMValueRef array = lanes_stash_as(emitter, operand, emitter->i32);
  LLVMValueRef place = lanes_element(emitter, emitter->i32, array, lanes_first_active(emitter));
  LLVMValueRef value = LLVMBuildLoad2(emitter->builder, emitter->i32, place, "");
  return LLVMBuildTrunc(emitter->builder, value, LLVMTypeOf(operand), "");
}

void lanes_emit_wait(struct lanes_emitter *emitter, LLVMValueRef wait) {
  LLVMValueRef again = common_operand(emitter, wait, 1);
  if (lanes_waits_of(wait) & FERRY_WAIT_IDLE)
    lanes_note(emitter, wait, "a wait");
  if (lanes_pauses(emitter->kernel, wait))
    pause(emitter, lanes_other_lanes(emitter),
          ferry_simt_build_waits(emitter->builder, wait, again));
  else
    ferry_fibers_build_poll(emitter->builder, wait, again);
}

LLVMValueRef lanes_count_votes(struct lanes_emitter *emitter, LLVMValueRef vote) {
  struct lanes_parts votes = lanes_where(emitter, vote, true);
  LLVMValueRef bits = lanes_mask_to_bits(emitter, &votes);
  bits = ferry_build_intrinsic(emitter->builder, "llvm.ctpop", emitter->bits_type, NULL, &bits, 1);
  return LLVMBuildTrunc(emitter->builder, bits, emitter->i32, "");
}

void lanes_emit_warp_barrier(struct lanes_emitter *emitter, const struct lanes_value *value) {
  LLVMValueRef call = value->ir;
  enum ferry_simt_op op = ferry_simt_op_of(call);
  bool counts = op == FERRY_SIMT_BARRIER_COUNT || op == FERRY_SIMT_BARRIER_NAMED_COUNT;
  leave_others(emitter);
  LLVMValueRef lanes = lanes_mask_to_bits(emitter, &emitter->mask);
  LLVMValueRef votes = lanes_number(emitter->i32, 0), result;
  if (counts)
    votes = lanes_count_votes(emitter, LLVMGetOperand(call, lanes_input_count(call) - 1));
  if (lanes_is_named_barrier(call)) {
    LLVMValueRef waits = counts ? LLVMConstAllOnes(emitter->i1) : common_operand(emitter, call, 2);
    result = LANES_SERVICE(emitter, barrier_named, emitter->i64, lanes,
                           common_operand(emitter, call, 0), common_operand(emitter, call, 1),
                           LLVMBuildZExt(emitter->builder, waits, emitter->i32, ""), votes);
  } else {
    result = LANES_SERVICE(emitter, barrier, emitter->i64, lanes, votes);
  }
  if (counts)
    lanes_define(emitter, value, 0, LLVMBuildTrunc(emitter->builder, result, emitter->i32, ""));
}

/* Whether some of the lanes that the active ones name are elsewhere in this fiber. */
static LLVMValueRef names_others(struct lanes_emitter *emitter, LLVMValueRef call) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef others = lanes_splat(emitter, lanes_other_lanes(emitter));
  struct lanes_parts naming = {0};
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef named = lanes_vector(emitter, LLVMGetOperand(call, 0), part);
    LLVMValueRef names = LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, named, others, ""), "");
    naming.at[part] = LLVMBuildAnd(builder, lanes_hold(emitter, names), emitter->mask.at[part], "");
  }
  return lanes_any(emitter, &naming);
}

/* Lets the scheduler do the operation, and gives the forms of its result. */
static void meet(struct lanes_emitter *emitter, const struct lanes_value *value,
                 LLVMValueRef *out_forms) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef call = value->ir, operands[3];
  for (unsigned i = 0; i < FERRY_COUNT(operands); i++)
    operands[i] =
        i < lanes_input_count(call) ? LLVMGetOperand(call, i) : LLVMConstNull(emitter->i32);
  LLVMValueRef masks = lanes_stash_as(emitter, operands[0], emitter->i64);
  LLVMValueRef values = lanes_stash_as(emitter, operands[1], emitter->i64);
  LLVMValueRef arguments = lanes_stash_as(emitter, operands[2], emitter->i32);
  /* The two lists of operations are in the same order. */
  unsigned operation = FERRY_WARP_SYNC + (ferry_simt_op_of(call) - FERRY_SIMT_WARP_SYNC);
  LANES_SERVICE(emitter, meet, emitter->kernel->lowering->nothing,
                lanes_mask_to_bits(emitter, &emitter->mask), lanes_number(emitter->i32, operation),
                site(emitter), masks, arguments, values);
  if (!LLVMGetFirstUse(call))
    return;
  LANES_EACH_FORM(form, emitter, value) {
    LLVMTypeRef stored = emitter->i64;
    LLVMValueRef index;
    if (form < LANES_FIRST_VECTOR) {
      index = lanes_first_active(emitter);
    } else {
      stored = lanes_vector_type(emitter, stored);
      index = lanes_number(emitter->i64, form - LANES_FIRST_VECTOR);
    }
    LLVMValueRef result =
        LLVMBuildLoad2(builder, stored, lanes_element(emitter, stored, values, index), "");
    out_forms[form] = LLVMBuildTrunc(builder, result, lanes_form_type(emitter, value, form), "");
  }
}

void lanes_emit_meeting(struct lanes_emitter *emitter, const struct lanes_value *value) {
  LLVMBuilderRef builder = emitter->builder;
  if (!emitter->masked || !emitter->schedule.splits) {
    lanes_emit_warp_operation(emitter, value);
    return;
  }
  LLVMValueRef is_apart = lanes_is_split(emitter);
  if (emitter->kernel->nodes[emitter->node].crosses && lanes_has_others(emitter))
    is_apart = LLVMBuildOr(builder, is_apart, names_others(emitter, value->ir), "");
  LLVMBasicBlockRef apart = lanes_block(emitter, "meet"), done = lanes_block(emitter, "met");
  lanes_leave_if(emitter, is_apart, true, apart);
  lanes_favour_staying(emitter);
  lanes_emit_warp_operation(emitter, value);
  LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(builder)};
  LLVMBuildBr(builder, done);

  LLVMPositionBuilderAtEnd(builder, apart);
  leave_others(emitter);
  LLVMValueRef met[LANES_MAX_FORMS] = {0};
  meet(emitter, value, met);
  from[1] = LLVMGetInsertBlock(builder);
  LLVMBuildBr(builder, done);

  LLVMPositionBuilderAtEnd(builder, done);
  const LLVMValueRef *own = lanes_slot_of(emitter, value)->defined;
  for (unsigned form = 0; form < LANES_MAX_FORMS; form++) {
    if (!met[form])
      continue;
    LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(met[form]), "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){own[form], met[form]}, from, 2);
    met[form] = phi;
  }
  for (unsigned form = 0; form < LANES_MAX_FORMS; form++)
    if (met[form])
      lanes_define(emitter, value, form, met[form]);
}
