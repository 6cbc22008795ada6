/* A function pointer, or an object's pointer to its virtual table, may hold the host's address.
 * Clang 22 registers both kinds with the host runtime, but its device code uses them as they are.
 * The look-up that is added here returns any other address unchanged, so it is safe wherever it is
 * not needed. */
#include "compiler/ir/values.h"
#include "compiler/openmp/openmp.h"
#include "support/symbols.h"
#include "support/text.h"

#include <stdlib.h>

/* A virtual table has its offsets to virtual bases here and below. */
enum { FIRST_BASE_OFFSET = -24 };

static void translate_operand(struct ferry_device_link *link, LLVMValueRef user, unsigned index) {
  LLVMValueRef address = LLVMGetOperand(user, index);
  ferry_builder_place(link->builder, user);
  LLVMTypeRef generic = LLVMPointerTypeInContext(link->context, 0);
  LLVMValueRef given = LLVMBuildPointerCast(link->builder, address, generic, "");
  LLVMValueRef found = ferry_build_call(link->builder, FERRY_INDIRECT_LOOKUP, generic, &given, 1);
  LLVMSetOperand(user, index, LLVMBuildPointerCast(link->builder, found, LLVMTypeOf(address), ""));
}

static bool reads_base_offset(LLVMValueRef instruction) {
  LLVMValueRef slot = LLVMIsALoadInst(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
  if (!LLVMIsAGetElementPtrInst(slot) || LLVMGetNumOperands(slot) != 2)
    return false;
  LLVMValueRef offset = LLVMGetOperand(slot, 1);
  return LLVMIsALoadInst(LLVMGetOperand(slot, 0)) && LLVMIsAConstantInt(offset) &&
         LLVMConstIntGetSExtValue(offset) <= FIRST_BASE_OFFSET;
}

/* The host's table has an entry for each slot, so a slot's address is translated like a table's. */
static void translate_virtual_tables(struct ferry_device_link *link) {
  ferry_value_list uses = {0};
  ferry_values_collect(link->module, reads_base_offset, &uses);
  size_t read_count = uses.count;
  ferry_values_collect(link->module, ferry_value_is_indirect_call, &uses);
  for (size_t i = 0; i < uses.count; i++) {
    LLVMValueRef read = i < read_count ? uses.items[i] : LLVMGetCalledValue(uses.items[i]);
    while (LLVMIsAAddrSpaceCastInst(read))
      read = LLVMGetOperand(read, 0);
    if (LLVMIsALoadInst(read) && ferry_value_space(LLVMGetOperand(read, 0)) <= 1)
      translate_operand(link, read, 0);
  }
  free((void *)uses.items);
}

static void translate_callees(struct ferry_device_link *link) {
  ferry_value_list calls = {0};
  ferry_values_collect(link->module, ferry_value_is_indirect_call, &calls);
  for (size_t i = 0; i < calls.count; i++)
    translate_operand(link, calls.items[i], LLVMGetNumOperands(calls.items[i]) - 1);
  free((void *)calls.items);
}

/* Clang gives each registered function and table a global that holds its address. */
ferry_status ferry_openmp_translate_host_addresses(struct ferry_device_link *link) {
  bool has_tables = false, has_functions = false;
  FERRY_EACH_VARIABLE (global, link->module) {
    const char *name = ferry_name_of(global);
    if (!ferry_after_prefix(name, FERRY_OPENMP_PREFIX) || !LLVMGetInitializer(global))
      continue;
    has_functions |= LLVMIsAFunction(LLVMGetInitializer(global)) != NULL;
    has_tables |= ferry_has_suffix(name, "addr");
  }
  if (has_tables)
    translate_virtual_tables(link);
  if (has_functions)
    translate_callees(link);
  return NULL;
}
