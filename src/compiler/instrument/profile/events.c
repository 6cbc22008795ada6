/* Makes each thread tell the profile of the stretches that it runs and the memory that it uses. */
#include "abi/profiled.h"
#include "compiler/instrument/loops.h"
#include "compiler/instrument/passes.h"
#include "compiler/instrument/profile/rounds.h"
#include "compiler/instrument/tools.h"

#define MARK_CONSTANT "ferry.constant"

/* A GPU moves no more at once, and cudaMalloc aligns to this much. */
enum { WIDEST_ACCESS = 16, VARIABLE_ALIGNMENT = 256 };
/* An odd number with well-mixed bits. */
static const uint64_t hash_factor = 0x9e3779b97f4a7c15;

struct pass {
  struct ferry_lowering *lowering;
  LLVMBuilderRef builder;
  LLVMValueRef hooks;
  struct ferry_constants constants;
  ferry_value_list sites;

  /* For the current function. */
  LLVMValueRef function, thread, outer_context;
  const struct ferry_kernel_plan *kernel; /* null unless it is an entry */
  struct ferry_table locations;
  struct ferry_loops loops;
  LLVMValueRef
      *contexts; /* for each loop, where its context is kept; the first is the function's */
  uint64_t calls;
  /* For each block: its site, and for those of rounds.h where its count is kept. */
  LLVMValueRef *stretches, *counters;
};

#define HOOK(pass, result, name, ...)                                                              \
  ferry_build_hook_call((pass)->builder, (pass)->hooks,                                            \
                        offsetof(struct ferry_profile_hooks, name), (pass)->lowering->result,      \
                        FERRY_VALUES(__VA_ARGS__))
#define NUMBER(pass, type, value) LLVMConstInt((pass)->lowering->type, value, false)

ferry_status ferry_profile_mark_constants(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (load, function) {
      LLVMValueRef base = LLVMIsALoadInst(load) ? ferry_base_of(ferry_pointer_of(load)) : NULL;
      if (base && ferry_value_space(base) == FERRY_CONSTANT_SPACE)
        ferry_mark(load, MARK_CONSTANT);
    }
  return NULL;
}

static LLVMValueRef frame_of(struct pass *pass, LLVMValueRef instruction) {
  return ferry_constants_frame(&pass->constants, pass->function,
                               ferry_table_get(&pass->locations, &instruction, sizeof instruction));
}

static LLVMValueRef add_site(struct pass *pass, LLVMValueRef frame, LLVMValueRef lines,
                             enum ferry_event_kind kind, uint32_t size) {
  LLVMValueRef null = LLVMConstNull(pass->lowering->pointer);
  LLVMValueRef site = ferry_constants_variable(
      &pass->constants, FERRY_VALUES(frame ?: null, lines ?: null, NUMBER(pass, i32, kind),
                                     NUMBER(pass, i32, size), NUMBER(pass, i32, 0)));
  FERRY_PUSH(&pass->sites, site);
  return site;
}

/* Whether a GPU would have the memory in registers, in its constant cache, or not at all. */
static bool is_uncounted(const struct pass *pass, LLVMValueRef pointer) {
  LLVMValueRef base = ferry_base_of(pointer);
  if (LLVMIsAGlobalVariable(base))
    return LLVMIsGlobalConstant(base) || ferry_is_library_variable(base) ||
           (ferry_is_generated(base) && !ferry_simt_is_shared(base));
  LLVMValueRef callee = ferry_callee_of(base);
  return LLVMIsAAllocaInst(base) || (pass->kernel && LLVMIsAArgument(base)) ||
         (callee && ferry_is_generated(callee));
}

/* --- Stretches. */

struct work {
  LLVMValueRef frame;
  uint32_t instructions, integers, floats, doubles;
};

static unsigned float_operations(LLVMValueRef instruction) {
  static const char *const fused[] = {"llvm.fma.", "llvm.fmuladd.", NULL};
  LLVMValueRef callee = ferry_callee_of(instruction);
  if (callee)
    return ferry_has_any_prefix(ferry_name_of(callee), fused) ? 2 : 0;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  return opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFDiv;
}

static void add_work(struct work *work, LLVMValueRef instruction) {
  LLVMTypeRef type = LLVMTypeOf(instruction);
  unsigned elements = 1;
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
    elements = LLVMGetVectorSize(type);
    type = LLVMGetElementType(type);
  }
  work->instructions++;
  if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind)
    work->doubles += elements * float_operations(instruction);
  else if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
    work->floats += elements * float_operations(instruction);
  else if (LLVMIsABinaryOperator(instruction))
    work->integers += elements;
}

static LLVMValueRef describe_stretch(struct pass *pass, LLVMBasicBlockRef block,
                                     enum ferry_event_kind kind) {
  FERRY_LIST(struct work) lines = {0};
  FERRY_EACH (instruction, ferry_first_after_phis(block), LLVMGetNextInstruction) {
    LLVMValueRef pointer = ferry_pointer_of(instruction);
    if (LLVMIsAAllocaInst(instruction) || (pointer && is_uncounted(pass, pointer)))
      continue;
    LLVMValueRef frame = frame_of(pass, instruction);
    if (!lines.count || lines.items[lines.count - 1].frame != frame)
      FERRY_PUSH(&lines, (struct work){.frame = frame});
    add_work(&lines.items[lines.count - 1], instruction);
  }
  ferry_value_list rows = {0};
  for (size_t i = 0; i < lines.count; i++) {
    const struct work *work = &lines.items[i];
    FERRY_PUSH(&rows,
               LLVMConstStructInContext(
                   pass->lowering->context,
                   FERRY_VALUES(work->frame, NUMBER(pass, i32, work->instructions),
                                NUMBER(pass, i32, work->integers), NUMBER(pass, i32, work->floats),
                                NUMBER(pass, i32, work->doubles)),
                   false));
  }
  free(lines.items);
  return add_site(pass, NULL, ferry_constants_table(&pass->constants, &rows), kind, lines.count);
}

/* --- Contexts. */

static LLVMValueRef mix(const struct pass *pass, LLVMValueRef context, uint64_t number) {
  LLVMValueRef sum = LLVMBuildAdd(pass->builder, context, NUMBER(pass, i64, number), "");
  LLVMValueRef product = LLVMBuildMul(pass->builder, sum, NUMBER(pass, i64, hash_factor), "");
  return LLVMBuildXor(pass->builder, product,
                      LLVMBuildLShr(pass->builder, product, NUMBER(pass, i64, 32), ""), "");
}

static LLVMValueRef read_context(const struct pass *pass, size_t loop) {
  return LLVMBuildLoad2(pass->builder, pass->lowering->i64, pass->contexts[loop], "");
}

/* A block that leads into a loop starts its context, and the header adds one for each turn. */
static void start_inner_loops(const struct pass *pass, size_t block) {
  const struct ferry_loops *loops = &pass->loops;
  const ferry_index_list *next = &loops->blocks.successors[block];
  for (size_t i = 0; i < next->count; i++) {
    size_t loop = next->items[i];
    if (loops->innermost[loop] == loop && !ferry_loops_contain(loops, loop, block))
      LLVMBuildStore(pass->builder, mix(pass, read_context(pass, loops->outer[loop]), loop),
                     pass->contexts[loop]);
  }
}

static LLVMValueRef enter_block(const struct pass *pass, size_t block) {
  size_t loop = pass->loops.innermost[block];
  LLVMValueRef context = read_context(pass, loop);
  if (loop != block || loop == FERRY_NO_LOOP)
    return context;
  context = LLVMBuildAdd(pass->builder, context, NUMBER(pass, i64, 1), "");
  LLVMBuildStore(pass->builder, context, pass->contexts[loop]);
  return context;
}

/* --- Rounds. */

static void count_round(const struct pass *pass, size_t block) {
  LLVMBuilderRef builder = pass->builder;
  LLVMValueRef count = LLVMBuildLoad2(builder, pass->lowering->i64, pass->counters[block], "");
  LLVMBuildStore(builder, LLVMBuildAdd(builder, count, NUMBER(pass, i64, 1), ""),
                 pass->counters[block]);
}

static void tell_rounds(const struct pass *pass, size_t loop) {
  for (size_t block = 0; block < pass->loops.blocks.count; block++) {
    if (!pass->counters[block] || pass->loops.innermost[block] != loop)
      continue;
    HOOK(pass, nothing, rounds, pass->thread, pass->stretches[block],
         read_context(pass, pass->loops.outer[loop]),
         LLVMBuildLoad2(pass->builder, pass->lowering->i64, pass->counters[block], ""));
    LLVMBuildStore(pass->builder, NUMBER(pass, i64, 0), pass->counters[block]);
  }
}

/* For the loops that a thread may have left by coming to this block. */
static void end_loops(const struct pass *pass, size_t block) {
  const struct ferry_loops *loops = &pass->loops;
  const ferry_index_list *before = &loops->blocks.predecessors[block];
  ferry_index_list ended = {0};
  for (size_t i = 0; i < before->count; i++)
    for (size_t loop = loops->innermost[before->items[i]];
         !ferry_loops_contain(loops, loop, block) && !ferry_index_list_has(&ended, loop);
         loop = loops->outer[loop]) {
      FERRY_PUSH(&ended, loop);
      tell_rounds(pass, loop);
    }
  free(ended.items);
}

/* --- Accesses. */

static void add_range(struct pass *pass, LLVMValueRef call, unsigned index, LLVMValueRef context) {
  LLVMValueRef pointer = LLVMGetOperand(call, index), size = LLVMGetOperand(call, 2);
  if (is_uncounted(pass, pointer))
    return;
  LLVMAttributeRef aligned = ferry_attribute_get(call, index + 1, "align");
  uint64_t piece = 1;
  if (aligned && LLVMIsAConstantInt(size))
    piece = FERRY_MIN(LLVMGetEnumAttributeValue(aligned), WIDEST_ACCESS);
  LLVMValueRef site = add_site(pass, frame_of(pass, call), NULL,
                               index ? FERRY_EVENT_LOAD : FERRY_EVENT_STORE, piece);
  HOOK(pass, nothing, range, pass->thread, site, context,
       LLVMBuildPointerCast(pass->builder, pointer, pass->lowering->pointer, ""),
       LLVMBuildIntCast2(pass->builder, size, pass->lowering->i64, false, ""));
}

static void add_access(struct pass *pass, LLVMValueRef access, LLVMValueRef context) {
  LLVMValueRef pointer = ferry_pointer_of(access);
  if (is_uncounted(pass, pointer) || ferry_is_marked(access, MARK_CONSTANT))
    return;
  enum ferry_event_kind kind = FERRY_EVENT_ATOMIC;
  LLVMValueRef value = LLVMGetOperand(access, LLVMGetNumOperands(access) - 1);
  if (LLVMIsALoadInst(access)) {
    kind = FERRY_EVENT_LOAD;
    value = access;
  } else if (LLVMIsAStoreInst(access)) {
    kind = FERRY_EVENT_STORE;
    value = LLVMGetOperand(access, 0);
  }
  uint64_t size = LLVMStoreSizeOfType(pass->lowering->layout, LLVMTypeOf(value));
  uint64_t piece = FERRY_MIN(FERRY_MIN(size, WIDEST_ACCESS), LLVMGetAlignment(access));
  if (!size)
    return;
  LLVMValueRef site = add_site(pass, frame_of(pass, access), NULL, kind, piece);
  pointer = LLVMBuildPointerCast(pass->builder, pointer, pass->lowering->pointer, "");
  if (piece == size)
    HOOK(pass, nothing, access, pass->thread, site, context, pointer);
  else
    HOOK(pass, nothing, range, pass->thread, site, context, pointer, NUMBER(pass, i64, size));
}

static void instrument_instruction(struct pass *pass, LLVMValueRef instruction,
                                   LLVMValueRef context) {
  ferry_builder_place(pass->builder, instruction);
  LLVMValueRef callee = ferry_callee_of(instruction);
  bool returns = LLVMIsAReturnInst(instruction);
  if (ferry_pointer_of(instruction)) {
    add_access(pass, instruction, context);
  } else if (LLVMIsAMemIntrinsic(instruction)) {
    if (!LLVMIsAMemSetInst(instruction))
      add_range(pass, instruction, 1, context);
    add_range(pass, instruction, 0, context);
  } else if ((returns && pass->kernel) || ferry_simt_op_of(instruction) == FERRY_SIMT_EXIT) {
    HOOK(pass, nothing, finish, pass->thread);
  } else if (returns) {
    /* A library may call this function again and again, with no loop of ours around it. */
    LLVMBuildStore(pass->builder, mix(pass, pass->outer_context, 0), pass->thread);
  } else if (LLVMIsACallInst(instruction) &&
             !(callee && (LLVMGetIntrinsicID(callee) || ferry_is_generated(callee)))) {
    LLVMBuildStore(pass->builder, mix(pass, context, pass->loops.blocks.count + pass->calls++),
                   pass->thread);
  }
}

/* `first` is the block's first instruction of its own. */
static void instrument_block(struct pass *pass, size_t index, LLVMValueRef first) {
  ferry_builder_place(pass->builder, first);
  end_loops(pass, index);
  LLVMValueRef context = enter_block(pass, index);
  if (pass->counters[index])
    count_round(pass, index);
  else
    HOOK(pass, nothing, stretch, pass->thread, pass->stretches[index], context);
  start_inner_loops(pass, index);
  FERRY_EACH (instruction, first, LLVMGetNextInstruction)
    instrument_instruction(pass, instruction, context);
}

static void begin_function(struct pass *pass, const bool *in_every_round) {
  struct ferry_lowering *lowering = pass->lowering;
  LLVMValueRef kernel = LLVMConstNull(lowering->pointer), arguments = kernel;
  if (pass->kernel) {
    kernel = ferry_constants_record(
        &pass->constants, FERRY_VALUES(ferry_constants_text(&pass->constants, pass->kernel->name),
                                       NUMBER(pass, i32, lowering->warp_size),
                                       NUMBER(pass, i32, lowering->arch.vendor == FERRY_AMD)));
    arguments = LLVMGetParam(pass->function, 0);
  }
  ferry_position_at_entry(pass->builder, pass->function);
  for (size_t i = 0; i < pass->loops.blocks.count; i++) {
    if (pass->loops.innermost[i] == i)
      pass->contexts[i] = LLVMBuildAlloca(pass->builder, lowering->i64, "");
    if (in_every_round[i])
      pass->counters[i] = LLVMBuildAlloca(pass->builder, lowering->i64, "");
  }
  LLVMValueRef state =
      ferry_build_call(pass->builder, FERRY_THREAD_CALL, lowering->pointer, NULL, 0);
  pass->thread = HOOK(pass, pointer, find, state, kernel, arguments);
  pass->outer_context = LLVMBuildLoad2(pass->builder, lowering->i64, pass->thread, "");
  /* A loop that has two ways in may be entered without its header. */
  for (size_t i = 0; i < pass->loops.blocks.count; i++)
    if (pass->contexts[i])
      LLVMBuildStore(pass->builder, pass->outer_context, pass->contexts[i]);
  for (size_t i = 0; i < pass->loops.blocks.count; i++)
    if (pass->counters[i])
      LLVMBuildStore(pass->builder, NUMBER(pass, i64, 0), pass->counters[i]);
}

static void instrument_function(struct pass *pass, LLVMValueRef function) {
  pass->function = function;
  pass->loops = ferry_loops_find(function);
  ferry_locate_instructions(function, &pass->locations);
  size_t count = pass->loops.blocks.count;
  pass->contexts = ferry_alloc(count, sizeof *pass->contexts);
  FERRY_AUTO_FREE LLVMValueRef *firsts = ferry_alloc(count, sizeof *firsts);
  pass->stretches = ferry_alloc(count, sizeof *pass->stretches);
  pass->counters = ferry_alloc(count, sizeof *pass->counters);
  FERRY_AUTO_FREE bool *in_every_round = ferry_rounds_find(&pass->loops);
  for (size_t i = 0; i < count; i++) {
    pass->stretches[i] =
        describe_stretch(pass, pass->loops.blocks.items[i],
                         in_every_round[i] ? FERRY_EVENT_ROUNDS : FERRY_EVENT_STRETCH);
    firsts[i] = ferry_first_after_phis(pass->loops.blocks.items[i]);
    while (LLVMIsAAllocaInst(firsts[i]))
      firsts[i] = LLVMGetNextInstruction(firsts[i]);
  }
  begin_function(pass, in_every_round);
  for (size_t i = 0; i < count; i++)
    instrument_block(pass, i, firsts[i]);
  ferry_attribute_remove(function, "memory");
  free((void *)pass->contexts);
  free((void *)pass->stretches);
  free((void *)pass->counters);
  ferry_table_free(&pass->locations);
  ferry_loops_free(&pass->loops);
}

ferry_status ferry_profile_instrument(struct ferry_lowering *lowering) {
  struct pass pass = {.lowering = lowering,
                      .builder = lowering->builder,
                      .constants = {.module = lowering->module}};
  FERRY_EACH_VARIABLE (variable, lowering->module)
    if (!LLVMIsDeclaration(variable) && !is_uncounted(&pass, variable))
      LLVMSetAlignment(variable, FERRY_MAX(LLVMGetAlignment(variable), VARIABLE_ALIGNMENT));
  pass.hooks = ferry_constants_hooks(&pass.constants, sizeof(struct ferry_profile_hooks));
  FERRY_EACH_FUNCTION (function, lowering->module) {
    pass.kernel = ferry_kernel_with_entry(lowering, function);
    if (pass.kernel || ferry_is_users_function(function))
      instrument_function(&pass, function);
  }
  LLVMValueRef count = NUMBER(&pass, i64, pass.sites.count);
  lowering->checked = ferry_constants_record(
      &pass.constants,
      FERRY_VALUES(pass.hooks, ferry_constants_table(&pass.constants, &pass.sites), count));
  ferry_constants_free(&pass.constants);
  return NULL;
}
