/* Finds the words of a kernel's arguments that it uses as addresses, and for nothing else. A launch
 * spoils those that point at plain host memory (backends/virtual/host_pointers.c), so that an
 * access through one faults as on a GPU. Since the kernel cannot see such a word's value, a pointer
 * that it never follows makes no difference.
 *
 * Each word is traced forwards through values, local variables and calls, with no regard to the
 * order of instructions. Any use that is not understood counts as seeing the value. */
#include "abi/binary.h"
#include "compiler/simt/lowering.h"

enum { WORD_BYTES = 8, MAX_DEPTH = 4 };
/* These bound the time for one word and for one kernel. A word past them is left alone. */
enum { WORD_STEPS = 20000, KERNEL_STEPS = 400000 };
#define ANYWHERE INT64_MIN

/* With no depth, `value` is the word or is computed from it. Otherwise it is an address, and
 * `depth` loads lead to the word: the first at `offsets[depth - 1]`, and the last at `offsets[0]`.
 */
struct trail {
  LLVMValueRef value;
  int64_t depth, offsets[MAX_DEPTH];
};

struct trace {
  LLVMTargetDataRef layout;
  FERRY_LIST(struct trail) pending;
  struct ferry_table visited;
  ferry_value_list compared; /* with the word */
  bool is_followed, is_seen;
  bool is_integer; /* the kernel loads it as one, so it may be an offset to add to an address */
};

static void go_on(struct trace *trace, struct trail trail, LLVMValueRef value) {
  trail.value = value;
  if (ferry_table_get(&trace->visited, &trail, sizeof trail))
    return;
  ferry_table_put(&trace->visited, &trail, sizeof trail, trace);
  FERRY_PUSH(&trace->pending, trail);
}

static int64_t offset_of_step(const struct trace *trace, LLVMValueRef gep) {
  int64_t offset = 0;
  for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    int64_t scale = ferry_index_scale(trace->layout, gep, i, &offset);
    if (!LLVMIsAConstantInt(index))
      return ANYWHERE;
    offset += scale * LLVMConstIntGetSExtValue(index);
  }
  return offset;
}

static int64_t moved(int64_t offset, int64_t distance) {
  int64_t sum;
  if (offset == ANYWHERE || distance == ANYWHERE || __builtin_add_overflow(offset, distance, &sum))
    return ANYWHERE;
  return sum;
}

/* `trail` has no value yet, and its first load is at an offset from `pointer`. */
static void store_at(struct trace *trace, struct trail trail, LLVMValueRef pointer) {
  int64_t *offset = &trail.offsets[trail.depth - 1];
  for (; LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer);
       pointer = LLVMGetOperand(pointer, 0))
    if (LLVMIsAGetElementPtrInst(pointer))
      *offset = moved(*offset, offset_of_step(trace, pointer));
  if (LLVMIsAAllocaInst(pointer))
    go_on(trace, trail, pointer);
  else
    trace->is_seen = true;
}

static void store(struct trace *trace, struct trail trail, LLVMValueRef pointer) {
  if (trail.depth == MAX_DEPTH) {
    trace->is_seen = true;
    return;
  }
  trail.offsets[trail.depth++] = 0;
  store_at(trace, trail, pointer);
}

static bool overlaps(int64_t offset, uint64_t size) {
  return offset > -WORD_BYTES && (offset < 0 || (uint64_t)offset < size);
}

static void load(struct trace *trace, struct trail trail, LLVMValueRef instruction) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  uint64_t size = LLVMStoreSizeOfType(trace->layout, type);
  bool is_word = size == WORD_BYTES && (kind == LLVMPointerTypeKind || kind == LLVMIntegerTypeKind);
  int64_t offset = trail.offsets[--trail.depth];
  trail.offsets[trail.depth] = 0;
  if (is_word && (offset == 0 || offset == ANYWHERE)) {
    trace->is_integer |= kind == LLVMIntegerTypeKind;
    go_on(trace, trail, instruction);
  } else if (offset == ANYWHERE) {
    /* An element of an array of small or real numbers is not the word. */
    trace->is_seen |= size > WORD_BYTES;
  } else {
    trace->is_seen |= overlaps(offset, size);
  }
}

static void copy_from(struct trace *trace, struct trail trail, LLVMValueRef call) {
  LLVMValueRef size = LLVMGetOperand(call, 2);
  int64_t offset = trail.offsets[trail.depth - 1];
  if (offset == ANYWHERE || !LLVMIsAConstantInt(size) ||
      overlaps(offset, LLVMConstIntGetZExtValue(size)))
    store_at(trace, trail, LLVMGetOperand(call, 0));
}

static bool is_named(LLVMValueRef function, const char *prefix) {
  return ferry_after_prefix(ferry_name_of(function), prefix);
}

static void pass_to(struct trace *trace, struct trail trail, LLVMValueRef call, unsigned operand) {
  LLVMValueRef callee = ferry_callee_of(call);
  if (!callee) {
    trace->is_seen = true;
  } else if (is_named(callee, "llvm.mem") && operand < 2) {
    trace->is_followed |= !trail.depth;
    if (trail.depth && operand == 1)
      copy_from(trace, trail, call);
  } else if (!LLVMIsDeclaration(callee) && operand < LLVMCountParams(callee)) {
    go_on(trace, trail, LLVMGetParam(callee, operand));
  } else {
    trace->is_seen |= !is_named(callee, "llvm.lifetime") && !is_named(callee, "llvm.assume") &&
                      !is_named(callee, "llvm.prefetch");
  }
}

static void return_from(struct trace *trace, struct trail trail, LLVMValueRef function) {
  FERRY_EACH_USE (use, function)
    if (ferry_use_is_callee(use))
      go_on(trace, trail, LLVMGetUser(use));
    else
      trace->is_seen = true;
}

/* A launch changes only the top bits of a word, so a test of its alignment sees nothing. */
static void compute(struct trace *trace, struct trail trail, LLVMValueRef user, unsigned operand) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
  if (opcode == LLVMTrunc) {
    trace->is_seen |= LLVMGetIntTypeWidth(LLVMTypeOf(user)) > 32;
    return;
  }
  LLVMValueRef other = LLVMGetOperand(user, !operand);
  int64_t constant = LLVMIsAConstantInt(other) ? LLVMConstIntGetSExtValue(other) : INT64_MAX;
  bool is_small = constant >= INT32_MIN && constant <= INT32_MAX;
  bool moves = opcode == LLVMAdd || (opcode == LLVMSub && operand == 0);
  if (opcode == LLVMAnd && is_small && constant >= 0)
    return;
  if (((opcode == LLVMAnd || opcode == LLVMOr) && is_small) ||
      (moves && (is_small || !trace->is_integer)))
    go_on(trace, trail, user);
  else
    trace->is_seen = true;
}

static void follow_use(struct trace *trace, struct trail trail, LLVMValueRef user,
                       unsigned operand) {
  int64_t *offset = trail.depth ? &trail.offsets[trail.depth - 1] : &(int64_t){0};
  LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
  /* A vector of pointers is beyond this pass. */
  if (LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMVectorTypeKind && opcode != LLVMLoad)
    opcode = 0;
  switch (opcode) {
  case LLVMGetElementPtr: {
    int64_t step = offset_of_step(trace, user);
    *offset = moved(*offset, step == ANYWHERE ? step : -step);
    trace->is_seen |= operand != 0;
    go_on(trace, trail, user);
    break;
  }
  case LLVMPHI:
    /* In a loop the offset could change for ever. */
    *offset = ANYWHERE;
    go_on(trace, trail, user);
    break;
  case LLVMPtrToInt:
    trace->is_seen |= trail.depth != 0;
    go_on(trace, trail, user);
    break;
  case LLVMIntToPtr:
  case LLVMAddrSpaceCast:
  case LLVMSelect:
  case LLVMFreeze:
    go_on(trace, trail, user);
    break;
  case LLVMLoad:
    trace->is_followed |= !trail.depth;
    if (trail.depth)
      load(trace, trail, user);
    break;
  case LLVMStore:
    trace->is_followed |= !trail.depth && operand == 1;
    if (operand == 0)
      store(trace, trail, LLVMGetOperand(user, 1));
    break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    trace->is_followed = true;
    trace->is_seen |= trail.depth || operand != 0;
    break;
  case LLVMICmp: {
    LLVMValueRef other = LLVMGetOperand(user, !operand);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(user);
    bool tests_null = LLVMIsNull(other) && (predicate == LLVMIntEQ || predicate == LLVMIntNE);
    if (!trail.depth && !tests_null)
      FERRY_PUSH(&trace->compared, other);
    break;
  }
  case LLVMCall:
    pass_to(trace, trail, user, operand);
    break;
  case LLVMRet:
    return_from(trace, trail, ferry_function_of(user));
    break;
  case LLVMAdd:
  case LLVMSub:
  case LLVMAnd:
  case LLVMOr:
  case LLVMTrunc:
    if (trail.depth)
      trace->is_seen = true;
    else
      compute(trace, trail, user, operand);
    break;
  default:
    trace->is_seen = true;
  }
}

static struct trace trace_word(const struct ferry_lowering *lowering, LLVMValueRef entry,
                               int64_t offset, size_t *steps_left) {
  struct trace trace = {.layout = lowering->gpu_layout};
  go_on(&trace, (struct trail){.depth = 1, .offsets = {offset}}, LLVMGetParam(entry, 0));
  size_t steps = 0, limit = FERRY_MIN(*steps_left, WORD_STEPS);
  while (trace.pending.count && !trace.is_seen) {
    struct trail trail = trace.pending.items[--trace.pending.count];
    for (LLVMUseRef use = LLVMGetFirstUse(trail.value); use && !trace.is_seen;
         use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);
      unsigned operand = 0;
      while (LLVMGetOperandUse(user, operand) != use)
        operand++;
      follow_use(&trace, trail, user, operand);
      trace.is_seen |= ++steps >= limit;
    }
  }
  *steps_left -= FERRY_MIN(steps, *steps_left);
  free(trace.pending.items);
  return trace;
}

static bool comes_from(const struct trace *trace, LLVMValueRef value) {
  struct trail trail = {.value = value};
  return !trace->is_seen && ferry_table_get(&trace->visited, &trail, sizeof trail);
}

/* A comparison sees nothing if both sides are spoiled alike, as the two ends of a range are. */
static bool is_compared_blindly(const struct trace *trace, LLVMValueRef other,
                                const struct trace *traces, size_t count) {
  if (comes_from(trace, other))
    return true;
  for (size_t i = 0; i < count && !trace->is_integer; i++)
    if (!traces[i].is_integer && comes_from(&traces[i], other))
      return true;
  return false;
}

/* A word that turns out to be seen can make another so. */
static void settle_comparisons(struct trace *traces, size_t count) {
  for (bool changed = true; changed;) {
    changed = false;
    for (struct trace *trace = traces; trace < traces + count; trace++)
      for (size_t i = 0; i < trace->compared.count && !trace->is_seen; i++) {
        trace->is_seen = !is_compared_blindly(trace, trace->compared.items[i], traces, count);
        changed |= trace->is_seen;
      }
  }
}

ferry_status ferry_lower_find_pure_addresses(struct ferry_lowering *lowering) {
  static const char attribute[] = "ferry-pure-addresses";
  for (size_t i = 0; i < lowering->kernels.count; i++) {
    struct ferry_kernel_plan *kernel = &lowering->kernels.items[i];
    size_t words = kernel->arguments_size / WORD_BYTES, steps_left = KERNEL_STEPS;
    FERRY_AUTO_FREE char *marks = ferry_alloc(words + 1, 1);
    FERRY_AUTO_FREE struct trace *traces = ferry_alloc(words, sizeof *traces);
    size_t count = 0;
    for (; count < words && steps_left; count++)
      traces[count] =
          trace_word(lowering, kernel->function, (int64_t)count * WORD_BYTES, &steps_left);
    settle_comparisons(traces, count);
    for (size_t word = 0; word < count; word++) {
      struct trace *trace = &traces[word];
      bool is_used = trace->is_followed || trace->compared.count;
      marks[word] = is_used && !trace->is_seen ? FERRY_PURE_ADDRESS : '-';
      free(trace->compared.items);
      ferry_table_free(&trace->visited);
    }
    /* The attribute shows the result in the IR, and keeps the text alive. */
    ferry_attribute_set_text(kernel->function, attribute, marks);
    kernel->pure_addresses = ferry_attribute_text(kernel->function, attribute);
  }
  return NULL;
}
