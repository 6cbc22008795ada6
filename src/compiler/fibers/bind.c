/* Ties code to the back end. All that a function learns of its thread and block comes through one
 * pointer, which the back end keeps at a fixed distance from the host thread's own pointer. It does
 * not change while the function runs, so each function reads what it needs once, on entry. */
#include "compiler/fibers/passes.h"
#include "compiler/simt/lowering.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct binder {
  struct ferry_lowering *lowering;
  LLVMValueRef services;
  struct ferry_table imports; /* by value: the index in `symbols`, plus one */
  /* For the current function: */
  LLVMBuilderRef entry;
  struct ferry_table loads, constants;
};

static LLVMValueRef load_once(struct binder *binder, LLVMTypeRef type, LLVMValueRef base,
                              size_t offset) {
  const uintptr_t key[] = {(uintptr_t)base, offset};
  LLVMValueRef value = ferry_table_get(&binder->loads, key, sizeof key);
  if (!value) {
    value =
        LLVMBuildLoad2(binder->entry, type, ferry_build_offset(binder->entry, base, offset), "");
    ferry_table_put(&binder->loads, key, sizeof key, value);
  }
  return value;
}

static LLVMValueRef thread_state(struct binder *binder) {
  struct ferry_lowering *lowering = binder->lowering;
  LLVMValueRef state = ferry_table_get(&binder->loads, "", 0);
  if (state)
    return state;
  LLVMValueRef distance = load_once(binder, lowering->i64, binder->services,
                                    offsetof(struct ferry_services, thread_slot));
  LLVMValueRef own =
      ferry_build_intrinsic(binder->entry, "llvm.thread.pointer", lowering->pointer, NULL, NULL, 0);
  LLVMValueRef slot = LLVMBuildGEP2(binder->entry, lowering->i8, own, &distance, 1, "");
  state = LLVMBuildLoad2(binder->entry, lowering->pointer, slot, "");
  ferry_table_put(&binder->loads, "", 0, state);
  return state;
}

#define THREAD(binder, type, field)                                                                \
  load_once(binder, (binder)->lowering->type, thread_state(binder),                                \
            offsetof(struct ferry_thread_state, field))
#define BLOCK(binder, type, field)                                                                 \
  load_once(binder, (binder)->lowering->type, THREAD(binder, pointer, block),                      \
            offsetof(struct ferry_block_state, field))

static LLVMValueRef bind_global(struct binder *binder, LLVMValueRef global) {
  struct ferry_lowering *lowering = binder->lowering;
  const char *name = ferry_name_of(global);
  size_t index = (size_t)ferry_table_get(&binder->imports, &global, sizeof global);
  if (index)
    return load_once(binder, lowering->pointer, BLOCK(binder, pointer, symbols),
                     (index - 1) * sizeof(void *));
  if (!ferry_simt_is_shared(global))
    return global;
  size_t place = (size_t)ferry_table_get(&lowering->shared_offsets, name, strlen(name));
  LLVMValueRef offset =
      place ? LLVMConstInt(lowering->i32, place - 1, false) : BLOCK(binder, i32, dynamic_offset);
  return LLVMBuildInBoundsGEP2(binder->entry, lowering->i8, BLOCK(binder, pointer, shared), &offset,
                               1, "");
}

static LLVMValueRef rebuild_constant(struct binder *binder, LLVMValueRef constant,
                                     LLVMValueRef *parts, unsigned count) {
  LLVMBuilderRef builder = binder->entry;
  LLVMTypeRef type = LLVMTypeOf(constant);
  if (!LLVMIsAConstantExpr(constant)) {
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < count; i++)
      whole = LLVMIsAConstantVector(constant)
                  ? LLVMBuildInsertElement(builder, whole, parts[i],
                                           LLVMConstInt(binder->lowering->i32, i, false), "")
                  : LLVMBuildInsertValue(builder, whole, parts[i], i, "");
    return whole;
  }
  LLVMOpcode opcode = LLVMGetConstOpcode(constant);
  if (opcode == LLVMGetElementPtr)
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), parts[0], parts + 1,
                         count - 1, "");
  if (opcode == LLVMExtractElement)
    return LLVMBuildExtractElement(builder, parts[0], parts[1], "");
  return count == 1 ? LLVMBuildCast(builder, opcode, parts[0], type, "")
                    : LLVMBuildBinOp(builder, opcode, parts[0], parts[1], "");
}

/* The constant itself, unless it names a shared variable or an import. */
static LLVMValueRef bind_constant(struct binder *binder, LLVMValueRef constant) {
  unsigned count = LLVMGetNumOperands(constant);
  bool global = LLVMIsAGlobalValue(constant);
  if ((!global && !count) || LLVMIsABlockAddress(constant))
    return constant;
  LLVMValueRef bound = ferry_table_get(&binder->constants, &constant, sizeof constant);
  if (bound)
    return bound;
  if (global) {
    bound = bind_global(binder, constant);
  } else {
    FERRY_AUTO_FREE LLVMValueRef *parts = ferry_alloc(count + 1, sizeof *parts);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
      parts[i] = bind_constant(binder, LLVMGetOperand(constant, i));
      changed |= parts[i] != LLVMGetOperand(constant, i);
    }
    bound = changed ? rebuild_constant(binder, constant, parts, count) : constant;
  }
  ferry_table_put(&binder->constants, &constant, sizeof constant, bound);
  return bound;
}

static LLVMValueRef load_service(struct binder *binder, size_t offset) {
  LLVMBuilderRef builder = binder->lowering->builder;
  return LLVMBuildLoad2(builder, binder->lowering->pointer,
                        ferry_build_offset(builder, binder->services, offset), "");
}

/* Calls a service with the operands of `call`. Services take flags as 32 bits, and `count` may ask
 * for a zero after the operands. */
static LLVMValueRef call_service(struct binder *binder, LLVMValueRef call, size_t offset,
                                 unsigned count) {
  struct ferry_lowering *lowering = binder->lowering;
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef arguments[3];
  for (unsigned i = 0; i < count; i++) {
    arguments[i] =
        i < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, i) : LLVMConstNull(lowering->i32);
    if (LLVMTypeOf(arguments[i]) == lowering->i1)
      arguments[i] = LLVMBuildZExt(builder, arguments[i], lowering->i32, "");
  }
  LLVMValueRef service = load_service(binder, offset);
  bool gives = LLVMTypeOf(call) != lowering->nothing;
  LLVMValueRef result = LLVMBuildCall2(
      builder, ferry_call_type(gives ? lowering->i64 : lowering->nothing, arguments, count),
      service, arguments, count, "");
  /* A fault's message finds the source line from the return address. */
  LLVMSetTailCallKind(result, LLVMTailCallKindNoTail);
  return gives ? LLVMBuildTrunc(builder, result, LLVMTypeOf(call), "") : result;
}

/* The service leaves the count in the thread's state. */
static LLVMValueRef count_at_named_barrier(struct binder *binder, LLVMValueRef call) {
  LLVMBuilderRef builder = binder->lowering->builder;
  LLVMTypeRef i32 = binder->lowering->i32;
  LLVMValueRef voting = LLVMConstInt(i32, FERRY_ARRIVAL_WAITS | FERRY_ARRIVAL_VOTES, false);
  LLVMValueRef arrival = LLVMBuildSelect(builder, LLVMGetOperand(call, 2), voting,
                                         LLVMConstInt(i32, FERRY_ARRIVAL_WAITS, false), "");
  LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), arrival};
  LLVMValueRef service = load_service(binder, offsetof(struct ferry_services, barrier_named));
  LLVMBuildCall2(builder, ferry_call_type(binder->lowering->nothing, arguments, 3), service,
                 arguments, 3, "");
  LLVMValueRef votes =
      ferry_build_offset(builder, thread_state(binder), offsetof(struct ferry_thread_state, votes));
  return LLVMBuildLoad2(builder, i32, votes, "");
}

static LLVMValueRef is_private(struct binder *binder, LLVMValueRef pointer) {
  LLVMBuilderRef builder = binder->lowering->builder;
  LLVMValueRef offset =
      LLVMBuildPtrDiff2(builder, binder->lowering->i8, pointer, THREAD(binder, pointer, stack), "");
  return LLVMBuildICmp(builder, LLVMIntULT, offset, THREAD(binder, i64, stack_size), "");
}

/* Null if the call stays. */
static LLVMValueRef bind_call(struct binder *binder, LLVMValueRef call) {
#define SERVICE(name, count)                                                                       \
  call_service(binder, call, offsetof(struct ferry_services, name), count)
#define AXIS LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0))
  switch (ferry_simt_op_of(call)) {
  case FERRY_SIMT_THREAD_ID:
    return THREAD(binder, i32, id[AXIS]);
  case FERRY_SIMT_BLOCK_ID:
    return BLOCK(binder, i32, id[AXIS]);
  case FERRY_SIMT_BLOCK_SIZE:
    return BLOCK(binder, i32, size[AXIS]);
  case FERRY_SIMT_GRID_SIZE:
    return BLOCK(binder, i32, grid[AXIS]);
  case FERRY_SIMT_CLUSTER_SIZE:
    return BLOCK(binder, i32, cluster[AXIS]);
  case FERRY_SIMT_SHARED_BASE:
    return BLOCK(binder, pointer, shared);
  case FERRY_SIMT_DYNAMIC_SIZE:
    return BLOCK(binder, i32, dynamic_size);
  case FERRY_SIMT_UNIT_ID:
    return BLOCK(binder, i32, unit_id);
  case FERRY_SIMT_UNIT_COUNT:
    return BLOCK(binder, i32, unit_count);
  case FERRY_SIMT_GRID_BARRIER:
    return BLOCK(binder, i64, grid_barrier);
  case FERRY_SIMT_IS_PRIVATE:
    return is_private(binder, LLVMGetOperand(call, 0));
  case FERRY_SIMT_BARRIER:
  case FERRY_SIMT_BARRIER_COUNT:
    return SERVICE(barrier, 1);
  case FERRY_SIMT_BARRIER_NAMED:
    return SERVICE(barrier_named, 3);
  case FERRY_SIMT_BARRIER_NAMED_COUNT:
    return count_at_named_barrier(binder, call);
  case FERRY_SIMT_CLUSTER_ARRIVE:
    return SERVICE(cluster_arrive, 1);
  case FERRY_SIMT_CLUSTER_WAIT:
    return SERVICE(cluster_wait, 0);
  case FERRY_SIMT_WARP_SYNC:
    return SERVICE(warp_sync, 1);
  case FERRY_SIMT_BALLOT:
    return SERVICE(ballot, 2);
  case FERRY_SIMT_SHUFFLE:
    return SERVICE(shuffle, 3);
  case FERRY_SIMT_MATCH:
    return SERVICE(match, 2);
  case FERRY_SIMT_REDUCE:
    return SERVICE(reduce, 3);
  case FERRY_SIMT_CLOCK:
    return SERVICE(clock, 0);
  case FERRY_SIMT_SLEEP:
    return SERVICE(sleep, 0);
  case FERRY_SIMT_EXIT:
    return SERVICE(exit, 0);
  case FERRY_SIMT_TRAP:
    return SERVICE(trap, 1);
  case FERRY_SIMT_SET_THREAD:
    return SERVICE(set_thread, 1);
  default:
    break;
  }
  const char *name = ferry_name_of(LLVMGetCalledValue(call));
  if (strcmp(name, FERRY_POLL_CALL) == 0)
    return SERVICE(poll, 0);
  if (strcmp(name, FERRY_SERVICES_CALL) == 0)
    return binder->services;
  return strcmp(name, FERRY_THREAD_CALL) == 0 ? thread_state(binder) : NULL;
#undef SERVICE
#undef AXIS
}

static void bind_function(struct binder *binder, LLVMValueRef function) {
  LLVMBuilderRef builder = binder->lowering->builder;
  /* The entry's loads go before a placeholder, since any real instruction may be replaced. */
  ferry_position_at_entry(binder->entry, function);
  LLVMValueRef anchor = LLVMBuildFreeze(binder->entry, LLVMConstNull(binder->lowering->i1), "");
  LLVMPositionBuilderBefore(binder->entry, anchor);
  FERRY_EACH (instruction, anchor, ferry_next_instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
      LLVMValueRef operand = LLVMGetOperand(instruction, i);
      if (LLVMIsAConstant(operand))
        LLVMSetOperand(instruction, i, bind_constant(binder, operand));
    }
    if (!ferry_callee_of(instruction))
      continue;
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMValueRef value = bind_call(binder, instruction);
    if (value)
      ferry_replace(instruction, value);
  }
  LLVMInstructionEraseFromParent(anchor);
  ferry_table_free(&binder->loads);
  ferry_table_free(&binder->constants);
}

static ferry_status bind(struct ferry_lowering *lowering) {
  LLVMTypeRef type = LLVMArrayType2(lowering->i64, sizeof(struct ferry_services) / 8);
  struct binder binder = {.lowering = lowering,
                          .services = LLVMAddGlobal(lowering->module, type, "ferry.services"),
                          .entry = LLVMCreateBuilderInContext(lowering->context)};
  LLVMSetInitializer(binder.services, LLVMConstNull(type));
  LLVMSetLinkage(binder.services, LLVMInternalLinkage);
  for (size_t i = 0; i < lowering->symbols.count; i++) {
    const char *name = lowering->symbols.items[i];
    LLVMValueRef global = ferry_find_global(lowering->module, name);
    if (global &&
        (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage))
      ferry_table_put(&binder.imports, &global, sizeof global, (void *)(i + 1));
  }
  FERRY_EACH_FUNCTION (function, lowering->module)
    if (!LLVMIsDeclaration(function))
      bind_function(&binder, function);
  ferry_table_free(&binder.imports);
  LLVMDisposeBuilder(binder.entry);
  lowering->services = binder.services;
  return NULL;
}

const struct ferry_pass ferry_bind_passes[] = {{"bind", .lower = bind}, {0}};
