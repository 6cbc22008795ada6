/* The lane tier's passes, in order. Each analyses the code afresh. What one decides for the later
 * ones is kept in attributes, so any of them can be run alone. */
#include "compiler/lanes/lanes.h"
#include "compiler/ptx/lock_step.h"

#include "compiler/fibers/passes.h"
#include "compiler/fibers/turns.h"
#include "compiler/lanes/program.h"
#include "compiler/simt/narrow_floats.h"

/* Returns null for success, else why the kernel must stay on fibers. */
typedef const char *lanes_step(struct lanes_program *program);

static bool is_one_thread(const struct ferry_lowering *lowering) {
  return lanes_block_threads(lowering) == 1;
}

static ferry_status decline(struct ferry_lowering *lowering, const char *reason) {
  if (reason) {
    lowering->remark = ferry_strdup(reason);
    lowering->entry = NULL;
  }
  return NULL;
}

/* A kernel that has been declined has a remark, and no entry. */
static ferry_status find_entry(struct ferry_lowering *lowering) {
  return lowering->entry || lowering->remark ? NULL : ferry_lower_choose_kernel(lowering);
}

static ferry_status run_step(struct ferry_lowering *lowering, lanes_step *step) {
  FERRY_TRY(find_entry(lowering));
  if (!lowering->entry || is_one_thread(lowering))
    return NULL;
  struct lanes_program program = lanes_program_open(lowering);
  decline(lowering, step(&program));
  lanes_program_close(&program);
  return NULL;
}

static ferry_status expose_calls(struct ferry_lowering *lowering) {
  FERRY_TRY(find_entry(lowering));
  LLVMValueRef cluster_wait = ferry_simt_find(lowering->module, FERRY_SIMT_CLUSTER_WAIT);
  if (cluster_wait && LLVMGetFirstUse(cluster_wait))
    return decline(lowering, "it waits at its cluster's barrier");
  /* With a meeting before each store, vector code would take minutes to compile. */
  if (LLVMGetNamedGlobal(lowering->module, FERRY_GCC_WARP_MODES))
    return decline(lowering, "GCC runs each OpenMP thread as a whole warp");
  return is_one_thread(lowering) ? NULL : decline(lowering, lanes_expose_calls(lowering));
}

static ferry_status specialise(struct ferry_lowering *lowering) {
  FERRY_TRY(find_entry(lowering));
  if (lowering->entry)
    decline(lowering, lanes_choose_inlining(lowering));
  return lowering->entry ? lanes_specialise(lowering) : NULL;
}

/* Inlining shows that many loops end by themselves. */
static ferry_status recount_turns(struct ferry_lowering *lowering) {
  FERRY_TRY(find_entry(lowering));
  if (!lowering->entry)
    return NULL;
  struct lanes_program program = lanes_program_open(lowering);
  for (size_t i = 0; i < program.count; i++) {
    LLVMValueRef function = program.kernels[i].function;
    if (ferry_turns_forget_in(function))
      ferry_function_run(function, lowering->machine, "simplifycfg,adce");
    ferry_turns_count_in(function);
  }
  lanes_program_close(&program);
  return NULL;
}

static ferry_status optimise_one_thread(struct ferry_lowering *lowering) {
  if (!lowering->entry || !is_one_thread(lowering))
    return NULL;
  lowering->remark = ferry_strdup("each block is one thread, whose own loops are vectorised");
  return ferry_module_run(lowering->module, lowering->machine, "default<O2>");
}

static ferry_status prepare(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_prepare);
}

static ferry_status join_exits(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_join_exits);
}

static ferry_status access_words(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_access_words);
}

static ferry_status unroll_tiles(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_unroll_tiles);
}

static ferry_status unpack_before_shuffles(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_unpack_before_shuffles);
}

static ferry_status arrive_before_waits(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_arrive_before_waits);
}

static ferry_status order_tiles(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_order_tiles);
}

static ferry_status choose_gang(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_plan);
}

static ferry_status interleave_arrays(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_interleave_arrays);
}

static ferry_status recompute(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_recompute);
}

static ferry_status vectorise(struct ferry_lowering *lowering) {
  return run_step(lowering, lanes_emit);
}

const struct ferry_pass ferry_lanes_passes[] = {
    {"expose-indirect-calls", .lower = expose_calls},
    {"specialise-for-block", .lower = specialise},
    {"recount-turns", .lower = recount_turns},
    {"optimise-one-thread", .lower = optimise_one_thread},
    {"unroll-tiles", .lower = unroll_tiles},
    {"access-words", .lower = access_words},
    {"prepare-lanes", .lower = prepare},
    {"join-exits", .lower = join_exits},
    {"unpack-before-shuffles", .lower = unpack_before_shuffles},
    {"arrive-before-waits", .lower = arrive_before_waits},
    {"choose-gang", .lower = choose_gang},
    {"interleave-arrays", .lower = interleave_arrays},
    {"recompute", .lower = recompute},
    {"order-tiles", .lower = order_tiles},
    {"vectorise", .lower = vectorise},
    {"settle-scalar-fusions", .lower = ferry_lower_narrow_fusions},
    {"poll-in-scalar-code", .module = ferry_fibers_poll_at_waits},
    {0},
};
