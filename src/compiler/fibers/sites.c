/* Adds what the fiber scheduler needs to keep threads moving and warps together.
 *
 * A thread may be waiting for another whenever it reads atomic or volatile memory, so it gives way
 * after every so many such reads.
 *
 * Where lanes meet without naming a mask, the scheduler runs those that are furthest behind. So
 * each place where a thread can stop, and each call that leads to one, is a numbered site. Sites
 * are numbered in topological order with each loop in one piece. Going round a loop would take a
 * lane backwards, so lanes first meet at its header, under a number that follows the whole loop. */
#include "compiler/ir/blocks.h"
#include "compiler/ir/graph.h"
#include "compiler/simt/lowering.h"

#include <stddef.h>
#include <stdlib.h>

struct function_pass {
  struct ferry_lowering *lowering;
  const struct ferry_graph *graph;
  bool tracks; /* whether anything in the module needs paths */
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
  if (!pass->tracks)
    return;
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

static void meet_before(struct ferry_lowering *lowering, LLVMValueRef instruction) {
  LLVMPositionBuilderBefore(lowering->builder, instruction);
  ferry_simt_call(lowering->builder, FERRY_SIMT_WARP_SYNC,
                  (LLVMValueRef[]){LLVMConstNull(lowering->i64)});
}

static void meet_at_header(struct function_pass *pass, LLVMBasicBlockRef header) {
  LLVMValueRef first = ferry_first_after_phis(header);
  LLVMPositionBuilderBefore(pass->lowering->builder, first);
  mark_site(pass);
  meet_before(pass->lowering, first);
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

/* void (ptr thread): counts a read, and gives way when the thread's patience runs out. */
static LLVMValueRef counter_function(struct ferry_lowering *lowering) {
  const char *name = "ferry.count_read";
  LLVMValueRef function = LLVMGetNamedFunction(lowering->module, name);
  if (function)
    return function;
  function = LLVMAddFunction(lowering->module, name,
                             LLVMFunctionType(lowering->nothing, &lowering->pointer, 1, false));
  LLVMSetLinkage(function, LLVMInternalLinkage);
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");
  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(lowering->context, function, "");
  LLVMBasicBlockRef give_way = LLVMAppendBasicBlockInContext(lowering->context, function, "");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(lowering->context, function, "");
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(lowering->context);
  LLVMPositionBuilderAtEnd(builder, entry);
  LLVMValueRef patience = ferry_build_offset(builder, LLVMGetParam(function, 0),
                                             offsetof(struct ferry_thread_state, patience));
  LLVMValueRef left = LLVMBuildSub(builder, LLVMBuildLoad2(builder, lowering->i32, patience, ""),
                                   LLVMConstInt(lowering->i32, 1, false), "");
  LLVMBuildStore(builder, left, patience);
  LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, left, ""), give_way, done);
  LLVMPositionBuilderAtEnd(builder, give_way);
  ferry_build_call(builder, FERRY_POLL_CALL, lowering->nothing, NULL, 0);
  ferry_attribute_add(LLVMGetNamedFunction(lowering->module, FERRY_POLL_CALL),
                      LLVMAttributeFunctionIndex, "cold");
  LLVMBuildBr(builder, done);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);
  return function;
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

static void count_reads(struct function_pass *pass) {
  LLVMBuilderRef builder = pass->lowering->builder;
  FERRY_EACH_INSTRUCTION (access, pass->function) {
    if (!LLVMIsACallInst(access) && ferry_graph_effects(pass->graph, access) & FERRY_POLLS) {
      LLVMValueRef counter = counter_function(pass->lowering);
      LLVMPositionBuilderBefore(builder, access);
      if (pass->tracks && ferry_pointer_of(access))
        LLVMBuildStore(builder, ferry_pointer_of(access), FIELD(pass, polled));
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(counter), counter, &pass->thread, 1, "");
    }
    if (pass->tracks && may_be_lock_write(access))
      track_lock(pass, access);
  }
}

static bool writes_locks(LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (may_be_lock_write(instruction))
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
static void keep_in_step(struct ferry_lowering *lowering, LLVMValueRef function) {
  bool reads = false;
  FERRY_EACH_INSTRUCTION (access, function)
    reads |= LLVMIsALoadInst(access) && is_plain_volatile(access);
  FERRY_EACH_INSTRUCTION (store, function) {
    if (!reads || !LLVMIsAStoreInst(store) || !is_plain_volatile(store) ||
        LLVMIsConstant(LLVMGetOperand(store, 0)))
      continue;
    meet_before(lowering, store);
    meet_before(lowering, LLVMGetNextInstruction(store));
  }
}

void ferry_lower_for_fibers(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module)
    keep_in_step(lowering, function);
  struct ferry_graph graph = ferry_graph_build(lowering->module);
  bool tracks = false;
  for (size_t i = 1; i < graph.count; i++)
    tracks |= graph.nodes[i].effects & FERRY_CONVERGES;
  for (size_t i = 1; i < graph.count; i++) {
    struct function_pass pass = {.lowering = lowering,
                                 .graph = &graph,
                                 .tracks = tracks,
                                 .function = graph.nodes[i].function};
    bool stops = graph.nodes[i].effects & (FERRY_CONVERGES | FERRY_POLLS);
    if (LLVMIsDeclaration(pass.function) || !(stops || (tracks && writes_locks(pass.function))))
      continue;
    read_thread(&pass);
    if (tracks)
      number_sites(&pass);
    count_reads(&pass);
  }
  ferry_graph_free(&graph);
}
