#include "abi/openmp.h"
#include "compiler/instrument/check/pass.h"

#include <string.h>

/* Leaves in memory only the locals that need an address, so that taints can follow the rest. */
static ferry_status promote_locals(struct pass *pass) {
  FERRY_EACH_FUNCTION (function, pass->module) {
    if (ferry_check_skips(function))
      continue;
    if (ferry_attribute_get(function, LLVMAttributeFunctionIndex, "optnone"))
      ferry_mark(function, MARK_AS_WRITTEN);
    ferry_attribute_remove(function, "optnone");
    ferry_check_mark_scalars(pass, function);
    ferry_check_tag_locals(pass, function);
    if (pass->lowering->observer & FERRY_DEBUGGER)
      ferry_check_copy_locals(pass, function);
  }
  /* The first round shows most tags to be needless, and they would hide loops' counts. Unrolling
   * gives small arrays constant indices, so the last round promotes those too. */
  static const char *const rounds[] = {"function(sroa<preserve-cfg>)",
                                       "function(loop(loop-unroll-full),sccp)",
                                       "function(sroa<preserve-cfg>)"};
  for (size_t i = 0; i < FERRY_COUNT(rounds); i++) {
    FERRY_EACH_FUNCTION (function, pass->module)
      if (!ferry_check_skips(function))
        ferry_check_pin_locals(pass, function);
    FERRY_TRY(ferry_module_run(pass->module, NULL, rounds[i]));
    ferry_check_drop_tags(pass, false);
  }
  ferry_check_unpin_locals(pass);
  return NULL;
}

static LLVMValueRef placed(struct pass *pass, LLVMValueRef variable, LLVMValueRef address) {
  return LLVMConstStructInContext(pass->context,
                                  FERRY_VALUES(ferry_check_object(pass, variable), address), false);
}

/* The unused neighbour follows its variable, because the two have a section to themselves. */
static LLVMValueRef add_red_zone(struct pass *pass, LLVMValueRef variable, size_t number) {
  bool zeros =
      LLVMIsNull(LLVMGetInitializer(variable)) || LLVMIsUndef(LLVMGetInitializer(variable));
  FERRY_AUTO_FREE char *section = ferry_format("%s.checked.%zu", zeros ? ".bss" : ".data", number);
  LLVMTypeRef type = LLVMArrayType2(pass->i8, FERRY_RED_ZONE);
  LLVMValueRef zone = LLVMAddGlobal(pass->module, type, "ferry.check.zone");
  LLVMSetInitializer(zone, LLVMConstNull(type));
  LLVMSetLinkage(zone, LLVMInternalLinkage);
  LLVMSetSection(zone, section);
  LLVMSetSection(variable, section);
  return zone;
}

static LLVMValueRef describe_variables(struct pass *pass) {
  ferry_value_list rows = {0}, zones = {0};
  FERRY_EACH_VARIABLE (variable, pass->module) {
    bool imported =
        LLVMIsDeclaration(variable) || LLVMGetLinkage(variable) == LLVMAvailableExternallyLinkage;
    if (imported || ferry_is_generated(variable))
      continue;
    FERRY_PUSH(&rows, placed(pass, variable, variable));
    if (!LLVMIsGlobalConstant(variable) && !ferry_is_library_variable(variable))
      FERRY_PUSH(&zones, add_red_zone(pass, variable, rows.count));
    LLVMSetUnnamedAddress(variable, LLVMNoUnnamedAddr); /* or strings would come to overlap */
  }
  LLVMValueRef count = NUMBER(pass, i64, rows.count);
  return ferry_constants_record(
      &pass->constants, FERRY_VALUES(pass->hooks, ferry_constants_table(&pass->constants, &rows),
                                     count, ferry_constants_table(&pass->constants, &zones)));
}

/* In generic mode, an OpenMP team's main thread and its workers wait in different places. */
static bool barriers_may_differ(const struct pass *pass, LLVMValueRef entry) {
  FERRY_AUTO_FREE char *name =
      ferry_format("%s" FERRY_OMP_ENVIRONMENT_SUFFIX, ferry_name_of(entry));
  LLVMValueRef environment = LLVMGetNamedGlobal(pass->module, name);
  if (!environment)
    return LLVMGetNamedMetadata(pass->module, MARK_LOOSE_BARRIERS, strlen(MARK_LOOSE_BARRIERS));
  LLVMValueRef configuration = LLVMGetAggregateElement(LLVMGetInitializer(environment), 0);
  LLVMValueRef mode =
      LLVMGetAggregateElement(configuration, offsetof(struct ferry_omp_kernel_environment, mode));
  return !(LLVMConstIntGetZExtValue(mode) & FERRY_OMP_SPMD);
}

static LLVMValueRef describe_kernel(struct pass *pass, LLVMValueRef entry) {
  ferry_value_list rows = {0};
  struct ferry_table seen = {0};
  ferry_index_list reached = ferry_graph_reach(&pass->graph, entry);
  for (size_t i = 0; i < reached.count; i++) {
    const ferry_value_list *shared = &pass->graph.nodes[reached.items[i]].shared;
    for (size_t j = 0; j < shared->count; j++) {
      const char *name = ferry_name_of(shared->items[j]);
      size_t place = (size_t)ferry_table_get(&pass->lowering->shared_offsets, name, strlen(name));
      if (!place || ferry_table_get(&seen, name, strlen(name)))
        continue;
      ferry_table_put(&seen, name, strlen(name), &seen);
      FERRY_PUSH(&rows, placed(pass, shared->items[j], NUMBER(pass, i64, place - 1)));
    }
  }
  free(reached.items);
  ferry_table_free(&seen);
  FERRY_AUTO_FREE char *name = ferry_function_name(entry);
  LLVMValueRef count = NUMBER(pass, i32, rows.count);
  return ferry_constants_record(&pass->constants,
                                FERRY_VALUES(ferry_constants_text(&pass->constants, name),
                                             ferry_constants_table(&pass->constants, &rows), count,
                                             NUMBER(pass, i32, pass->lowering->warp_size),
                                             NUMBER(pass, i32, barriers_may_differ(pass, entry))));
}

static void bracket_thread(struct pass *pass) {
  LLVMValueRef kernel = describe_kernel(pass, pass->function);
  FERRY_EACH_INSTRUCTION (instruction, pass->function)
    if (LLVMIsAReturnInst(instruction)) {
      ferry_builder_place(pass->builder, instruction);
      HOOK(pass, pass->nothing, finish, NULL, 0);
    }
  ferry_position_at_entry(pass->builder, pass->function);
  LLVMValueRef state = ferry_build_call(pass->builder, FERRY_THREAD_CALL, pass->pointer, NULL, 0);
  HOOK(pass, pass->nothing, start, FERRY_VALUES(state, kernel, LLVMGetParam(pass->function, 0)));
}

/* The libraries are most of a module's code and little of its running time. */
static void compile_quickly(LLVMValueRef function) {
  static const char *const conflicting[] = {"alwaysinline", "minsize", "optsize"};
  for (size_t i = 0; i < FERRY_COUNT(conflicting); i++)
    ferry_attribute_remove(function, conflicting[i]);
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "noinline");
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "optnone");
}

static void instrument_function(struct pass *pass, LLVMValueRef function) {
  pass->function = function;
  pass->is_library = ferry_is_marked(function, FERRY_MARK_LIBRARY);
  pass->is_as_written = ferry_is_marked(function, MARK_AS_WRITTEN);
  pass->is_entry = ferry_kernel_with_entry(pass->lowering, function);
  pass->instructions.count = 0;
  FERRY_EACH_INSTRUCTION (instruction, function)
    FERRY_PUSH(&pass->instructions, instruction);

  ferry_check_survey_locals(pass, function);
  ferry_locate_instructions(function, &pass->locations);
  pass->loops = ferry_loops_find(function);
  FERRY_AUTO_FREE uint32_t *flags = ferry_alloc(pass->instructions.count, sizeof *flags);
  for (size_t i = 0; i < pass->instructions.count; i++)
    flags[i] = ferry_check_flags_of(pass, pass->instructions.items[i]);
  ferry_check_find_flows(pass);
  ferry_value_list locals = ferry_check_escaping_locals(pass);
  ferry_value_list watched = ferry_check_choose_watched(pass);
  ferry_check_track_taints(pass);
  for (size_t i = 0; i < pass->instructions.count; i++)
    ferry_check_instrument_instruction(pass, pass->instructions.items[i], flags[i]);
  ferry_check_watch_locals(pass, &watched);
  ferry_check_guard_locals(pass, &locals);
  if (pass->is_entry)
    bracket_thread(pass);
  ferry_attribute_remove(function, "memory");
  if (pass->is_library)
    compile_quickly(function);

  free((void *)locals.items);
  free((void *)watched.items);
  for (size_t i = 0; i < pass->flows.capacity; i++)
    if (pass->flows.slots[i].key)
      free(pass->flows.slots[i].value);
  ferry_table_free(&pass->flows);
  ferry_table_free(&pass->taints);
  ferry_table_free(&pass->locations);
  ferry_loops_free(&pass->loops);
}

ferry_status ferry_check_add_hooks(struct ferry_lowering *lowering) {
  struct pass pass = {.lowering = lowering,
                      .module = lowering->module,
                      .context = lowering->context,
                      .builder = lowering->builder,
                      .layout = LLVMGetModuleDataLayout(lowering->module),
                      .i1 = lowering->i1,
                      .i8 = lowering->i8,
                      .i32 = lowering->i32,
                      .i64 = lowering->i64,
                      .pointer = lowering->pointer,
                      .nothing = lowering->nothing,
                      .constants = {.module = lowering->module}};
  ferry_status status = promote_locals(&pass);
  if (!status) {
    pass.hooks = ferry_constants_hooks(&pass.constants, sizeof(struct ferry_check_hooks));
    ferry_check_wrap_allocators(&pass);
    pass.graph = ferry_graph_build(pass.module);
    lowering->checked = describe_variables(&pass);
    FERRY_EACH_FUNCTION (function, pass.module)
      if (!ferry_check_skips(function))
        instrument_function(&pass, function);
    ferry_check_drop_tags(&pass, true);
    ferry_graph_free(&pass.graph);
  }
  free((void *)pass.instructions.items);
  ferry_constants_free(&pass.constants);
  ferry_table_free(&pass.objects);
  ferry_table_free(&pass.declarations);
  return status;
}
