#include "compiler/instrument/tools.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void ferry_constants_free(struct ferry_constants *constants) {
  ferry_table_free(&constants->texts);
  ferry_table_free(&constants->frames);
}

static LLVMContextRef context_of(const struct ferry_constants *constants) {
  return LLVMGetModuleContext(constants->module);
}

static LLVMValueRef null_pointer(const struct ferry_constants *constants) {
  return LLVMConstNull(LLVMPointerTypeInContext(context_of(constants), 0));
}

static LLVMValueRef add_global(struct ferry_constants *constants, const char *name,
                               LLVMValueRef value, bool fixed) {
  LLVMValueRef global = LLVMAddGlobal(constants->module, LLVMTypeOf(value), name);
  LLVMSetInitializer(global, value);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(global, fixed);
  return global;
}

LLVMValueRef ferry_constants_variable(struct ferry_constants *constants, LLVMValueRef *members,
                                      unsigned count) {
  LLVMValueRef value = LLVMConstStructInContext(context_of(constants), members, count, false);
  return add_global(constants, "ferry.data", value, false);
}

LLVMValueRef ferry_constants_record(struct ferry_constants *constants, LLVMValueRef *members,
                                    unsigned count) {
  LLVMValueRef global = ferry_constants_variable(constants, members, count);
  LLVMSetGlobalConstant(global, true);
  return global;
}

LLVMValueRef ferry_constants_table(struct ferry_constants *constants, ferry_value_list *rows) {
  LLVMValueRef table = null_pointer(constants);
  if (rows->count)
    table = add_global(constants, "ferry.table",
                       LLVMConstArray2(LLVMTypeOf(*rows->items), rows->items, rows->count), true);
  free((void *)rows->items);
  *rows = (ferry_value_list){0};
  return table;
}

LLVMValueRef ferry_constants_text(struct ferry_constants *constants, const char *text) {
  if (!text)
    return null_pointer(constants);
  size_t length = strlen(text);
  LLVMValueRef global = ferry_table_get(&constants->texts, text, length);
  if (!global) {
    LLVMValueRef value = LLVMConstStringInContext2(context_of(constants), text, length, false);
    global = add_global(constants, "ferry.text", value, true);
    ferry_table_put(&constants->texts, text, length, global);
  }
  return global;
}

static LLVMValueRef add_frame(struct ferry_constants *constants, const char *function,
                              LLVMMetadataRef file, unsigned line, unsigned column,
                              LLVMValueRef inlined_at) {
  LLVMTypeRef i32 = LLVMInt32TypeInContext(context_of(constants));
  FERRY_AUTO_FREE char *path = ferry_metadata_path(file);
  return ferry_constants_record(
      constants,
      FERRY_VALUES(ferry_constants_text(constants, function), ferry_constants_text(constants, path),
                   LLVMConstInt(i32, line, false), LLVMConstInt(i32, column, false), inlined_at));
}

LLVMValueRef ferry_constants_declaration(struct ferry_constants *constants, const char *function,
                                         LLVMMetadataRef file, unsigned line) {
  return add_frame(constants, function, file, line, 0, null_pointer(constants));
}

LLVMValueRef ferry_constants_frame(struct ferry_constants *constants, LLVMValueRef function,
                                   LLVMMetadataRef location) {
  const void *key = location ? (void *)location : (void *)function;
  LLVMValueRef frame = ferry_table_get(&constants->frames, &key, sizeof key);
  if (frame)
    return frame;
  if (location) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    LLVMMetadataRef outer = LLVMDILocationGetInlinedAt(location);
    FERRY_AUTO_FREE char *name = ferry_metadata_function_name(context_of(constants), scope);
    frame = add_frame(constants, name, LLVMDIScopeGetFile(scope), LLVMDILocationGetLine(location),
                      LLVMDILocationGetColumn(location),
                      outer ? ferry_constants_frame(constants, function, outer)
                            : null_pointer(constants));
  } else {
    FERRY_AUTO_FREE char *name = ferry_function_name(function);
    frame = ferry_constants_declaration(constants, name, NULL, 0);
  }
  ferry_table_put(&constants->frames, &key, sizeof key, frame);
  return frame;
}

LLVMValueRef ferry_constants_hooks(struct ferry_constants *constants, size_t size) {
  LLVMTypeRef type = LLVMArrayType2(LLVMTypeOf(null_pointer(constants)), size / sizeof(void *));
  return add_global(constants, "ferry.hooks", LLVMConstNull(type), false);
}

LLVMValueRef ferry_build_hook_call(LLVMBuilderRef builder, LLVMValueRef hooks, size_t offset,
                                   LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
  LLVMValueRef slot = ferry_build_offset(builder, hooks, (int64_t)offset);
  LLVMValueRef hook = LLVMBuildLoad2(builder, LLVMTypeOf(hooks), slot, "");
  return LLVMBuildCall2(builder, ferry_call_type(result, arguments, count), hook, arguments, count,
                        "");
}

void ferry_builder_place_after(LLVMBuilderRef builder, LLVMValueRef instruction) {
  LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}
