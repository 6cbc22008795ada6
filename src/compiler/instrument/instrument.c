#include "abi/openmp.h"
#include "compiler/instrument/pass.h"
#include "compiler/ir/library.h"
#include "compiler/ir/module.h"
#include "support/text.h"

#include <string.h>

void ferry_check_prepare(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module) {
    if (ferry_attribute_text(function, FERRY_LIBRARY_ATTRIBUTE))
      ferry_check_mark(function, MARK_LIBRARY);
    /* PTX's barrier without `.aligned`. */
    if (strcmp(ferry_name_of(function), "llvm.nvvm.barrier.cta.sync.all") == 0)
      LLVMGetOrInsertNamedMetadata(module, MARK_LOOSE_BARRIERS, strlen(MARK_LOOSE_BARRIERS));
  }
}

/* Leaves in memory only the locals that need an address, so that taints can follow the rest. */
static ferry_status promote_locals(struct pass *pass) {
  FERRY_EACH_FUNCTION (function, pass->module) {
    if (ferry_check_skips(function))
      continue;
    if (ferry_attribute_get(function, LLVMAttributeFunctionIndex, "optnone"))
      ferry_check_mark(function, MARK_AS_WRITTEN);
    ferry_attribute_remove(function, "optnone");
    ferry_check_mark_scalars(pass, function);
  }
  /* Unrolling gives small arrays constant indices, so a second round promotes those too. */
  static const char *const rounds[] = {"function(sroa<preserve-cfg>,loop(loop-unroll-full),sccp)",
                                       "function(sroa<preserve-cfg>)"};
  for (size_t i = 0; i < FERRY_COUNT(rounds); i++) {
    FERRY_EACH_FUNCTION (function, pass->module)
      if (!ferry_check_skips(function))
        ferry_check_pin_locals(pass, function);
    FERRY_TRY(ferry_module_run(pass->module, NULL, rounds[i]));
  }
  ferry_check_unpin_locals(pass);
  return NULL;
}

static LLVMValueRef placed(struct pass *pass, LLVMValueRef variable, LLVMValueRef address) {
  return LLVMConstStructInContext(pass->context,
                                  FERRY_VALUES(ferry_check_object(pass, variable), address), false);
}

/* Frees the list. */
static LLVMValueRef table_of(struct pass *pass, ferry_value_list *rows) {
  LLVMValueRef table = rows->count
                           ? ferry_check_constant(pass, LLVMConstArray2(LLVMTypeOf(*rows->items),
                                                                        rows->items, rows->count))
                           : LLVMConstNull(pass->pointer);
  free((void *)rows->items);
  return table;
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
    if (LLVMIsDeclaration(variable) || ferry_after_prefix(ferry_name_of(variable), "ferry."))
      continue;
    FERRY_PUSH(&rows, placed(pass, variable, variable));
    if (!LLVMIsGlobalConstant(variable) && !ferry_check_is_library_variable(variable))
      FERRY_PUSH(&zones, add_red_zone(pass, variable, rows.count));
    LLVMSetUnnamedAddress(variable, LLVMNoUnnamedAddr); /* or strings would come to overlap */
  }
  LLVMValueRef count = NUMBER(pass, i64, rows.count);
  return ferry_check_record(
      pass, FERRY_VALUES(pass->hooks, table_of(pass, &rows), count, table_of(pass, &zones)));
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
      size_t place = (size_t)ferry_table_get(pass->input->shared_offsets, name, strlen(name));
      if (!place || ferry_table_get(&seen, name, strlen(name)))
        continue;
      ferry_table_put(&seen, name, strlen(name), &seen);
      FERRY_PUSH(&rows, placed(pass, shared->items[j], NUMBER(pass, i64, place - 1)));
    }
  }
  free(reached.items);
  ferry_table_free(&seen);
  FERRY_AUTO_FREE char *name = ferry_check_function_name(entry);
  LLVMValueRef count = NUMBER(pass, i32, rows.count);
  return ferry_check_record(pass,
                            FERRY_VALUES(ferry_check_text(pass, name), table_of(pass, &rows), count,
                                         NUMBER(pass, i32, pass->input->warp_size),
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
  pass->is_library = ferry_check_is_marked(function, MARK_LIBRARY);
  pass->is_as_written = ferry_check_is_marked(function, MARK_AS_WRITTEN);
  pass->is_entry = false;
  for (size_t i = 0; i < pass->input->entries.count; i++)
    pass->is_entry |= pass->input->entries.items[i] == function;
  pass->instructions.count = 0;
  FERRY_EACH_INSTRUCTION (instruction, function)
    FERRY_PUSH(&pass->instructions, instruction);

  ferry_check_survey(pass);
  ferry_check_find_flows(pass);
  ferry_value_list locals = ferry_check_escaping_locals(pass);
  ferry_check_track_taints(pass);
  for (size_t i = 0; i < pass->instructions.count; i++)
    ferry_check_instrument_instruction(pass, pass->instructions.items[i]);
  ferry_check_guard_locals(pass, &locals);
  if (pass->is_entry)
    bracket_thread(pass);
  ferry_attribute_remove(function, "memory");
  if (pass->is_library)
    compile_quickly(function);

  free((void *)locals.items);
  for (size_t i = 0; i < pass->flows.capacity; i++)
    if (pass->flows.slots[i].key)
      free(pass->flows.slots[i].value);
  ferry_table_free(&pass->flows);
  ferry_table_free(&pass->taints);
  ferry_table_free(&pass->locations);
}

ferry_status ferry_check_instrument(const struct ferry_check_input *input, LLVMValueRef *out_unit) {
  LLVMContextRef context = LLVMGetModuleContext(input->module);
  struct pass pass = {.input = input,
                      .module = input->module,
                      .context = context,
                      .builder = LLVMCreateBuilderInContext(context),
                      .layout = LLVMGetModuleDataLayout(input->module),
                      .i1 = LLVMInt1TypeInContext(context),
                      .i8 = LLVMInt8TypeInContext(context),
                      .i32 = LLVMInt32TypeInContext(context),
                      .i64 = LLVMInt64TypeInContext(context),
                      .pointer = LLVMPointerTypeInContext(context, 0),
                      .nothing = LLVMVoidTypeInContext(context)};
  ferry_status status = promote_locals(&pass);
  if (!status) {
    LLVMTypeRef type =
        LLVMArrayType2(pass.pointer, sizeof(struct ferry_check_hooks) / sizeof(void *));
    pass.hooks = LLVMAddGlobal(pass.module, type, "ferry.check.hooks");
    LLVMSetInitializer(pass.hooks, LLVMConstNull(type));
    LLVMSetLinkage(pass.hooks, LLVMInternalLinkage);
    ferry_check_wrap_allocators(&pass);
    pass.graph = ferry_graph_build(pass.module);
    *out_unit = describe_variables(&pass);
    FERRY_EACH_FUNCTION (function, pass.module)
      if (!ferry_check_skips(function))
        instrument_function(&pass, function);
    ferry_graph_free(&pass.graph);
  }
  free((void *)pass.instructions.items);
  ferry_table_free(&pass.texts);
  ferry_table_free(&pass.frames);
  ferry_table_free(&pass.objects);
  LLVMDisposeBuilder(pass.builder);
  return status;
}
