/* Clang 22 does not tell the runtime of a `declare target` variable that is static or hidden, as
 * all are with -fvisibility=hidden. The runtime then maps it like any other, to memory that the
 * device code does not use. So both passes agree on a name for it, and the host lists it under
 * that. */
#include "abi/openmp.h"
#include "compiler/fixes/openmp.h"
#include "image/image.h"
#include "support/hash.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

/* Clang lists every region and variable there, as (kind, name, flags, ...). */
#define LIST "omp_offload.info"
enum { KIND, NAME, FLAGS };
enum { KIND_VARIABLE = 1, FLAG_LINK = 1 };

/* Null for a region, and for a variable that needs nothing. A constant is the same on both sides.
 */
static LLVMValueRef unlisted_variable(LLVMModuleRef module, LLVMValueRef node) {
  if (LLVMConstIntGetZExtValue(LLVMGetOperand(node, KIND)) != KIND_VARIABLE ||
      LLVMConstIntGetZExtValue(LLVMGetOperand(node, FLAGS)) & FLAG_LINK)
    return NULL;
  unsigned size;
  const char *name = LLVMGetMDString(LLVMGetOperand(node, NAME), &size);
  LLVMValueRef variable = LLVMGetNamedGlobalWithLength(module, name, size);
  if (!variable || LLVMIsDeclaration(variable) || LLVMIsGlobalConstant(variable) ||
      ferry_value_space(variable) == FERRY_SHARED_SPACE)
    return NULL;
  bool is_hidden = LLVMGetVisibility(variable) == LLVMHiddenVisibility;
  return is_hidden || ferry_value_is_local(variable) ? variable : NULL;
}

/* A static one gets a suffix that stands for its translation unit. */
static char *shared_name(LLVMValueRef variable) {
  if (!ferry_value_is_local(variable))
    return ferry_strdup(ferry_name_of(variable));
  struct ferry_hash unit = {0};
  ferry_hash_add_text(&unit, LLVMGetModuleIdentifier(LLVMGetGlobalParent(variable), &(size_t){0}));
  return ferry_format("%s" FERRY_OMP_STATIC_MARK "%016" PRIx64, ferry_name_of(variable), unit.low);
}

static void for_each_unlisted(LLVMModuleRef module, void (*action)(LLVMValueRef, const char *)) {
  unsigned count = LLVMGetNamedMetadataNumOperands(module, LIST);
  FERRY_AUTO_FREE LLVMValueRef *nodes = ferry_alloc(count + 1, sizeof *nodes);
  LLVMGetNamedMetadataOperands(module, LIST, nodes);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef variable = unlisted_variable(module, nodes[i]);
    if (!variable)
      continue;
    FERRY_AUTO_FREE char *name = shared_name(variable);
    action(variable, name);
  }
}

static void expose(LLVMValueRef variable, const char *name) {
  ferry_rename(variable, name);
  if (ferry_value_is_local(variable))
    LLVMSetLinkage(variable, LLVMExternalLinkage);
  LLVMSetVisibility(variable, LLVMProtectedVisibility);
}

static LLVMValueRef add_constant(LLVMModuleRef module, LLVMValueRef value, const char *name) {
  LLVMValueRef constant = LLVMAddGlobal(module, LLVMTypeOf(value), name);
  LLVMSetInitializer(constant, value);
  LLVMSetGlobalConstant(constant, true);
  return constant;
}

/* The entry is a struct ferry_offload_entry. */
static void list(LLVMValueRef variable, const char *name) {
  LLVMModuleRef module = LLVMGetGlobalParent(variable);
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef i16 = LLVMInt16TypeInContext(context), i64 = LLVMInt64TypeInContext(context);
  LLVMValueRef text = add_constant(
      module, LLVMConstStringInContext2(context, name, strlen(name), false), ".offloading.name");
  LLVMSetLinkage(text, LLVMPrivateLinkage);
  uint64_t size =
      LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGlobalGetValueType(variable));
  LLVMValueRef members[] = {
      LLVMConstNull(i64),
      LLVMConstInt(i16, 1, false),
      LLVMConstInt(i16, FERRY_OFFLOAD_OPENMP, false),
      LLVMConstInt(LLVMInt32TypeInContext(context), FERRY_OMP_ENTRY_OPTIONAL, false),
      variable,
      text,
      LLVMConstInt(i64, size, false),
      LLVMConstNull(i64),
      LLVMConstNull(LLVMTypeOf(text)),
  };
  FERRY_AUTO_FREE char *symbol = ferry_format(".offloading.entry.%s", name);
  LLVMValueRef entry = add_constant(
      module, LLVMConstStructInContext(context, members, FERRY_COUNT(members), false), symbol);
  LLVMSetLinkage(entry, LLVMWeakAnyLinkage);
  LLVMSetSection(entry, "llvm_offload_entries");
  LLVMSetAlignment(entry, sizeof(uint64_t));
}

ferry_status ferry_fix_openmp_expose_hidden_variables(LLVMModuleRef module) {
  for_each_unlisted(module, expose);
  return NULL;
}

ferry_status ferry_fix_openmp_list_hidden_variables(LLVMModuleRef module) {
  for_each_unlisted(module, list);
  return NULL;
}
