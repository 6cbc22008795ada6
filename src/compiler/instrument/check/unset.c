/* Finds reads of local variables that nothing has set.
 *
 * A variable gets a twin of the same size, whose bytes are all ones until they are written. Each
 * load also reads the twin, and passes both to a tag. Promoting the locals to registers then takes
 * the twins along, and most tags are left with a constant. Once its address gets out, a variable
 * counts as set here, and watched.c takes over. */
#include "compiler/instrument/check/pass.h"

#include <string.h>

/* T (T value, iN twin, ptr object, i1 is_scalar), for any T. */
#define TAG "ferry.check.tag"
enum { TAG_VALUE, TAG_TWIN, TAG_OBJECT, TAG_IS_SCALAR };

enum { UNSET = 0xff };

struct local {
  LLVMValueRef variable, twin, object;
  uint64_t size;
  /* What a walk of its uses has found. */
  bool is_read, escapes, is_lost;
};

static bool is_intrinsic(LLVMValueRef user, const char *prefix) {
  LLVMValueRef callee = ferry_callee_of(user);
  return callee && ferry_after_prefix(ferry_name_of(callee), prefix);
}

static bool is_tagged_load(const struct pass *pass, LLVMValueRef load) {
  LLVMTypeRef type = LLVMTypeOf(load);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind &&
         LLVMStoreSizeOfType(pass->layout, type) <= sizeof(uint64_t) &&
         !ferry_check_may_hold_bit_fields(load);
}

static bool stores_to(LLVMValueRef user, LLVMValueRef pointer) {
  return LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer;
}

static void survey(const struct pass *pass, struct local *local, LLVMValueRef pointer) {
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user))
      survey(pass, local, user);
    else if (LLVMIsALoadInst(user))
      local->is_read |= is_tagged_load(pass, user);
    else if (LLVMIsAPHINode(user))
      local->is_lost = true;
    else if (!stores_to(user, pointer) && !LLVMIsAMemIntrinsic(user) &&
             !is_intrinsic(user, "llvm.lifetime."))
      local->escapes = true;
  }
}

static void fill_twin(struct pass *pass, LLVMValueRef twin, unsigned byte, LLVMValueRef size) {
  LLVMBuildMemSet(pass->builder, twin, NUMBER(pass, i8, byte), size, 1);
}

static LLVMTypeRef bits_of(const struct pass *pass, LLVMValueRef value) {
  return LLVMIntTypeInContext(pass->context,
                              8 * LLVMStoreSizeOfType(pass->layout, LLVMTypeOf(value)));
}

static void tag_load(struct pass *pass, const struct local *local, LLVMValueRef load,
                     LLVMValueRef twin) {
  LLVMBuilderRef builder = pass->builder;
  LLVMValueRef bits = LLVMBuildLoad2(builder, bits_of(pass, load), twin, "");
  LLVMSetAlignment(bits, 1);
  LLVMValueRef function = LLVMGetNamedFunction(pass->module, TAG);
  if (!function)
    function = LLVMAddFunction(pass->module, TAG, LLVMFunctionType(pass->nothing, NULL, 0, false));
  LLVMValueRef arguments[] = {LLVMGetPoison(LLVMTypeOf(load)), bits, local->object,
                              NUMBER(pass, i1, ferry_is_marked(load, MARK_SCALAR))};
  LLVMTypeRef type = ferry_call_type(LLVMTypeOf(load), arguments, FERRY_COUNT(arguments));
  LLVMValueRef tag = LLVMBuildCall2(builder, type, function, arguments, FERRY_COUNT(arguments), "");
  LLVMReplaceAllUsesWith(load, tag);
  LLVMSetOperand(tag, TAG_VALUE, load);
}

static void mark_stored(struct pass *pass, LLVMValueRef store, LLVMValueRef twin) {
  LLVMValueRef value = LLVMGetOperand(store, 0);
  uint64_t size = LLVMStoreSizeOfType(pass->layout, LLVMTypeOf(value));
  if (size && size <= sizeof(uint64_t))
    LLVMSetAlignment(LLVMBuildStore(pass->builder, LLVMConstNull(bits_of(pass, value)), twin), 1);
  else
    fill_twin(pass, twin, 0, NUMBER(pass, i64, size));
}

/* Does to `twin` what the users of `pointer` do. It comes second, so that an access which misses
 * the variable is reported under the variable's name. */
static void mirror(struct pass *pass, const struct local *local, LLVMValueRef pointer,
                   LLVMValueRef twin) {
  LLVMValueRef whole = NUMBER(pass, i64, local->size);
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsATerminatorInst(user))
      continue;
    ferry_builder_place_after(pass->builder, user);
    if (LLVMIsAGetElementPtrInst(user)) {
      LLVMValueRef part = LLVMInstructionClone(user);
      LLVMSetOperand(part, 0, twin);
      LLVMInsertIntoBuilder(pass->builder, part);
      mirror(pass, local, user, part);
    } else if (LLVMIsALoadInst(user)) {
      if (is_tagged_load(pass, user))
        tag_load(pass, local, user, twin);
    } else if (stores_to(user, pointer)) {
      mark_stored(pass, user, twin);
    } else if (LLVMIsAMemIntrinsic(user)) {
      if (LLVMGetOperand(user, 0) == pointer)
        fill_twin(pass, twin, 0, LLVMGetOperand(user, 2));
    } else if (!is_intrinsic(user, "llvm.lifetime.")) {
      fill_twin(pass, local->twin, 0, whole);
    } else if (is_intrinsic(user, "llvm.lifetime.start") && !local->escapes) {
      fill_twin(pass, local->twin, UNSET, whole);
    }
  }
}

/* Notes the variables that the entry block sets whole before it reads them, as it does parameters.
 * The value is the store, or else the load. */
static void note_first_accesses(const struct pass *pass, LLVMValueRef function,
                                struct ferry_table *out_first) {
  FERRY_EACH (access, ferry_first_instruction(function), LLVMGetNextInstruction) {
    if (!ferry_pointer_of(access))
      continue;
    LLVMValueRef base = ferry_check_target(pass, ferry_pointer_of(access)).base;
    if (!ferry_table_get(out_first, &base, sizeof base))
      ferry_table_put(out_first, &base, sizeof base, access);
  }
}

static bool starts_set(const struct pass *pass, const struct ferry_table *first,
                       const struct local *local) {
  LLVMValueRef store = ferry_table_get(first, &local->variable, sizeof local->variable);
  return store && LLVMIsAStoreInst(store) &&
         LLVMStoreSizeOfType(pass->layout, LLVMTypeOf(LLVMGetOperand(store, 0))) == local->size;
}

void ferry_check_tag_locals(struct pass *pass, LLVMValueRef function) {
  if (ferry_is_marked(function, FERRY_MARK_LIBRARY))
    return;
  ferry_check_survey_locals(pass, function);
  struct ferry_table first = {0};
  note_first_accesses(pass, function, &first);
  FERRY_EACH (variable, ferry_first_instruction(function), LLVMGetNextInstruction) {
    struct local local = {.variable = variable, .size = ferry_alloca_size(pass->layout, variable)};
    if (!local.size || local.size > TWIN_SIZE_LIMIT || starts_set(pass, &first, &local))
      continue;
    survey(pass, &local, variable);
    if (!local.is_read || local.is_lost)
      continue;
    local.object = ferry_check_new_object(pass, variable);
    LLVMPositionBuilderBefore(pass->builder, ferry_first_instruction(function));
    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
    local.twin = LLVMInstructionClone(variable);
    LLVMInsertIntoBuilder(pass->builder, local.twin);
    mirror(pass, &local, variable, local.twin);
    ferry_position_at_entry(pass->builder, function);
    fill_twin(pass, local.twin, UNSET, NUMBER(pass, i64, local.size));
  }
  ferry_table_free(&first);
}

bool ferry_check_is_tag(LLVMValueRef value) {
  LLVMValueRef callee = ferry_callee_of(value);
  return callee && strcmp(ferry_name_of(callee), TAG) == 0;
}

/* A read of which any byte is set passes, since the rest may be padding. */
LLVMValueRef ferry_check_taint_of_tag(struct pass *pass, LLVMValueRef tag) {
  LLVMValueRef bits = LLVMGetOperand(tag, TAG_TWIN);
  LLVMValueRef unset =
      LLVMBuildICmp(pass->builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
  uint32_t flags = LLVMIsNull(LLVMGetOperand(tag, TAG_IS_SCALAR)) ? 0 : FERRY_SITE_SCALAR;
  LLVMValueRef site =
      ferry_check_site(pass, tag, LLVMGetIntTypeWidth(LLVMTypeOf(bits)) / 8, 1, flags);
  return ferry_check_build_unset(pass, unset, site, LLVMGetOperand(tag, TAG_OBJECT));
}

void ferry_check_drop_tags(struct pass *pass, bool all) {
  ferry_value_list tags = ferry_calls_of(LLVMGetNamedFunction(pass->module, TAG));
  for (size_t i = 0; i < tags.count; i++) {
    LLVMValueRef tag = tags.items[i], bits = LLVMGetOperand(tag, TAG_TWIN);
    LLVMValueRef value = LLVMGetOperand(tag, TAG_VALUE);
    bool always_set = LLVMIsConstant(bits) && bits != LLVMConstAllOnes(LLVMTypeOf(bits));
    if (!always_set && !all)
      continue;
    /* The program goes on after the report, so it needs a value that stays the same. */
    ferry_replace(tag,
                  !always_set && LLVMIsUndef(value) ? LLVMConstNull(LLVMTypeOf(value)) : value);
  }
  free((void *)tags.items);
}
