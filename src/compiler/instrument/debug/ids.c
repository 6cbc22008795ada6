/* One host thread runs a whole launch under a debugger, so plain globals can hold the running
 * thread's ids. A thread writes them when it starts, and after each call that may have let another
 * run. */
#include "compiler/instrument/passes.h"
#include "compiler/instrument/tools.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum {
  DW_ATE_UNSIGNED = 7,
  DW_OP_DEREF = 6,
};
/* Operands of metadata nodes. */
enum {
  EXPRESSION_OPERAND = 1,
  VARIABLE_NAME = 1,
  VARIABLE_SYMBOL = 4,
  UNIT_GLOBALS = 6,
  FLAG_KEY = 1,
  FLAG_VALUE = 2
};

static const struct {
  const char *name;
  enum ferry_simt_op op;
} ids[] = {{"threadIdx", FERRY_SIMT_THREAD_ID},
           {"blockIdx", FERRY_SIMT_BLOCK_ID},
           {"blockDim", FERRY_SIMT_BLOCK_SIZE},
           {"gridDim", FERRY_SIMT_GRID_SIZE}};

struct debugger {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMBuilderRef builder;
  LLVMDIBuilderRef information;
  LLVMMetadataRef unit, file;
};

static LLVMMetadataRef describe_triple(const struct debugger *debugger) {
  LLVMDIBuilderRef information = debugger->information;
  LLVMMetadataRef members[3], number = LLVMDIBuilderCreateBasicType(information, "unsigned int", 12,
                                                                    32, DW_ATE_UNSIGNED, 0);
  for (unsigned axis = 0; axis < 3; axis++)
    members[axis] = LLVMDIBuilderCreateMemberType(information, debugger->unit, &"xyz"[axis], 1,
                                                  debugger->file, 0, 32, 32, 32 * axis, 0, number);
  return LLVMDIBuilderCreateStructType(information, debugger->unit, "", 0, debugger->file, 0, 96,
                                       32, 0, NULL, members, 3, 0, NULL, "", 0);
}

static LLVMValueRef add_global(const struct debugger *debugger, LLVMTypeRef type,
                               LLVMMetadataRef description) {
  LLVMValueRef global = LLVMAddGlobal(debugger->module, type, "ferry.debug.variable");
  LLVMSetInitializer(global, LLVMConstNull(type));
  LLVMSetLinkage(global, LLVMInternalLinkage);
  LLVMGlobalSetMetadata(global, ferry_metadata_kind(global, "dbg"), description);
  return global;
}

static ferry_value_list named_nodes(const struct debugger *debugger, const char *name) {
  ferry_value_list nodes = {.count = LLVMGetNamedMetadataNumOperands(debugger->module, name)};
  nodes.items = ferry_alloc(nodes.count + 1, sizeof *nodes.items);
  LLVMGetNamedMetadataOperands(debugger->module, name, nodes.items);
  return nodes;
}

/* CUDA's headers have empty objects of the same names, which would hide these. */
static void rename_placeholders(const struct debugger *debugger) {
  ferry_value_list units = named_nodes(debugger, "llvm.dbg.cu");
  LLVMMetadataRef hidden =
      LLVMMDStringInContext2(debugger->context, "__builtin_id", strlen("__builtin_id"));
  for (size_t i = 0; i < units.count; i++) {
    LLVMValueRef globals = ferry_metadata_operand(units.items[i], UNIT_GLOBALS), entry;
    for (unsigned j = 0; (entry = ferry_metadata_operand(globals, j)); j++) {
      LLVMValueRef variable = ferry_metadata_operand(entry, 0);
      FERRY_AUTO_FREE char *name = ferry_metadata_string(variable, VARIABLE_NAME);
      for (size_t k = 0; name && k < FERRY_COUNT(ids); k++)
        if (strcmp(name, ids[k].name) == 0) {
          LLVMReplaceMDNodeOperandWith(variable, VARIABLE_NAME, hidden);
          LLVMReplaceMDNodeOperandWith(variable, VARIABLE_SYMBOL, hidden);
        }
    }
  }
  free(units.items);
}

/* gdb 13 finds no source file in the DWARF 5 that comes of an AMD module. */
static void use_dwarf_4(const struct debugger *debugger) {
  ferry_value_list flags = named_nodes(debugger, "llvm.module.flags");
  LLVMValueRef four = LLVMConstInt(LLVMInt32TypeInContext(debugger->context), 4, false);
  for (size_t i = 0; i < flags.count; i++) {
    FERRY_AUTO_FREE char *key = ferry_metadata_string(flags.items[i], FLAG_KEY);
    if (key && strcmp(key, "Dwarf Version") == 0)
      LLVMReplaceMDNodeOperandWith(flags.items[i], FLAG_VALUE, LLVMValueAsMetadata(four));
  }
  free(flags.items);
}

static void publish_ids(const struct debugger *debugger) {
  LLVMBuilderRef builder = debugger->builder;
  LLVMTypeRef i32 = LLVMInt32TypeInContext(debugger->context);
  LLVMMetadataRef triple = describe_triple(debugger);
  for (size_t i = 0; i < FERRY_COUNT(ids); i++) {
    LLVMMetadataRef description = LLVMDIBuilderCreateGlobalVariableExpression(
        debugger->information, debugger->unit, ids[i].name, strlen(ids[i].name), "", 0,
        debugger->file, 0, triple, false,
        LLVMDIBuilderCreateExpression(debugger->information, NULL, 0), NULL, 0);
    LLVMValueRef global = add_global(debugger, LLVMArrayType2(i32, 3), description);
    for (unsigned axis = 0; axis < 3; axis++)
      LLVMBuildStore(
          builder,
          ferry_simt_call(builder, ids[i].op, (LLVMValueRef[]){LLVMConstInt(i32, axis, 0)}),
          ferry_build_offset(builder, global, 4 * axis));
  }
}

/* A shared variable has no fixed address, so its description moves to a pointer to it. */
static void publish_shared(const struct debugger *debugger) {
  LLVMMetadataRef through_pointer =
      LLVMDIBuilderCreateExpression(debugger->information, (uint64_t[]){DW_OP_DEREF}, 1);
  FERRY_EACH_VARIABLE (variable, debugger->module) {
    LLVMMetadataRef description =
        ferry_simt_is_shared(variable) ? ferry_metadata_of_variable(variable) : NULL;
    if (!description)
      continue;
    LLVMValueRef node = LLVMMetadataAsValue(debugger->context, description);
    LLVMReplaceMDNodeOperandWith(node, EXPRESSION_OPERAND, through_pointer);
    LLVMGlobalClearMetadata(variable);
    LLVMBuildStore(debugger->builder, variable,
                   add_global(debugger, LLVMTypeOf(variable), LLVMValueAsMetadata(node)));
  }
}

static LLVMValueRef define_publisher(const struct debugger *debugger) {
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(debugger->context), NULL, 0, false);
  LLVMValueRef function = LLVMAddFunction(debugger->module, "ferry.debug.publish", type);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(debugger->builder,
                           LLVMAppendBasicBlockInContext(debugger->context, function, ""));
  publish_ids(debugger);
  publish_shared(debugger);
  LLVMBuildRetVoid(debugger->builder);
  return function;
}

static bool may_switch(LLVMValueRef instruction) {
  enum ferry_simt_op op = ferry_simt_op_of(instruction);
  LLVMValueRef callee = ferry_callee_of(instruction);
  return (op >= FERRY_SIMT_BARRIER && op <= FERRY_SIMT_SLEEP) ||
         (callee && strcmp(ferry_name_of(callee), FERRY_POLL_CALL) == 0);
}

ferry_status ferry_debug_expose_ids(struct ferry_lowering *lowering) {
  LLVMContextRef context = LLVMGetModuleContext(lowering->module);
  struct debugger debugger = {lowering->module,
                              context,
                              LLVMCreateBuilderInContext(context),
                              LLVMCreateDIBuilder(lowering->module),
                              NULL,
                              NULL};
  rename_placeholders(&debugger);
  use_dwarf_4(&debugger);
  debugger.file =
      LLVMDIBuilderCreateFile(debugger.information, "<ferry>", strlen("<ferry>"), "", 0);
  debugger.unit = LLVMDIBuilderCreateCompileUnit(
      debugger.information, LLVMDWARFSourceLanguageC11, debugger.file, "ferry", strlen("ferry"),
      false, "", 0, 0, "", 0, LLVMDWARFEmissionFull, 0, false, false, "", 0, "", 0);
  LLVMValueRef publisher = define_publisher(&debugger);
  LLVMDIBuilderFinalize(debugger.information);

  LLVMBuilderRef builder = debugger.builder;
  LLVMTypeRef type = LLVMGlobalGetValueType(publisher);
  FERRY_EACH_FUNCTION (function, lowering->module)
    FERRY_EACH_INSTRUCTION (instruction, function)
      if (may_switch(instruction)) {
        ferry_builder_place_after(builder, instruction);
        LLVMBuildCall2(builder, type, publisher, NULL, 0, "");
      }
  /* Without a frame pointer, gdb steps into a function before its parameters are in place. */
  FERRY_EACH_FUNCTION (function, lowering->module)
    ferry_attribute_set_text(function, "frame-pointer", "all");
  for (size_t i = 0; i < lowering->kernels.count; i++) {
    ferry_position_at_entry(builder, lowering->kernels.items[i].function);
    LLVMBuildCall2(builder, type, publisher, NULL, 0, "");
  }
  LLVMDisposeDIBuilder(debugger.information);
  LLVMDisposeBuilder(builder);
  return NULL;
}
