/* Builds the code in which one gang runs the nodes of a schedule. */
#include "compiler/lanes/emitter.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>

static void emit_node(struct lanes_emitter *emitter, int index, bool masked) {
  const struct lanes_node *node = &emitter->kernel->nodes[index];
  const struct lanes_place *place = &emitter->places[index];
  LLVMPositionBuilderAtEnd(emitter->builder, masked ? place->apart : place->together);
  emitter->node = index;
  emitter->masked = masked;
  LANES_EACH_PART(part, emitter) { emitter->mask.at[part] = LLVMConstAllOnes(emitter->mask_type); }
  if (masked)
    emitter->mask = place->fixed.at[0] ? place->fixed : lanes_waiting_mask(emitter, index);
  for (size_t i = node->first_value; i < node->value_end; i++) {
    const struct lanes_value *value = &emitter->kernel->values[i];
    size_t run = lanes_emit_run(emitter, value);
    if (run) {
      emitter->work += run * emitter->kernel->parts;
      i += run - 1;
      continue;
    }
    LLVMSetCurrentDebugLocation2(emitter->builder, LLVMInstructionGetDebugLoc(value->ir));
    bool returns = LLVMIsAReturnInst(value->ir) && emitter->kernel->is_called;
    if (returns && emitter->kernel->by_warps)
      lanes_emit_gang_return(emitter, value->ir);
    else if (returns)
      lanes_emit_block_return(emitter, value->ir);
    if (LLVMIsATerminatorInst(value->ir))
      lanes_emit_exit(emitter);
    else if (node->barrier)
      lanes_emit_region_end(emitter, node);
    else if (!LLVMIsAPHINode(value->ir))
      lanes_emit_instruction(emitter, value);
    emitter->work += emitter->kernel->parts;
  }
}

/* A node that defines a variable is skipped only together with its users, which LLVM cannot see.
 * Clearing the variable keeps its old value from being carried round loops. */
static void clear_variable(struct lanes_emitter *emitter, LLVMValueRef variable,
                           LLVMBasicBlockRef block) {
  if (!block)
    return;
  LLVMPositionBuilderBefore(emitter->builder, ferry_first_after_phis(block));
  LLVMBuildStore(emitter->builder, LLVMGetUndef(LLVMGetAllocatedType(variable)), variable);
}

static void clear_variables(struct lanes_emitter *emitter, size_t index,
                            LLVMBasicBlockRef gang_start) {
  const struct lanes_kernel *kernel = emitter->kernel;
  const struct lanes_value *value = &kernel->values[index];
  int loop = kernel->nodes[value->node].loop;
  if (loop == value->node && LLVMIsAPHINode(value->ir))
    loop = kernel->nodes[loop].outer;
  LLVMValueRef *variables = emitter->slots[index].variable;
  for (unsigned form = 0; form < LANES_MAX_FORMS; form++) {
    if (!variables[form])
      continue;
    clear_variable(emitter, variables[form], gang_start);
    if (loop != LANES_NONE && lanes_schedule_runs(&emitter->schedule, loop)) {
      clear_variable(emitter, variables[form], emitter->places[loop].together);
      clear_variable(emitter, variables[form], emitter->places[loop].apart);
    }
    variables[form] = NULL;
  }
}

bool lanes_open_schedule(struct lanes_emitter *emitter, int barrier) {
  const struct lanes_kernel *kernel = emitter->kernel;
  struct lanes_schedule *schedule = &emitter->schedule;
  *schedule = lanes_schedule_region(kernel, barrier);
  if (schedule->overflows || emitter->work > LANES_MAX_WORK) {
    lanes_schedule_free(schedule);
    return false;
  }
  emitter->node = LANES_NONE;
  emitter->ends_in_partial_barrier = false;
  LANES_EACH_RUNNING_NODE(node, schedule) {
    struct lanes_place *place = &emitter->places[node];
    *place = (struct lanes_place){0};
    if (schedule->visits[node].together)
      place->together = lanes_block(emitter, "together");
    if (schedule->visits[node].apart)
      place->apart = lanes_block(emitter, "apart");
    emitter->ends_in_partial_barrier |= kernel->nodes[node].barrier && kernel->nodes[node].partial;
  }
  emitter->places[kernel->node_count].together = lanes_block(emitter, "gang.end");
  return true;
}

LLVMValueRef lanes_existing_lanes(struct lanes_emitter *emitter) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMValueRef short_gang = lanes_number(emitter->i32, kernel->threads / kernel->gang_size);
  LLVMValueRef is_short = LLVMBuildICmp(emitter->builder, LLVMIntEQ, emitter->gang, short_gang, "");
  lanes_gang_bits tail = lanes_first_lanes(kernel->threads % kernel->gang_size);
  return LLVMBuildSelect(emitter->builder, is_short, lanes_constant_bits(emitter, tail),
                         lanes_constant_bits(emitter, lanes_whole_gang(kernel)), "");
}

void lanes_emit_nodes(struct lanes_emitter *emitter, LLVMValueRef lanes) {
  const struct lanes_kernel *kernel = emitter->kernel;
  const struct lanes_schedule *schedule = &emitter->schedule;
  LLVMBuilderRef builder = emitter->builder;
  LLVMBasicBlockRef together = emitter->places[schedule->start].together;
  LLVMBasicBlockRef end = emitter->places[kernel->node_count].together;
  if (schedule->partial) {
    LLVMValueRef full = lanes_constant_bits(emitter, lanes_whole_gang(kernel));
    lanes_leave_if(emitter, LLVMBuildICmp(builder, LLVMIntEQ, lanes, full, ""), true, together);
    lanes_leave_if(emitter, LLVMBuildIsNull(builder, lanes, ""), true, end);
    lanes_emit_partial_start(emitter, lanes);
  } else {
    LLVMBuildBr(builder, together);
  }
  LANES_EACH_RUNNING_NODE(node, schedule) {
    if (schedule->visits[node].together)
      emit_node(emitter, node, false);
    if (schedule->visits[node].apart)
      emit_node(emitter, node, true);
  }
  LLVMPositionBuilderAtEnd(builder, end);
}

void lanes_close_schedule(struct lanes_emitter *emitter, LLVMBasicBlockRef gang_start) {
  LANES_EACH_RUNNING_NODE(index, &emitter->schedule) {
    const struct lanes_node *node = &emitter->kernel->nodes[index];
    for (size_t i = node->first_value; i < node->value_end; i++)
      clear_variables(emitter, i, gang_start);
  }
  lanes_schedule_free(&emitter->schedule);
}

bool lanes_emit_warp(struct lanes_emitter *emitter) {
  LLVMBuilderRef builder = emitter->builder;
  if (!lanes_open_schedule(emitter, LANES_NONE))
    return false;
  if (emitter->kernel->is_called) {
    lanes_emit_nodes(emitter, lanes_enter_gang_function(emitter));
    lanes_leave_gang_function(emitter);
  } else {
    LLVMValueRef place =
        lanes_state_place(emitter, offsetof(struct ferry_thread_state, first_thread));
    emitter->gang = LLVMBuildUDiv(builder, LLVMBuildLoad2(builder, emitter->i32, place, ""),
                                  lanes_number(emitter->i32, emitter->kernel->gang_size), "");
    lanes_emit_nodes(emitter, lanes_existing_lanes(emitter));
    LLVMBuildRetVoid(builder);
  }
  lanes_close_schedule(emitter, NULL);
  return emitter->work <= LANES_MAX_WORK;
}
