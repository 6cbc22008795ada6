/* Adds what the fiber scheduler needs to keep threads moving and warps together.
 *
 * Where lanes meet without naming a mask, the scheduler runs those that are furthest behind. So
 * each place where a thread can stop, and each call that leads to one, is a numbered site. Sites
 * are numbered in topological order with each loop in one piece. Going round a loop would take a
 * lane backwards, so lanes first meet at its header, under a number that follows the whole loop. */
#include "compiler/fibers/passes.h"
#include "compiler/ir/blocks.h"
#include "compiler/ir/graph.h"
#include "compiler/simt/lowering.h"
#include "compiler/simt/narrow_floats.h"

#include <stddef.h>
#include <stdlib.h>

struct function_pass {
  struct ferry_lowering *lowering;
  const struct ferry_graph *graph;
  LLVMValueRef function, thread, depth, place;
  struct ferry_blocks blocks;
  size_t *scratch;
  uint32_t sites;
};

static LLVMValueRef int_of(const struct function_pass *pass, uint32_t value) {
  return LLVMConstInt(pass->lowering->i32, value, false);
}

#define FIELD(pass, name)                                                                          \
  ferry_build_offset((pass)->lowering->builder, (pass)->thread,                                    \
                     offsetof(struct ferry_thread_state, name))

static void read_thread(struct function_pass *pass) {
  struct ferry_lowering *lowering = pass->lowering;
  LLVMBuilderRef builder = lowering->builder;
  ferry_position_at_entry(builder, pass->function);
  pass->thread = ferry_build_call(builder, FERRY_THREAD_CALL, lowering->pointer, NULL, 0);
  LLVMValueRef depth = LLVMBuildLoad2(builder, lowering->i32, FIELD(pass, depth), "");
  depth = ferry_build_intrinsic(builder, "llvm.umin", lowering->i32, NULL,
                                FERRY_VALUES(depth, int_of(pass, FERRY_PATH_LIMIT - 1)));
  pass->place = LLVMBuildInBoundsGEP2(builder, lowering->i32, FIELD(pass, path), &depth, 1, "");
  pass->depth = LLVMBuildAdd(builder, depth, int_of(pass, 1), "");
}

static void mark_site(struct function_pass *pass) {
  LLVMBuildStore(pass->lowering->builder, int_of(pass, pass->sites++), pass->place);
  LLVMBuildStore(pass->lowering->builder, pass->depth, FIELD(pass, depth));
}

/* Returns how many of the block's sites may converge. */
static unsigned number_block(struct function_pass *pass, LLVMBasicBlockRef block) {
  unsigned converging = 0;
  FERRY_EACH (instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
    unsigned effects = ferry_graph_effects(pass->graph, instruction);
    if (!(effects & (FERRY_CONVERGES | FERRY_POLLS)))
      continue;
    converging += !!(effects & FERRY_CONVERGES);
    LLVMPositionBuilderBefore(pass->lowering->builder, instruction);
    mark_site(pass);
  }
  return converging;
}

static void meet_before(LLVMBuilderRef builder, LLVMValueRef instruction) {
  LLVMValueRef no_mask = LLVMConstNull(LLVMInt64TypeInContext(LLVMGetBuilderContext(builder)));
  LLVMPositionBuilderBefore(builder, instruction);
  ferry_simt_call(builder, FERRY_SIMT_WARP_SYNC, &no_mask);
}

static void meet_at_header(struct function_pass *pass, LLVMBasicBlockRef header) {
  LLVMValueRef first = ferry_first_after_phis(header);
  LLVMPositionBuilderBefore(pass->lowering->builder, first);
  mark_site(pass);
  meet_before(pass->lowering->builder, first);
}

/* Numbers the sites in some blocks, and returns how many may converge. */
static unsigned number_region(struct function_pass *pass, const size_t *members, size_t count) {
  struct ferry_components found =
      ferry_components_find(pass->blocks.successors, members, count, pass->scratch);
  unsigned converging = 0;
  for (size_t i = found.ends.count; i-- > 0;) {
    size_t start = i ? found.ends.items[i - 1] : 0, size = found.ends.items[i] - start;
    size_t header = found.nodes.items[start + size - 1];
    unsigned inside = number_block(pass, pass->blocks.items[header]);
    if (size > 1) {
      /* The rest of the loop, in the order in which it was entered. */
      FERRY_AUTO_FREE size_t *body = ferry_alloc(size - 1, sizeof *body);
      for (size_t j = 0; j < size - 1; j++)
        body[j] = found.nodes.items[start + size - 2 - j];
      inside += number_region(pass, body, size - 1);
    }
    /* The lanes in a loop of one block cannot part, except by leaving it. */
    if (inside && size > 1)
      meet_at_header(pass, pass->blocks.items[header]);
    converging += inside;
  }
  ferry_components_free(&found);
  return converging;
}

static void number_sites(struct function_pass *pass) {
  pass->blocks = ferry_blocks_build(pass->function);
  size_t count = pass->blocks.count;
  FERRY_AUTO_FREE size_t *scratch = pass->scratch = ferry_alloc(count, sizeof *scratch);
  FERRY_AUTO_FREE size_t *all = ferry_alloc(count, sizeof *all);
  for (size_t i = 0; i < count; i++)
    all[i] = i;
  number_region(pass, all, count);
  ferry_blocks_free(&pass->blocks);
}

static bool may_be_lock_write(LLVMValueRef instruction) {
  return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
         (LLVMIsAStoreInst(instruction) &&
          (LLVMIsAtomic(instruction) || LLVMGetVolatile(instruction)));
}

/* Whether the write turned a zero into something else, as taking a lock does; null if never. */
static LLVMValueRef takes_lock(LLVMBuilderRef builder, LLVMValueRef write) {
  bool swap = LLVMIsAAtomicCmpXchgInst(write);
  if (!swap &&
      (!LLVMIsAAtomicRMWInst(write) || LLVMGetAtomicRMWBinOp(write) != LLVMAtomicRMWBinOpXchg))
    return NULL;
  LLVMValueRef written = LLVMGetOperand(write, swap ? 2 : 1);
  if (!LLVMGetFirstUse(write) || LLVMGetTypeKind(LLVMTypeOf(written)) != LLVMIntegerTypeKind)
    return NULL;
  LLVMValueRef old = swap ? LLVMBuildExtractValue(builder, write, 0, "") : write;
  LLVMValueRef taken = LLVMBuildAnd(builder, LLVMBuildIsNull(builder, old, ""),
                                    LLVMBuildIsNotNull(builder, written, ""), "");
  return swap ? LLVMBuildAnd(builder, taken, LLVMBuildExtractValue(builder, write, 1, ""), "")
              : taken;
}

static void track_lock(struct function_pass *pass, LLVMValueRef write) {
  LLVMBuilderRef builder = pass->lowering->builder;
  LLVMTypeRef pointer = pass->lowering->pointer;
  LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(write));
  LLVMValueRef address = ferry_pointer_of(write), taken = takes_lock(builder, write);
  LLVMValueRef held[FERRY_HELD_LIMIT + 1] = {[FERRY_HELD_LIMIT] = LLVMConstNull(pointer)};
  for (int i = 0; i < FERRY_HELD_LIMIT; i++)
    held[i] = LLVMBuildLoad2(builder, pointer, FIELD(pass, held[i]), "");
  /* Takes the address out of the list, and puts it in front if the lock was taken. */
  LLVMValueRef found = LLVMConstNull(pass->lowering->i1), previous = address;
  for (int i = 0; i < FERRY_HELD_LIMIT; i++) {
    found =
        LLVMBuildOr(builder, LLVMBuildICmp(builder, LLVMIntEQ, held[i], address, ""), found, "");
    LLVMValueRef kept = LLVMBuildSelect(builder, found, held[i + 1], held[i], "");
    LLVMBuildStore(builder, taken ? LLVMBuildSelect(builder, taken, previous, kept, "") : kept,
                   FIELD(pass, held[i]));
    previous = kept;
  }
}

/* The scheduler lets a lane go ahead of its warp if it holds the lock that the others poll. */
static void track_locks(struct function_pass *pass) {
  LLVMBuilderRef builder = pass->lowering->builder;
  FERRY_EACH_INSTRUCTION (access, pass->function) {
    if (ferry_simt_is_ordered_read(access)) {
      LLVMPositionBuilderBefore(builder, access);
      LLVMBuildStore(builder, ferry_pointer_of(access), FIELD(pass, polled));
    }
    if (may_be_lock_write(access))
      track_lock(pass, access);
  }
}

static bool touches_locks(LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (may_be_lock_write(instruction) || ferry_simt_is_ordered_read(instruction))
      return true;
  return false;
}

static bool is_plain_volatile(LLVMValueRef instruction) {
  if ((!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction)) ||
      !LLVMGetVolatile(instruction) || LLVMIsAtomic(instruction))
    return false;
  LLVMValueRef base = ferry_pointer_of(instruction);
  while (LLVMIsAGetElementPtrInst(base) || LLVMIsAConstantExpr(base))
    base = LLVMGetOperand(base, 0);
  return !LLVMIsAAllocaInst(base) && (!LLVMIsAGlobalVariable(base) || ferry_simt_is_shared(base));
}

/* Much GPU code passes values between lanes through volatile shared memory, as in
 * `s[t] += s[t + 16]`, and trusts the warp to take each step together. */
void ferry_fibers_keep_in_step_in(LLVMValueRef function) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
  bool reads = false;
  FERRY_EACH_INSTRUCTION (access, function)
    reads |= LLVMIsALoadInst(access) && is_plain_volatile(access);
  FERRY_EACH_INSTRUCTION (store, function) {
    if (!reads || !LLVMIsAStoreInst(store) || !is_plain_volatile(store) ||
        LLVMIsConstant(LLVMGetOperand(store, 0)))
      continue;
    meet_before(builder, store);
    meet_before(builder, LLVMGetNextInstruction(store));
  }
  LLVMDisposeBuilder(builder);
}

static ferry_status keep_in_step(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    ferry_fibers_keep_in_step_in(function);
  return NULL;
}

static ferry_status mark_sites(struct ferry_lowering *lowering) {
  struct ferry_graph graph = ferry_graph_build(lowering->module);
  bool converges = lowering->holds_core;
  for (size_t i = 1; i < graph.count; i++)
    converges |= graph.nodes[i].effects & FERRY_CONVERGES;
  for (size_t i = 1; i < graph.count && converges; i++) {
    struct function_pass pass = {
        .lowering = lowering, .graph = &graph, .function = graph.nodes[i].function};
    bool stops = graph.nodes[i].effects & (FERRY_CONVERGES | FERRY_POLLS);
    if (LLVMIsDeclaration(pass.function) || !(stops || touches_locks(pass.function)))
      continue;
    read_thread(&pass);
    number_sites(&pass);
    track_locks(&pass);
  }
  ferry_graph_free(&graph);
  return NULL;
}

void ferry_fibers_build_poll(LLVMBuilderRef builder, LLVMValueRef wait, LLVMValueRef again) {
  LLVMContextRef context = LLVMGetBuilderContext(builder);
  LLVMValueRef thread =
      ferry_build_call(builder, FERRY_THREAD_CALL, LLVMPointerTypeInContext(context, 0), NULL, 0);
  LLVMBuildStore(builder, ferry_simt_build_waits(builder, wait, again),
                 ferry_build_offset(builder, thread, offsetof(struct ferry_thread_state, waits)));
  LLVMValueRef poll =
      ferry_build_call(builder, FERRY_POLL_CALL, LLVMVoidTypeInContext(context), NULL, 0);
  ferry_attribute_add(ferry_callee_of(poll), LLVMAttributeFunctionIndex, "cold");
}

ferry_status ferry_fibers_poll_at_waits(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list waits = ferry_calls_of(ferry_simt_find(module, FERRY_SIMT_WAIT));
  for (size_t i = 0; i < waits.count; i++) {
    ferry_builder_place(builder, waits.items[i]);
    ferry_fibers_build_poll(builder, waits.items[i], LLVMGetOperand(waits.items[i], 1));
    ferry_replace(waits.items[i], NULL);
  }
  free((void *)waits.items);
  LLVMDisposeBuilder(builder);
  return NULL;
}

const struct ferry_pass ferry_fibers_passes[] = {
    {"settle-narrow-fusions", .lower = ferry_lower_narrow_fusions},
    {"keep-in-step", .module = keep_in_step},
    {"mark-sites", .lower = mark_sites},
    {"poll-at-waits", .module = ferry_fibers_poll_at_waits},
    {0},
};
