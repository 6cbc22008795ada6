/* Mends for the device code of flang 22. */
#include "compiler/fixes/fixes.h"

#include "abi/openmp.h"
#include "compiler/fixes/openmp.h"
#include "image/arch.h"
#include "support/text.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static bool is_descriptor(LLVMTypeRef type) {
  enum { FIXED_FIELDS = 7, VERSION = 2 };
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMIsLiteralStruct(type) ||
      LLVMCountStructElementTypes(type) < FIXED_FIELDS)
    return false;
  return LLVMGetTypeKind(LLVMStructGetTypeAtIndex(type, 0)) == LLVMPointerTypeKind &&
         LLVMStructGetTypeAtIndex(type, VERSION) ==
             LLVMInt32TypeInContext(LLVMGetTypeContext(type));
}

static bool moves_descriptor(LLVMValueRef callback) {
  FERRY_EACH_INSTRUCTION (instruction, callback)
    if (LLVMIsAAllocaInst(instruction) && is_descriptor(LLVMGetAllocatedType(instruction)))
      return true;
  return false;
}

/* Each thread starts by loading the original of a scalar. That would race with a faster thread. */
static void drop_unused_loads(LLVMValueRef function) {
  ferry_value_list unused = {0};
  FERRY_EACH_INSTRUCTION (load, function)
    if (LLVMIsALoadInst(load) && !LLVMGetFirstUse(load) && !LLVMGetVolatile(load) &&
        LLVMGetOrdering(load) == LLVMAtomicOrderingNotAtomic)
      FERRY_PUSH(&unused, load);
  for (size_t i = 0; i < unused.count; i++)
    LLVMInstructionEraseFromParent(unused.items[i]);
  free((void *)unused.items);
}

/* The callbacks that move an array between threads leave out its bounds, and the teams' records
 * have room only for a pointer. */
static void mend_array_reductions(LLVMModuleRef module, const char *callee, unsigned list) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, callee));
  for (size_t i = 0; i < calls.count; i++) {
    if (!moves_descriptor(LLVMGetOperand(calls.items[i], list + 1)))
      continue;
    drop_unused_loads(LLVMGetBasicBlockParent(LLVMGetInstructionParent(calls.items[i])));
    ferry_openmp_combine_in_turn(builder, calls.items[i], list);
  }
  free((void *)calls.items);
  LLVMDisposeBuilder(builder);
}

/* Another function of the program may hold the `ordered` construct. */
static bool may_be_ordered(LLVMValueRef body) {
  FERRY_EACH_INSTRUCTION (instruction, body) {
    LLVMValueRef callee = ferry_callee_of(instruction);
    if (callee && (!LLVMIsDeclaration(callee) || !strcmp(ferry_name_of(callee), "__kmpc_ordered")))
      return true;
  }
  return false;
}

/* Flang deals out an `ordered` loop like any other. This gives all of it to the first thread. */
static void keep_order(LLVMModuleRef module, const char *callee) {
  enum { BODY = 1, COUNT = 3, THREADS = 4 };
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  ferry_value_list loops = ferry_calls_of(LLVMGetNamedFunction(module, callee));
  for (size_t i = 0; i < loops.count; i++) {
    LLVMValueRef loop = loops.items[i], count = LLVMGetOperand(loop, COUNT);
    if (!may_be_ordered(LLVMGetOperand(loop, BODY)))
      continue;
    ferry_builder_place(builder, loop);
    LLVMValueRef thread =
        ferry_build_call(builder, "omp_get_thread_num", LLVMInt32TypeInContext(context), NULL, 0);
    LLVMSetOperand(loop, COUNT,
                   LLVMBuildSelect(builder, LLVMBuildIsNull(builder, thread, ""), count,
                                   LLVMConstNull(LLVMTypeOf(count)), ""));
    LLVMSetOperand(loop, THREADS, LLVMConstInt(LLVMTypeOf(count), 1, false));
  }
  free((void *)loops.items);
  LLVMDisposeBuilder(builder);
}

static LLVMValueRef with_first_field(LLVMValueRef record, LLVMValueRef first) {
  ferry_value_list fields = {0};
  FERRY_PUSH(&fields, first);
  for (LLVMValueRef field; (field = LLVMGetAggregateElement(record, fields.count));)
    FERRY_PUSH(&fields, field);
  LLVMValueRef changed = LLVMConstNamedStruct(LLVMTypeOf(record), fields.items, fields.count);
  free((void *)fields.items);
  return changed;
}

/* Flang gives a generic kernel's workers no way into its parallel regions. They then need no state
 * machine, and openmp-opt would crash as it built one. That setting is the environment's first. */
static void drop_state_machines(LLVMModuleRef module) {
  FERRY_EACH_VARIABLE (variable, module) {
    if (!ferry_has_suffix(ferry_name_of(variable), FERRY_OMP_ENVIRONMENT_SUFFIX) ||
        !ferry_after_prefix(ferry_name_of(variable), "__omp_offloading_"))
      continue;
    LLVMValueRef environment = LLVMGetInitializer(variable);
    LLVMValueRef settings = LLVMGetAggregateElement(environment, 0);
    LLVMValueRef off = LLVMConstNull(LLVMTypeOf(LLVMGetAggregateElement(settings, 0)));
    LLVMSetInitializer(variable, with_first_field(environment, with_first_field(settings, off)));
  }
}

static LLVMMetadataRef subprogram_of(LLVMContextRef context, LLVMMetadataRef location) {
  enum { PARENT = 1 };
  LLVMMetadataRef scope = LLVMDILocationGetScope(location);
  while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
    scope = LLVMValueAsMetadata(LLVMGetOperand(LLVMMetadataAsValue(context, scope), PARENT));
  return scope;
}

/* The code of a reduction keeps the locations of the function that it was written for. */
static void mend_locations(LLVMContextRef context, LLVMValueRef function) {
  LLVMMetadataRef own = LLVMGetSubprogram(function);
  FERRY_EACH_INSTRUCTION (instruction, function) {
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    if (!location || LLVMDILocationGetInlinedAt(location) ||
        subprogram_of(context, location) == own)
      continue;
    LLVMInstructionSetDebugLoc(instruction, own ? LLVMDIBuilderCreateDebugLocation(
                                                      context, LLVMDILocationGetLine(location),
                                                      LLVMDILocationGetColumn(location), own, NULL)
                                                : NULL);
  }
}

/* A name in PTX cannot hold a dot. */
static void rename_locks(LLVMModuleRef module) {
  FERRY_EACH_VARIABLE (variable, module) {
    if (!ferry_after_prefix(ferry_name_of(variable), ".gomp_critical_user_"))
      continue;
    FERRY_AUTO_FREE char *name = ferry_strdup(ferry_name_of(variable));
    for (char *dot; (dot = strchr(name, '.'));)
      *dot = dot == name ? '_' : '$';
    ferry_rename(variable, name);
  }
}

ferry_status ferry_fixes_run_for_flang(LLVMModuleRef module) {
  size_t length;
  enum ferry_vendor vendor = ferry_vendor_of_triple(LLVMGetTarget(module));
  if (!vendor || strcmp(LLVMGetSourceFileName(module, &length), "FIRModule") != 0)
    return NULL;
  mend_array_reductions(module, FERRY_OPENMP_PARALLEL_REDUCE, FERRY_PARALLEL_REDUCE_LIST);
  mend_array_reductions(module, FERRY_OPENMP_TEAMS_REDUCE, FERRY_TEAMS_REDUCE_LIST);
  if (LLVMGetNamedFunction(module, "__kmpc_ordered")) {
    keep_order(module, "__kmpc_for_static_loop_4u");
    keep_order(module, "__kmpc_for_static_loop_8u");
  }
  if (LLVMGetNamedFunction(module, FERRY_OPENMP_PARALLEL))
    drop_state_machines(module);
  FERRY_EACH_FUNCTION (function, module)
    mend_locations(LLVMGetModuleContext(module), function);
  if (vendor == FERRY_AMD)
    return ferry_fix_openmp_locks(module);
  rename_locks(module);
  return NULL;
}
