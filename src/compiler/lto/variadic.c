/* The layout of variadic arguments.
 *
 * On a 64-bit CPU each has a slot of eight bytes, so a program that passes a `long` and reads an
 * `int` works, and real programs rely on it. Clang packs them for a GPU, and all later arguments
 * would shift. So the link gives them such slots, unless an input was compiled without the plugin
 * and has the packed layout built in.
 *
 * The plugin turns each va_arg into `__ferry_va_record(&list, &record, size, fields...)`, where the
 * fields have the types that a variadic call passes for that record (plugin/mends/va_arg.h). */
#include "compiler/fixes/fixes.h"
#include "compiler/lto/language.h"

#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

/* Named metadata that remembers the choice, and the constant that tells the device's libc. */
#define CHOICE "ferry.variadic.slots"
#define LIBC_CHOICE "__ferry_variadic_slots"
#define READER "__ferry_va_record"

enum { LIST, RECORD, SIZE, FIRST_FIELD };
enum { SLOT_BYTES = 8, AMD_ALIGNMENT = 4 };

ferry_status ferry_variadic_choose_layout(struct ferry_device_link *link) {
  LLVMMetadataRef flag =
      LLVMGetModuleFlag(link->module, FERRY_VARIADIC_FLAG, strlen(FERRY_VARIADIC_FLAG));
  bool is_free = flag && !LLVMIsNull(LLVMGetOperand(LLVMMetadataAsValue(link->context, flag), 0));
  bool has_machine_code = link->native_needs.count || link->native_definitions.count;
  if (is_free && !has_machine_code)
    LLVMGetOrInsertNamedMetadata(link->module, CHOICE, strlen(CHOICE));
  return NULL;
}

static bool has_slots(const struct ferry_device_link *link) {
  return LLVMGetNamedMetadata(link->module, CHOICE, strlen(CHOICE)) != NULL;
}

static uint64_t size_of(const struct ferry_device_link *link, LLVMTypeRef type) {
  return LLVMABISizeOfType(LLVMGetModuleDataLayout(link->module), type);
}

static unsigned alignment_of(const struct ferry_device_link *link, LLVMTypeRef type) {
  return LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(link->module), type);
}

/* --- Reading. */

static LLVMValueRef align_pointer(LLVMBuilderRef builder, LLVMValueRef pointer, unsigned bytes) {
  LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetBuilderContext(builder));
  LLVMValueRef mask = LLVMConstInt(word, -(uint64_t)bytes, false);
  return ferry_build_intrinsic(builder, "llvm.ptrmask", LLVMTypeOf(pointer), word,
                               FERRY_VALUES(ferry_build_offset(builder, pointer, bytes - 1), mask));
}

/* Clang spells out padding as fields wherever alignment alone would not leave it. */
static bool has_no_gaps(const struct ferry_device_link *link, LLVMValueRef call) {
  uint64_t size = 0;
  for (unsigned i = FIRST_FIELD; i < LLVMGetNumArgOperands(call); i++)
    size += size_of(link, LLVMTypeOf(LLVMGetOperand(call, i)));
  return size == LLVMConstIntGetZExtValue(LLVMGetOperand(call, SIZE));
}

static void read_fields(struct ferry_device_link *link, LLVMValueRef call) {
  LLVMBuilderRef builder = link->builder;
  LLVMValueRef list = LLVMGetOperand(call, LIST), record = LLVMGetOperand(call, RECORD);
  uint64_t record_size = LLVMConstIntGetZExtValue(LLVMGetOperand(call, SIZE));
  bool is_dense = has_no_gaps(link, call);
  bool is_amd = link->arch.vendor == FERRY_AMD;
  unsigned step = is_amd ? AMD_ALIGNMENT : 1;
  if (has_slots(link))
    step = SLOT_BYTES;

  ferry_builder_place(builder, call);
  LLVMValueRef next = LLVMBuildLoad2(builder, LLVMTypeOf(list), list, "");
  uint64_t offset = 0;
  for (unsigned i = FIRST_FIELD; i < LLVMGetNumArgOperands(call); i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, i));
    uint64_t size = size_of(link, type);
    unsigned alignment = alignment_of(link, type);
    if (!is_dense)
      offset = ferry_round_up(offset, alignment);
    if (is_amd)
      alignment = AMD_ALIGNMENT;
    else if (alignment > step)
      next = align_pointer(builder, next, alignment);
    /* A `char` arrives as an `int`. */
    uint64_t wanted = FERRY_MIN(size, record_size - offset);
    LLVMBuildMemCpy(builder, ferry_build_offset(builder, record, (int64_t)offset), 1, next,
                    alignment, LLVMConstInt(LLVMInt64TypeInContext(link->context), wanted, false));
    next = ferry_build_offset(builder, next, (int64_t)ferry_round_up(size, step));
    offset += size;
  }
  LLVMBuildStore(builder, next, list);
  LLVMInstructionEraseFromParent(call);
}

/* --- Passing. */

static LLVMValueRef fill_slots(struct ferry_device_link *link, LLVMValueRef argument) {
  LLVMTypeRef type = LLVMTypeOf(argument);
  uint64_t size = size_of(link, type);
  if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
    return LLVMBuildSExt(link->builder, argument, LLVMInt64TypeInContext(link->context), "");
  LLVMTypeRef padding =
      LLVMArrayType2(LLVMInt8TypeInContext(link->context), ferry_round_up(size, SLOT_BYTES) - size);
  LLVMTypeRef padded =
      LLVMStructTypeInContext(link->context, (LLVMTypeRef[]){type, padding}, 2, false);
  return LLVMBuildInsertValue(link->builder, LLVMConstNull(padded), argument, 0, "");
}

static void pass_in_slots(struct ferry_device_link *link, LLVMValueRef call) {
  static const char *const of_old_type[] = {"range", "nofpclass", "signext", "zeroext", "noundef"};
  ferry_builder_place(link->builder, call);
  unsigned fixed = LLVMCountParamTypes(LLVMGetCalledFunctionType(call));
  for (unsigned i = fixed; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    if (size_of(link, LLVMTypeOf(argument)) % SLOT_BYTES == 0)
      continue;
    LLVMSetOperand(call, i, fill_slots(link, argument));
    for (size_t j = 0; j < FERRY_COUNT(of_old_type); j++)
      ferry_attribute_remove_at(call, i + 1, of_old_type[j]);
  }
}

static bool is_variadic_call(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction) &&
         LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(instruction));
}

ferry_status ferry_variadic_lay_out(struct ferry_device_link *link) {
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(link->module, READER));
  for (size_t i = 0; i < calls.count; i++)
    read_fields(link, calls.items[i]);
  calls.count = 0;
  if (has_slots(link))
    ferry_values_collect(link->module, is_variadic_call, &calls);
  for (size_t i = 0; i < calls.count; i++)
    pass_in_slots(link, calls.items[i]);
  free((void *)calls.items);
  ferry_language_tell_libc(link, LIBC_CHOICE, has_slots(link));
  return NULL;
}
