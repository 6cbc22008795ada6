/* The storage of registers and variables. */
#include "compiler/ir/managed.h"
#include "compiler/ptx/instruction.h"

enum { GLOBAL_SPACE = 1, ADDRESS_BYTES = 8 };

LLVMValueRef ptx_new_slot(struct ptx_body *body, LLVMTypeRef type) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(body->context);
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(body->function);
  LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
  LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
  /* A register that is read too early holds some value. To LLVM it would hold any value at each
   * read, which lets it delete the code around. */
  if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
    LLVMBuildStore(builder, LLVMConstNull(type), slot);
  LLVMDisposeBuilder(builder);
  return slot;
}

static LLVMTypeRef bytes_type(LLVMContextRef context, uint64_t size) {
  return LLVMArrayType2(LLVMInt8TypeInContext(context), size);
}

LLVMValueRef ptx_place_of(struct ptx_body *body, struct ptx_symbol *symbol) {
  if (symbol->value)
    return symbol->value;
  if (symbol->space == PTX_REG) {
    unsigned bits = symbol->type->bits * symbol->vector;
    symbol->value = ptx_new_slot(body, LLVMIntTypeInContext(body->context, bits));
  } else if (symbol->space == PTX_LOCAL || symbol->space == PTX_PARAM) {
    symbol->value = ptx_new_slot(body, bytes_type(body->context, symbol->size));
    LLVMSetAlignment(symbol->value, symbol->alignment);
    ferry_rename(symbol->value, symbol->name);
  } else {
    ptx_add_global(body->module, symbol);
    ptx_initialise_global(symbol);
  }
  return symbol->value;
}

static LLVMValueRef address_constant(LLVMContextRef context, struct ptx_relocation relocation) {
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  if (!relocation.symbol->value)
    return LLVMConstNull(pointer);
  LLVMValueRef addend = LLVMConstInt(LLVMInt64TypeInContext(context), relocation.addend, false);
  return LLVMConstGEP2(LLVMInt8TypeInContext(context),
                       LLVMConstPointerCast(relocation.symbol->value, pointer), &addend, 1);
}

/* A packed struct of bytes, addresses and a tail of zeros. An address is null until its symbol has
 * been added, which is enough to learn the type. */
static LLVMValueRef initial_value(LLVMContextRef context, const struct ptx_symbol *variable) {
  const struct ferry_buffer *initial = &variable->initial;
  if (!initial->size)
    return LLVMConstNull(bytes_type(context, variable->size));
  ferry_value_list fields = {0};
  uint64_t done = 0;
  for (size_t i = 0; i <= variable->relocations.count; i++) {
    bool is_last = i == variable->relocations.count;
    uint64_t next = is_last ? initial->size : variable->relocations.items[i].offset;
    if (next > done)
      FERRY_PUSH(&fields,
                 LLVMConstStringInContext2(context, initial->data + done, next - done, true));
    if (!is_last)
      FERRY_PUSH(&fields, address_constant(context, variable->relocations.items[i]));
    done = next + ADDRESS_BYTES;
  }
  if (variable->size > initial->size)
    FERRY_PUSH(&fields, LLVMConstNull(bytes_type(context, variable->size - initial->size)));
  LLVMValueRef value = LLVMConstStructInContext(context, fields.items, fields.count, true);
  free(fields.items);
  return value;
}

void ptx_add_global(LLVMModuleRef module, struct ptx_symbol *variable) {
  static const unsigned spaces[] = {[PTX_GLOBAL] = GLOBAL_SPACE,
                                    [PTX_CONST] = FERRY_CONSTANT_SPACE,
                                    [PTX_SHARED] = FERRY_SHARED_SPACE};
  LLVMTypeRef type = LLVMTypeOf(initial_value(LLVMGetModuleContext(module), variable));
  variable->value =
      LLVMAddGlobalInAddressSpace(module, type, variable->name, spaces[variable->space]);
  LLVMSetAlignment(variable->value, variable->alignment);
  if (variable->is_managed)
    ferry_mark_managed(variable->value);
}

void ptx_initialise_global(const struct ptx_symbol *variable) {
  if (variable->linkage == PTX_EXTERN)
    return;
  LLVMTypeRef type = LLVMGlobalGetValueType(variable->value);
  LLVMSetInitializer(variable->value, variable->space == PTX_SHARED
                                          ? LLVMGetUndef(type)
                                          : initial_value(LLVMGetTypeContext(type), variable));
  LLVMSetLinkage(variable->value, LLVMInternalLinkage);
}
