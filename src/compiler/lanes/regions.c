/* Builds the function that runs a block: a loop over gangs for the kernel's start and for each
 * barrier. Each loop ends with a jump to that of the barrier where its gangs stopped. */
#include "compiler/lanes/emitter.h"

#include <stddef.h>

static LLVMValueRef alive_place(struct lanes_emitter *emitter) {
  return lanes_element(emitter, emitter->bits_type, emitter->alive, emitter->gang);
}

/* Whether the region at hand may give a value a new meaning. */
static bool redefines(const struct lanes_emitter *emitter, const struct lanes_value *value) {
  return !emitter->kernel->nodes[value->node].barrier &&
         lanes_schedule_runs(&emitter->schedule, value->node);
}

/* Whether all that the region can give a phi is a value that already lies in the phi's storage. */
static bool is_in_place(const struct lanes_emitter *emitter, const struct lanes_value *phi) {
  const struct lanes_kernel *kernel = emitter->kernel;
  bool is_shared = false;
  for (unsigned i = 0; LLVMIsAPHINode(phi->ir) && i < LLVMCountIncoming(phi->ir); i++) {
    const struct lanes_value *input = lanes_value_of(kernel, LLVMGetIncomingValue(phi->ir, i));
    bool is_taken = lanes_schedule_runs(&emitter->schedule,
                                        lanes_node_of(kernel, LLVMGetIncomingBlock(phi->ir, i)));
    if (is_taken && (!input || input->stored_with != phi || redefines(emitter, input)))
      return false;
    is_shared |= is_taken;
  }
  return is_shared;
}

/* The sides of a split gang get to the barrier one by one, so each saves only its own lanes. */
static void save_form(struct lanes_emitter *emitter, const struct lanes_value *value,
                      unsigned form) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef held = lanes_form(emitter, value->ir, form);
  LLVMValueRef place = lanes_storage(emitter, value, form);
  bool in_part = emitter->masked && emitter->schedule.splits;
  if (in_part && form >= LANES_FIRST_VECTOR) {
    lanes_store_active(emitter, held, place, form - LANES_FIRST_VECTOR);
    return;
  }
  if (in_part && !value->shape.whole)
    held = LLVMBuildSelect(builder, lanes_part_any(emitter, emitter->mask.at[form]), held,
                           LLVMBuildLoad2(builder, LLVMTypeOf(held), place, ""), "");
  LLVMBuildStore(builder, held, place);
}

static void accumulate(struct lanes_emitter *emitter, LLVMOpcode opcode, LLVMValueRef value,
                       LLVMValueRef place) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef before = LLVMBuildLoad2(builder, LLVMTypeOf(value), place, "");
  LLVMBuildStore(builder, LLVMBuildBinOp(builder, opcode, before, value, ""), place);
}

void lanes_emit_region_end(struct lanes_emitter *emitter, const struct lanes_node *barrier) {
  for (size_t i = 0; i < barrier->live.count; i++) {
    const struct lanes_value *value = barrier->live.items[i];
    if (redefines(emitter, value) && !is_in_place(emitter, value))
      LANES_EACH_FORM(form, emitter, value) {
        save_form(emitter, value, form);
        emitter->work++;
      }
  }
  LLVMValueRef call = LLVMGetFirstInstruction(barrier->block);
  if (ferry_simt_op_of(call) == FERRY_SIMT_BARRIER_COUNT)
    accumulate(emitter, LLVMAdd, lanes_count_votes(emitter, LLVMGetOperand(call, 0)),
               emitter->votes);
  if (lanes_vector_callee(call))
    lanes_save_arguments(emitter, &emitter->kernel->values[barrier->first_value]);
  if (barrier->partial)
    accumulate(emitter, LLVMOr, lanes_mask_to_bits(emitter, &emitter->mask), alive_place(emitter));
  LLVMBuildStore(emitter->builder, lanes_number(emitter->i32, emitter->node), emitter->stop);
}

/* Gives each gang the values that it had at the barrier, where the region may change them. The
 * uniform ones are read before the first gang writes new ones. */
static void restore_values(struct lanes_emitter *emitter, const struct lanes_node *barrier,
                           LLVMBasicBlockRef prologue) {
  LLVMBasicBlockRef here = LLVMGetInsertBlock(emitter->builder);
  for (size_t i = 0; i < barrier->live.count; i++) {
    const struct lanes_value *value = barrier->live.items[i];
    if (redefines(emitter, value))
      LANES_EACH_FORM(form, emitter, value) {
        if (value->shape.kind == LANES_UNIFORM)
          LLVMPositionBuilderBefore(emitter->builder, LLVMGetBasicBlockTerminator(prologue));
        LLVMValueRef held = lanes_restore(emitter, value, form);
        LLVMPositionBuilderAtEnd(emitter->builder, here);
        lanes_define(emitter, value, form, held);
      }
  }
}

/* Returns the lanes with which the gang starts the region. */
static LLVMValueRef start_gang(struct lanes_emitter *emitter, int barrier) {
  LLVMValueRef lanes = barrier == LANES_NONE ? lanes_existing_lanes(emitter)
                                             : LLVMBuildLoad2(emitter->builder, emitter->bits_type,
                                                              alive_place(emitter), "");
  if (emitter->ends_in_partial_barrier)
    LLVMBuildStore(emitter->builder, LLVMConstNull(emitter->bits_type), alive_place(emitter));
  return lanes;
}

/* Gangs that have paused run on other fibers, and the next region must wait for them. */
static void join_gangs(struct lanes_emitter *emitter) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMBasicBlockRef joined = lanes_block(emitter, "joined");
  lanes_leave_if(emitter, LLVMBuildLoad2(builder, emitter->i1, emitter->has_paused, ""), false,
                 joined);
  lanes_call_service(emitter, offsetof(struct ferry_services, gang.join),
                     emitter->kernel->lowering->nothing, NULL, 0);
  LLVMBuildBr(builder, joined);
  LLVMPositionBuilderAtEnd(builder, joined);
}

/* After the last gang. Unless threads can finish, one of the region's barriers was reached. */
static void choose_next_region(struct lanes_emitter *emitter, const LLVMBasicBlockRef *starts) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef stop = LLVMBuildLoad2(builder, emitter->i32, emitter->stop, "");
  int last = LANES_NONE;
  bool finishes = false;
  LANES_EACH_RUNNING_NODE(node, &emitter->schedule) {
    if (kernel->nodes[node].barrier)
      last = node;
    finishes |= kernel->nodes[node].successors[0] == kernel->node_count;
  }
  LANES_EACH_RUNNING_NODE(node, &emitter->schedule) {
    if (node == last && !finishes) {
      LLVMBuildBr(builder, starts[node]);
      return;
    }
    if (!kernel->nodes[node].barrier)
      continue;
    LLVMValueRef number = lanes_number(emitter->i32, node);
    lanes_leave_if(emitter, LLVMBuildICmp(builder, LLVMIntEQ, stop, number, ""), true,
                   starts[node]);
  }
  LLVMBuildRetVoid(builder);
}

static void emit_prologue(struct lanes_emitter *emitter, int barrier) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMBuilderRef builder = emitter->builder;
  if (barrier != LANES_NONE) {
    const struct lanes_value *call = &kernel->values[kernel->nodes[barrier].first_value];
    if (ferry_simt_op_of(call->ir) == FERRY_SIMT_BARRIER_COUNT)
      LLVMBuildStore(builder, LLVMBuildLoad2(builder, emitter->i32, emitter->votes, ""),
                     lanes_storage(emitter, call, 0));
    if (lanes_vector_callee(call->ir))
      lanes_emit_block_call(emitter, call);
  }
  LLVMBuildStore(builder, lanes_number(emitter->i32, 0), emitter->votes);
  LLVMBuildStore(builder, lanes_number(emitter->i32, LANES_NONE), emitter->stop);
  LLVMBuildStore(builder, lanes_number(emitter->i1, 0), emitter->has_paused);
  LLVMBuildStore(builder, lanes_number(emitter->i32, 0), emitter->gang_counter);
  emitter->region_pauses = false;
}

/* LLVM would hoist every constant out of the loop over gangs. In a long region that gains nothing,
 * and the time to find registers grows with the constants times the branches. A second way in,
 * which is never taken, keeps it from seeing a loop. */
static void enter_loop(struct lanes_emitter *emitter, LLVMBasicBlockRef start) {
  enum { LONG_REGION_NODES = 256 };
  LLVMBuilderRef builder = emitter->builder;
  if (emitter->schedule.last - emitter->schedule.first < LONG_REGION_NODES) {
    LLVMBuildBr(builder, start);
    return;
  }
  LLVMValueRef place = lanes_state_place(emitter, offsetof(struct ferry_thread_state, in_call));
  LLVMValueRef never =
      LLVMBuildIsNotNull(builder, LLVMBuildLoad2(builder, emitter->i32, place, ""), "");
  LLVMBuildCondBr(builder, never, emitter->places[emitter->kernel->node_count].together, start);
}

/* At the builder's position. `starts` has, by barrier node, the region after it. */
static bool emit_region(struct lanes_emitter *emitter, int barrier,
                        const LLVMBasicBlockRef *starts) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMBuilderRef builder = emitter->builder;
  LLVMBasicBlockRef prologue = LLVMGetInsertBlock(builder), start = lanes_block(emitter, "gang");
  if (!lanes_open_schedule(emitter, barrier))
    return false;
  emit_prologue(emitter, barrier);
  enter_loop(emitter, start);
  LLVMPositionBuilderAtEnd(builder, start);
  emitter->gang = lanes_number(emitter->i32, 0);
  if (kernel->gang_count > 1)
    emitter->gang = LLVMBuildLoad2(builder, emitter->i32, emitter->gang_counter, "gang");
  unsigned gang_count = lanes_is_uniform_region(emitter) ? 0 : kernel->gang_count;
  LLVMBuildStore(builder, lanes_number(emitter->i32, gang_count), emitter->gang_limit);
  if (barrier != LANES_NONE)
    restore_values(emitter, &kernel->nodes[barrier], prologue);
  lanes_emit_nodes(emitter, start_gang(emitter, barrier));

  LLVMValueRef next = LLVMBuildLoad2(builder, emitter->i32, emitter->gang_counter, "");
  next = LLVMBuildNUWAdd(builder, next, lanes_number(emitter->i32, 1), "");
  LLVMBuildStore(builder, next, emitter->gang_counter);
  LLVMValueRef limit = LLVMBuildLoad2(builder, emitter->i32, emitter->gang_limit, "");
  lanes_leave_if(emitter, LLVMBuildICmp(builder, LLVMIntULT, next, limit, ""), true, start);
  if (emitter->region_pauses)
    join_gangs(emitter);
  choose_next_region(emitter, starts);
  lanes_close_schedule(emitter, start);
  return true;
}

bool lanes_emit_regions(struct lanes_emitter *emitter) {
  const struct lanes_kernel *kernel = emitter->kernel;
  emitter->stop = lanes_block_memory(emitter, emitter->i32, 1, 4);
  emitter->votes = lanes_block_memory(emitter, emitter->i32, 1, 4);
  emitter->alive = lanes_block_memory(emitter, emitter->bits_type, kernel->gang_count,
                                      LLVMABIAlignmentOfType(kernel->layout, emitter->bits_type));
  emitter->gang_counter = lanes_alloca(emitter, emitter->i32, 1);
  emitter->gang_limit = lanes_alloca(emitter, emitter->i32, 1);
  emitter->has_paused = lanes_alloca(emitter, emitter->i1, 1);
  FERRY_AUTO_FREE LLVMBasicBlockRef *starts =
      (LLVMBasicBlockRef *)ferry_alloc(kernel->node_count, sizeof *starts);
  for (int i = 0; i < kernel->node_count; i++)
    if (kernel->nodes[i].barrier)
      starts[i] = lanes_block(emitter, "region");
  if (kernel->is_called)
    lanes_enter_block_function(emitter);
  bool is_complete = emit_region(emitter, LANES_NONE, starts);
  for (int i = 0; i < kernel->node_count && is_complete; i++)
    if (starts[i]) {
      LLVMPositionBuilderAtEnd(emitter->builder, starts[i]);
      is_complete = emit_region(emitter, i, starts);
    }
  return is_complete && emitter->work <= LANES_MAX_WORK;
}
