#include "compiler/lanes/program.h"

#include <stdlib.h>

#define WIDTH_KEY "ferry-width"
#define PARTS_KEY "ferry-parts"
#define BY_WARPS_KEY "ferry-by-warps"

struct lanes_program lanes_program_open(struct ferry_lowering *lowering) {
  ferry_value_list functions = {0};
  struct ferry_table seen = {0};
  size_t routines = 0;
  FERRY_PUSH(&functions, lowering->entry);
  for (size_t i = 0; i < functions.count; i++)
    FERRY_EACH_INSTRUCTION (call, functions.items[i]) {
      LLVMValueRef callee = lanes_vector_callee(call) ?: lanes_routine_callee(call);
      if (!callee || ferry_table_get(&seen, (void *)&callee, sizeof callee))
        continue;
      ferry_table_put(&seen, (void *)&callee, sizeof callee, callee);
      FERRY_PUSH(&functions, callee);
      routines += lanes_routine_callee(call) != NULL;
    }
  struct lanes_program program = {lowering, ferry_alloc(functions.count, sizeof *program.kernels),
                                  functions.count};
  for (size_t i = 0; i < functions.count; i++)
    program.kernels[i] = (struct lanes_kernel){
        .lowering = lowering,
        .function = functions.items[i],
        .layout = LLVMGetModuleDataLayout(lowering->module),
        .threads = lanes_block_threads(lowering),
        .all = program.kernels,
        .is_called = i > 0,
        .is_routine = ferry_attribute_text(functions.items[i], LANES_ROUTINE_KEY),
        .has_vector_calls = functions.count > 1 + routines,
        .has_routines = routines > 0,
    };
  ferry_table_free(&seen);
  free((void *)functions.items);
  return program;
}

void lanes_program_close(struct lanes_program *program) {
  for (size_t i = 0; i < program->count; i++) {
    lanes_kernel_forget(&program->kernels[i]);
    free(program->kernels[i].parameters);
  }
  free(program->kernels);
}

static void choose_gang(struct lanes_kernel *kernel, LLVMValueRef entry) {
  lanes_choose_gang(kernel);
  const char *width = ferry_attribute_text(entry, WIDTH_KEY);
  const char *parts = ferry_attribute_text(entry, PARTS_KEY);
  if (width && parts)
    lanes_set_gang(kernel, strtoul(width, NULL, 10), strtoul(parts, NULL, 10));
}

static void record_gang(const struct lanes_kernel *entry) {
  FERRY_AUTO_FREE char *width = ferry_format("%u", entry->width);
  FERRY_AUTO_FREE char *parts = ferry_format("%u", entry->parts);
  ferry_attribute_set_text(entry->function, WIDTH_KEY, width);
  ferry_attribute_set_text(entry->function, PARTS_KEY, parts);
}

/* A parameter has the shape that all its arguments have. Marks the callees for which that changed.
 */
static void pass_shapes_on(const struct lanes_program *program, const struct lanes_kernel *caller,
                           bool *stale) {
  for (size_t i = 0; i < caller->value_count; i++) {
    LLVMValueRef call = caller->values[i].ir;
    if (!lanes_vector_callee(call) && !lanes_routine_callee(call))
      continue;
    size_t callee = lanes_kernel_of_callee(caller, call) - program->kernels;
    for (unsigned j = 0; j < lanes_input_count(call); j++)
      if (lanes_add_argument(&program->kernels[callee], j,
                             lanes_shape_of(caller, LLVMGetOperand(call, j))))
        stale[callee] = true;
  }
}

/* Whether all threads that call a function return together, and with one value. */
static bool has_uniform_result(const struct lanes_kernel *kernel) {
  for (const struct lanes_node *node = kernel->nodes; node < kernel->nodes + kernel->node_count;
       node++) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(node->block);
    if (LLVMIsAReturnInst(end) && LLVMGetNumOperands(end) &&
        (node->partial || lanes_shape_of(kernel, LLVMGetOperand(end, 0)).kind != LANES_UNIFORM))
      return false;
  }
  return true;
}

static void find_shapes(struct lanes_program *program) {
  FERRY_AUTO_FREE bool *stale = ferry_alloc(program->count, sizeof *stale);
  for (size_t i = 0; i < program->count; i++)
    stale[i] = true;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 0; i < program->count; i++) {
      if (!stale[i])
        continue;
      stale[i] = false;
      changed = true;
      lanes_find_shapes(&program->kernels[i]);
      pass_shapes_on(program, &program->kernels[i], stale);
      if (program->kernels[i].result_varies || has_uniform_result(&program->kernels[i]))
        continue;
      program->kernels[i].result_varies = true;
      for (size_t caller = 0; caller < program->count; caller++)
        stale[caller] = true;
    }
  }
}

const char *lanes_program_analyse(struct lanes_program *program) {
  bool by_warps = ferry_attribute_text(program->kernels->function, BY_WARPS_KEY) != NULL;
  for (size_t i = 0; i < program->count; i++) {
    struct lanes_kernel *kernel = &program->kernels[i];
    kernel->by_warps = kernel->result_varies = by_warps || kernel->is_routine;
    const char *problem = lanes_kernel_index(kernel);
    if (problem)
      return problem;
    free(kernel->parameters);
    kernel->parameters =
        ferry_alloc(LLVMCountParams(kernel->function) + 1, sizeof *kernel->parameters);
    choose_gang(kernel, program->kernels->function);
    lanes_find_tables(kernel);
  }
  find_shapes(program);
  for (size_t i = 0; i < program->count; i++) {
    if (program->kernels[i].too_tangled)
      return "its threads can be at too many places at once";
    lanes_find_crossings(&program->kernels[i]);
    lanes_find_liveness(&program->kernels[i]);
  }
  return NULL;
}

const char *lanes_plan(struct lanes_program *program) {
  struct lanes_kernel *entry = program->kernels;
  const char *problem = lanes_program_analyse(program);
  if (!problem && lanes_revise_gang(entry)) {
    record_gang(entry);
    problem = lanes_program_analyse(program);
  }
  bool has_regions = true;
  for (size_t i = 0; i < program->count && !problem && !entry->by_warps; i++)
    has_regions &= lanes_has_regions(&program->kernels[i]);
  if (!has_regions) {
    ferry_attribute_set_text(entry->function, BY_WARPS_KEY, "");
    entry->by_warps = true;
    lanes_choose_gang(entry);
    record_gang(entry);
    problem = lanes_program_analyse(program);
  }
  for (size_t i = 0; i < program->count && !problem; i++)
    problem = lanes_admit(&program->kernels[i]);
  if (!problem)
    record_gang(entry);
  return problem;
}
