/* LLVM's reader upgrades most of NVVM IR by itself. What it leaves are the intrinsics that take a
 * mode as an operand, as the "NVVM IR Specification" defines them. */
#include "compiler/ptx/nvvm_ir.h"

#include "compiler/ir/module.h"
#include "compiler/ptx/instruction.h"
#include "image/bitcode.h"

#include <llvm-c/IRReader.h>
#include <string.h>

enum { MODES = 4 };

/* The mode is the second operand. MODES if it is not a constant. */
static uint64_t mode_of(LLVMValueRef call) {
  LLVMValueRef mode = LLVMGetOperand(call, 1);
  return LLVMIsAConstantInt(mode) ? LLVMConstIntGetZExtValue(mode) : MODES;
}

static LLVMValueRef build_shuffle(LLVMBuilderRef builder, LLVMValueRef call, int mode) {
  static const char *const names[] = {"llvm.nvvm.shfl.sync.idx.i32p", "llvm.nvvm.shfl.sync.up.i32p",
                                      "llvm.nvvm.shfl.sync.down.i32p",
                                      "llvm.nvvm.shfl.sync.bfly.i32p"};
  return ferry_build_call(builder, names[mode], LLVMTypeOf(call),
                          FERRY_VALUES(LLVMGetOperand(call, 0), LLVMGetOperand(call, 2),
                                       LLVMGetOperand(call, 3), LLVMGetOperand(call, 4)));
}

/* A ballot is the first member of the result, and any other vote the second. */
static LLVMValueRef build_vote(LLVMBuilderRef builder, LLVMValueRef call, int mode) {
  static const char *const names[] = {"llvm.nvvm.vote.all.sync", "llvm.nvvm.vote.any.sync",
                                      "llvm.nvvm.vote.uni.sync", "llvm.nvvm.vote.ballot.sync"};
  unsigned member = mode == 3 ? 0 : 1;
  LLVMValueRef vote =
      ferry_build_call(builder, names[mode], LLVMStructGetTypeAtIndex(LLVMTypeOf(call), member),
                       FERRY_VALUES(LLVMGetOperand(call, 0), LLVMGetOperand(call, 2)));
  return LLVMBuildInsertValue(builder, LLVMConstNull(LLVMTypeOf(call)), vote, member, "");
}

static ferry_status replace_calls(LLVMModuleRef module, const char *name, unsigned operand_count,
                                  LLVMValueRef (*build)(LLVMBuilderRef, LLVMValueRef, int)) {
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, name));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_status status = NULL;
  for (size_t i = 0; i < calls.count && !status; i++) {
    LLVMValueRef call = calls.items[i];
    LLVMTypeRef result = LLVMTypeOf(call);
    bool gives_pair =
        LLVMGetTypeKind(result) == LLVMStructTypeKind && LLVMCountStructElementTypes(result) == 2;
    ferry_builder_place(builder, call);
    uint64_t mode = LLVMGetNumArgOperands(call) == operand_count ? mode_of(call) : MODES;
    if (gives_pair && mode < MODES)
      ferry_replace(call, build(builder, call, (int)mode));
    else
      status =
          ferry_fail(FERRY_MALFORMED, "%s gives a pair, and takes %u operands with a constant mode",
                     name, operand_count);
  }
  LLVMDisposeBuilder(builder);
  free(calls.items);
  return status;
}

/* Numba and others reach a mode through a variable or through a function that is inlined. */
static ferry_status replace_modes(LLVMModuleRef module) {
  static const char shuffle[] = "llvm.nvvm.shfl.sync.i32", vote[] = "llvm.nvvm.vote.sync";
  if (!LLVMGetNamedFunction(module, shuffle) && !LLVMGetNamedFunction(module, vote))
    return NULL;
  FERRY_TRY(ferry_module_run(module, NULL, "cgscc(inline,function(sroa,early-cse,sccp)),ipsccp"));
  FERRY_TRY(replace_calls(module, shuffle, 5, build_shuffle));
  return replace_calls(module, vote, 3, build_vote);
}

static ferry_status adapt(LLVMModuleRef module) {
  static const char *const matches[] = {"llvm.nvvm.match.all.sync.i32",
                                        "llvm.nvvm.match.all.sync.i64"};
  FERRY_TRY(ptx_set_target(module));
  for (size_t i = 0; i < FERRY_COUNT(matches); i++) {
    LLVMValueRef match = LLVMGetNamedFunction(module, matches[i]);
    FERRY_AUTO_FREE char *name = ferry_format("%sp", matches[i]);
    if (match)
      LLVMReplaceAllUsesWith(
          match,
          LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0));
  }
  /* To NVVM all functions and assembly may meet the other threads; to LLVM only what says so. */
  FERRY_EACH_FUNCTION (function, module) {
    if (!LLVMGetIntrinsicID(function))
      ferry_attribute_add(function, LLVMAttributeFunctionIndex, "convergent");
    FERRY_EACH_INSTRUCTION (call, function)
      if (LLVMIsACallInst(call) && ferry_value_is_assembly(call)) {
        ferry_attribute_add(call, LLVMAttributeFunctionIndex, "convergent");
        ferry_attribute_add(call, LLVMAttributeFunctionIndex, "nomerge");
      }
  }
  return replace_modes(module);
}

void ferry_nvvm_keep_linkonce(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage)
      LLVMSetLinkage(function, LLVMWeakODRLinkage);
    else if (LLVMGetLinkage(function) == LLVMLinkOnceAnyLinkage)
      LLVMSetLinkage(function, LLVMWeakAnyLinkage);
}

static void allow_fusing(LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul)
      LLVMSetFastMathFlags(instruction,
                           LLVMGetFastMathFlags(instruction) | LLVMFastMathAllowContract);
  }
}

/* The attributes are those that ferry-nvcc gives for its options of the same names. */
static void apply_options(LLVMModuleRef module, const struct ferry_strings *options) {
  FERRY_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    if (ferry_strings_has(options, "-fma=1"))
      allow_fusing(function);
    if (ferry_strings_has(options, "-ftz=1"))
      ferry_attribute_set_text(function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
    if (ferry_strings_has(options, "-prec-div=0"))
      ferry_attribute_set_text(function, "ferry-approximate-division", "");
    if (ferry_strings_has(options, "-prec-sqrt=0"))
      ferry_attribute_set_text(function, "ferry-approximate-roots", "");
  }
  /* Under -g a program has one module, so its linkonce functions are there for other PTX. */
  if (ferry_strings_has(options, "-g"))
    ferry_nvvm_keep_linkonce(module);
}

ferry_status ferry_nvvm_parse(LLVMContextRef context, struct ferry_bytes ir, const char *name,
                              const struct ferry_strings *options, LLVMModuleRef *out_module) {
  const char *start = (const char *)ir.data;
  size_t size = ferry_is_bitcode(ir) ? ir.size : strnlen(start, ir.size);
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(start, size, name);
  char *message;
  if (LLVMParseIRInContext(context, buffer, out_module, &message)) {
    ferry_status status = ferry_fail(FERRY_MALFORMED, "%s", message);
    LLVMDisposeMessage(message);
    return status;
  }
  FERRY_TRY(ferry_status_note(ferry_module_verify(*out_module), "%s", name));
  apply_options(*out_module, options);
  return ferry_status_note(adapt(*out_module), "%s", name);
}
