/* Makes the vector functions of a program, and the entry that the back end calls. */
#include "compiler/lanes/emitter.h"
#include "compiler/lanes/program.h"
#include "compiler/simt/narrow_floats.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>

enum { MAX_STACK_BYTES = 6 << 20, FRAME_ALIGNMENT = 64 };

/* Near these limits LLVM takes about ten seconds, and at twice as much it takes minutes. */
enum { MAX_VARIABLE_BLOCKS = 10 * 1000 * 1000, MAX_PHI_INPUTS = 40000 };

/* The emitter has made the choices that matter, and instcombine would undo its masks. */
static const char cleanup[] =
    "mem2reg,instsimplify,early-cse,sroa,instsimplify,simplifycfg,early-cse<memssa>,"
    "adce,loop-mssa(licm),jump-threading,simplifycfg,sink";

/* Where threads run one at a time, their own loops may still become vector code. */
static const char vectorise_loops[] =
    "scalarizer<load-store>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm)"
    ","
    "loop(indvars),loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg";

static LLVMValueRef add_function(const struct lanes_kernel *kernel, LLVMTypeRef type) {
  const struct ferry_lowering *lowering = kernel->lowering;
  FERRY_AUTO_FREE char *name = ferry_format("%s.vectors", ferry_name_of(kernel->function));
  LLVMValueRef function = LLVMAddFunction(lowering->module, name, type);
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "nounwind");
  static const char *const inherited[] = {"target-cpu", "target-features", "probe-stack"};
  for (size_t i = 0; i < FERRY_COUNT(inherited); i++)
    if (ferry_attribute_text(kernel->function, inherited[i]))
      ferry_attribute_set_text(function, inherited[i],
                               ferry_attribute_text(kernel->function, inherited[i]));
  if (!kernel->is_called)
    ferry_attributes_copy(function, kernel->function, 1);
  /* Keeps LLVM from halving vectors of 512 bits, and from taking gathers apart. */
  ferry_attribute_set_text(function, "min-legal-vector-width", "512");
  ferry_attribute_set_text(function, "prefer-vector-width", "512");
  if (ferry_lower_has_feature(lowering, "+avx2")) {
    FERRY_AUTO_FREE char *features = ferry_format("%s,+fast-gather", lowering->features);
    ferry_attribute_set_text(function, "target-features", features);
  }
  return function;
}

static bool needs_frame(const struct lanes_kernel *kernel) {
  return kernel->has_pauses && !kernel->by_warps;
}

static LLVMTypeRef type_of(struct lanes_emitter *emitter) {
  const struct lanes_kernel *kernel = emitter->kernel;
  if (kernel->is_called)
    return kernel->by_warps ? lanes_gang_function_type(emitter)
                            : lanes_block_function_type(emitter);
  /* The argument block, and the frame. */
  LLVMTypeRef parameters[] = {kernel->lowering->pointer, kernel->lowering->pointer};
  return LLVMFunctionType(kernel->lowering->nothing, parameters, needs_frame(kernel) ? 2 : 1,
                          false);
}

static void declare(struct lanes_emitter *emitter) {
  const struct lanes_kernel *kernel = emitter->kernel;
  emitter->function = add_function(kernel, type_of(emitter));
  if (needs_frame(kernel)) {
    emitter->frame = LLVMGetParam(emitter->function, 1);
    ferry_attribute_add(emitter->function, 2, "noalias");
  }
}

static struct lanes_emitter open_emitter(const struct lanes_kernel *kernel, size_t function_count) {
  const struct ferry_lowering *lowering = kernel->lowering;
  return (struct lanes_emitter){
      .kernel = kernel,
      .context = lowering->context,
      .builder = LLVMCreateBuilderInContext(lowering->context),
      .alloca_builder = LLVMCreateBuilderInContext(lowering->context),
      .i1 = lowering->i1,
      .i8 = lowering->i8,
      .i32 = lowering->i32,
      .i64 = lowering->i64,
      .mask_type =
          LLVMVectorType(kernel->mask_registers ? lowering->i1 : lowering->i32, kernel->width),
      .bits_type = LLVMIntTypeInContext(lowering->context, FERRY_MAX(kernel->gang_size, 64)),
      .slots = ferry_alloc(kernel->value_count, sizeof(struct lanes_slot)),
      .places = ferry_alloc(kernel->node_count + 1, sizeof(struct lanes_place)),
      .block_arguments = ferry_alloc(kernel->node_count, sizeof(ferry_value_list)),
      .result_places = (LLVMValueRef *)ferry_alloc(function_count, sizeof(LLVMValueRef)),
      .is_crowded = lanes_is_crowded(kernel),
      .depth = LLVMConstNull(lowering->i32),
  };
}

static void close_emitter(struct lanes_emitter *emitter) {
  LLVMDisposeBuilder(emitter->builder);
  LLVMDisposeBuilder(emitter->alloca_builder);
  for (int i = 0; i < emitter->kernel->node_count; i++)
    free((void *)emitter->block_arguments[i].items);
  free(emitter->block_arguments);
  free((void *)emitter->result_places);
  free(emitter->slots);
  free(emitter->places);
}

/* The function that runs a block, if the kernel's own vector function does not. */
static LLVMValueRef add_entry(struct lanes_emitter *emitter) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMBuilderRef builder = emitter->builder;
  if (!kernel->by_warps && !emitter->frame)
    return emitter->function;
  LLVMValueRef entry = add_function(kernel, LLVMGlobalGetValueType(kernel->function));
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(emitter->context, entry, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  if (kernel->by_warps) {
    LANES_SERVICE(emitter, run_warps, kernel->lowering->nothing, emitter->function);
  } else {
    /* This frame lies above the callee's, so it is not copied when a gang pauses. */
    LLVMValueRef frame =
        LLVMBuildAlloca(builder, LLVMArrayType2(emitter->i8, emitter->frame_bytes), "frame");
    LLVMSetAlignment(frame, FERRY_MAX(emitter->frame_alignment, FRAME_ALIGNMENT));
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(emitter->function), emitter->function,
                   FERRY_VALUES(LLVMGetParam(entry, 0), frame), "");
  }
  LLVMBuildRetVoid(builder);
  return entry;
}

/* LLVM's time grows with the number of long-lived variables times that of basic blocks. */
static bool has_too_many_variables(LLVMValueRef function) {
  size_t count = 0;
  LANES_EACH_INSTRUCTION(ir, LLVMGetEntryBasicBlock(function)) {
    count += LLVMIsAAllocaInst(ir) && LLVMGetFirstUse(ir);
  }
  return count * LLVMCountBasicBlocks(function) > MAX_VARIABLE_BLOCKS;
}

static const char *define(struct lanes_emitter *emitter) {
  LLVMPositionBuilderAtEnd(emitter->alloca_builder, lanes_block(emitter, "entry"));
  LLVMBasicBlockRef first = lanes_block(emitter, "start");
  LLVMPositionBuilderAtEnd(emitter->builder, first);
  bool is_complete =
      emitter->kernel->by_warps ? lanes_emit_warp(emitter) : lanes_emit_regions(emitter);
  LLVMBuildBr(emitter->alloca_builder, first);
  /* While it works, the emitter only estimates the size. */
  if (!is_complete || ferry_function_size(emitter->function) > 2 * LANES_MAX_WORK)
    return "its vector code would be too large";
  if (emitter->stack_bytes + emitter->frame_bytes > MAX_STACK_BYTES)
    return "its threads need too much memory of their own";
  lanes_promote_variables(emitter->builder, emitter->function);
  return has_too_many_variables(emitter->function) ? "its vector code would be too large" : NULL;
}

/* Each becomes a copy, and LLVM's register coalescer is slow to remove many. */
static size_t count_phi_inputs(LLVMValueRef function) {
  size_t count = 0;
  FERRY_EACH_INSTRUCTION (ir, function)
    if (LLVMIsAPHINode(ir))
      count += LLVMCountIncoming(ir);
  return count;
}

static void clean_up(struct ferry_lowering *lowering, const struct lanes_emitter *emitter) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMSetSubprogram(emitter->function, LLVMGetSubprogram(kernel->function));
  LLVMSetSubprogram(kernel->function, NULL);
  ferry_settle_narrow_fusions(lowering, emitter->function, true);
  ferry_function_run(emitter->function, lowering->machine, cleanup);
  if (kernel->gang_size == 1)
    ferry_function_run(emitter->function, lowering->machine, vectorise_loops);
}

const char *lanes_emit(struct lanes_program *program) {
  const char *problem = lanes_program_analyse(program);
  if (problem)
    return problem;
  struct lanes_notes notes = {0};
  FERRY_AUTO_FREE struct lanes_emitter *emitters = ferry_alloc(program->count, sizeof *emitters);
  for (size_t i = 0; i < program->count; i++) {
    emitters[i] = open_emitter(&program->kernels[i], program->count);
    emitters[i].all = emitters;
    emitters[i].notes = &notes;
    declare(&emitters[i]);
  }
  for (size_t i = 0; i < program->count && !problem; i++)
    problem = define(&emitters[i]);
  size_t phi_inputs = 0;
  for (size_t i = 0; i < program->count && !problem; i++) {
    clean_up(program->lowering, &emitters[i]);
    phi_inputs += count_phi_inputs(emitters[i].function);
    if (phi_inputs > MAX_PHI_INPUTS)
      problem = "its vector code would be too large";
  }
  for (size_t i = 0; i < program->count && problem; i++)
    ferry_delete_body(emitters[i].function);
  if (!problem) {
    program->lowering->remark = lanes_remark(program->kernels, &notes);
    program->lowering->entry = add_entry(emitters);
    ferry_delete_body(program->kernels->function);
  }
  for (size_t i = 0; i < program->count; i++)
    close_emitter(&emitters[i]);
  ferry_strings_free(&notes.texts);
  return problem;
}
