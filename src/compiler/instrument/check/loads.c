/* Not every load is a read that the source asks for. Some copy a struct with its padding, and some
 * the optimiser has moved out from under their condition. */
#include "compiler/instrument/check/pass.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { SEARCH_DEPTH = 4 };

/* As in a[i]. Optimised code shows no more than that of what the source said. */
static bool is_element(const struct pass *pass, LLVMValueRef load) {
  LLVMValueRef gep = LLVMGetOperand(load, 0);
  return LLVMIsAGetElementPtrInst(gep) && LLVMGetNumOperands(gep) == 2 &&
         LLVMABISizeOfType(pass->layout, LLVMGetGEPSourceElementType(gep)) ==
             LLVMABISizeOfType(pass->layout, LLVMTypeOf(load));
}

static bool is_member(LLVMValueRef pointer) {
  for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
    if (LLVMGetNumOperands(pointer) > 2 &&
        LLVMGetTypeKind(LLVMGetGEPSourceElementType(pointer)) == LLVMStructTypeKind)
      return true;
  return false;
}

bool ferry_check_may_hold_bit_fields(LLVMValueRef load) {
  LLVMUseRef use = LLVMGetFirstUse(load);
  LLVMOpcode user = use ? LLVMGetInstructionOpcode(LLVMGetUser(use)) : LLVMRet;
  return user == LLVMAnd || user == LLVMOr;
}

void ferry_check_mark_scalars(struct pass *pass, LLVMValueRef function) {
  bool as_written = ferry_is_marked(function, MARK_AS_WRITTEN);
  if (ferry_is_marked(function, FERRY_MARK_LIBRARY))
    return;
  FERRY_EACH_INSTRUCTION (load, function) {
    if (!LLVMIsALoadInst(load))
      continue;
    LLVMTypeRef type = LLVMTypeOf(load);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (type == pass->i8 || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind ||
        kind == LLVMVectorTypeKind)
      continue;
    if (!ferry_check_may_hold_bit_fields(load) &&
        (as_written ? !is_member(LLVMGetOperand(load, 0)) : is_element(pass, load)))
      ferry_mark(load, MARK_SCALAR);
  }
}

/* As in `old = *p; do { guess = old; old = atomicCAS(p, guess, ...); } while (old != guess);` */
static bool becomes_guess(LLVMValueRef value, unsigned depth) {
  FERRY_EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use), callee = ferry_callee_of(user);
    const char *name = callee ? ferry_name_of(callee) : "";
    if (LLVMIsAAtomicCmpXchgInst(user) ? LLVMGetOperand(user, 1) == value
                                       : strstr(name, "atomicCAS") || strstr(name, "compare_exch"))
      return true;
    bool passes = LLVMIsAPHINode(user) || LLVMIsACastInst(user) || LLVMIsAFreezeInst(user) ||
                  strstr(name, "_as_");
    if (passes && depth && becomes_guess(user, depth - 1))
      return true;
  }
  return false;
}

/* Whether a choice that may discard it stands between the value and every use. */
static bool is_only_offered(LLVMValueRef value, unsigned depth) {
  FERRY_EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAPHINode(user) || (LLVMIsASelectInst(user) && LLVMGetOperand(user, 0) != value))
      continue;
    bool computes = LLVMIsABinaryOperator(user) || LLVMIsACastInst(user) || LLVMIsACmpInst(user);
    if (!computes || !depth || !is_only_offered(user, depth - 1))
      return false;
  }
  return true;
}

/* The optimiser moves only loads that cannot fault, so they have a fixed offset in their variable,
 * and it takes their source line away. */
static bool may_be_speculated(const struct pass *pass, LLVMValueRef load) {
  if (pass->is_as_written || !ferry_check_target(pass, LLVMGetOperand(load, 0)).has_offset)
    return false;
  return LLVMGetSubprogram(pass->function) ? !LLVMGetDebugLocLine(load)
                                           : is_only_offered(load, SEARCH_DEPTH / 2);
}

bool ferry_check_is_tentative(const struct pass *pass, LLVMValueRef load) {
  return becomes_guess(load, SEARCH_DEPTH) || may_be_speculated(pass, load);
}
