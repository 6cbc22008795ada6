/* Puts a wrapper around each of the device's allocators, so that the checker sees blocks come and
 * go. The allocators still call each other directly. */
#include "compiler/instrument/check/pass.h"
#include "support/text.h"

enum role { ALLOCATES, ALLOCATES_ZEROS, REALLOCATES, FREES, MEASURES };

static const struct allocator {
  const char *name;
  enum role role;
  unsigned parameter_count, size_index;
  bool is_heap;
} allocators[] = {
    {"malloc", ALLOCATES, 1, 0, true},
    {"aligned_alloc", ALLOCATES, 2, 1, true},
    {"calloc", ALLOCATES_ZEROS, 2, 1, true},
    {"realloc", REALLOCATES, 2, 1, true},
    {"free", FREES, 1, 0, true},
    {"malloc_usable_size", MEASURES, 1, 0, true},
    {"__kmpc_alloc_shared", ALLOCATES, 1, 0, false},
    {"__kmpc_free_shared", FREES, 2, 0, false},
};

/* Null unless it is ferry's own; a program may bring its own allocator. */
static LLVMValueRef find(const struct pass *pass, const struct allocator *allocator) {
  FERRY_AUTO_FREE char *renamed = ferry_format("%s" FERRY_DEVICE_SUFFIX, allocator->name);
  LLVMValueRef function = LLVMGetNamedFunction(pass->module, renamed);
  function = function ? function : LLVMGetNamedFunction(pass->module, allocator->name);
  return function && ferry_is_marked(function, FERRY_MARK_LIBRARY) &&
                 LLVMCountParams(function) == allocator->parameter_count
             ? function
             : NULL;
}

/* Returns the wrapper's result. */
static LLVMValueRef build_body(struct pass *pass, const struct allocator *allocator,
                               LLVMValueRef real, LLVMValueRef *arguments) {
  LLVMValueRef first = arguments[0], size = arguments[allocator->size_index];
  if (allocator->role == MEASURES)
    return HOOK(pass, pass->i64, measure, &first, 1);
  if (allocator->role == FREES)
    arguments[0] = HOOK(pass, pass->pointer, disown, &first, 1);
  if (allocator->role == REALLOCATES)
    arguments[0] = HOOK(pass, pass->pointer, resolve, &first, 1);
  LLVMValueRef block = LLVMBuildCall2(pass->builder, LLVMGlobalGetValueType(real), real, arguments,
                                      allocator->parameter_count, "");
  if (allocator->role == FREES)
    return NULL;
  if (allocator->role == REALLOCATES)
    return HOOK(pass, pass->pointer, readopt, FERRY_VALUES(first, block, size));
  bool zeroed = allocator->role == ALLOCATES_ZEROS;
  size = zeroed ? LLVMBuildMul(pass->builder, first, size, "") : size;
  return HOOK(pass, pass->pointer, adopt, FERRY_VALUES(block, size, NUMBER(pass, i32, zeroed)));
}

static bool is_heap_function(const struct pass *pass, LLVMValueRef function) {
  for (size_t i = 0; i < FERRY_COUNT(allocators); i++)
    if (allocators[i].is_heap && find(pass, &allocators[i]) == function)
      return true;
  return false;
}

static void wrap(struct pass *pass, const struct allocator *allocator, LLVMValueRef real) {
  FERRY_AUTO_FREE char *name = ferry_format(WRAPPER_PREFIX "%s", allocator->name);
  LLVMValueRef wrapper = LLVMAddFunction(pass->module, name, LLVMGlobalGetValueType(real));
  LLVMSetLinkage(wrapper, LLVMInternalLinkage);
  ferry_value_list calls = ferry_calls_of(real);
  LLVMReplaceAllUsesWith(real, wrapper);
  for (size_t i = 0; i < calls.count; i++)
    if (is_heap_function(pass, ferry_function_of(calls.items[i])))
      LLVMSetOperand(calls.items[i], LLVMGetNumOperands(calls.items[i]) - 1, real);
  free(calls.items);

  LLVMValueRef arguments[2];
  LLVMGetParams(wrapper, arguments);
  LLVMPositionBuilderAtEnd(pass->builder,
                           LLVMAppendBasicBlockInContext(pass->context, wrapper, ""));
  LLVMSetCurrentDebugLocation2(pass->builder, NULL);
  LLVMBuildRet(pass->builder, build_body(pass, allocator, real, arguments));
}

void ferry_check_wrap_allocators(struct pass *pass) {
  for (size_t i = 0; i < FERRY_COUNT(allocators); i++) {
    LLVMValueRef real = find(pass, &allocators[i]);
    if (real)
      wrap(pass, &allocators[i], real);
  }
}
