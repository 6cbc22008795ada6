#include "compiler/ptx/builtins.h"

#include "compiler/ir/edit.h"
#include "support/buffer.h"
#include "support/text.h"

#include <llvm-c/Target.h>
#include <string.h>

/* What follows `name` in the intrinsic's name is modifiers, and goes between `opcode` and `rest`.
 */
struct builtin {
  const char *name, *opcode, *rest;
};

#define COPY(cache, size)                                                                          \
  {"cp.async." cache ".shared.global." size ".s", "cp.async." cache,                               \
   ".shared.global [$0], [$1], " size ", $2"},                                                     \
  {                                                                                                \
    "cp.async." cache ".shared.global." size, "cp.async." cache,                                   \
        ".shared.global [$0], [$1], " size                                                         \
  }

/* The first row that fits counts. */
static const struct builtin builtins[] = {
    {"bmsk", "bmsk", ".b32 $0, $1, $2"},
    {"sext", "szext", ".s32 $0, $1, $2"},
    {"zext", "szext", ".u32 $0, $1, $2"},
    {"fns", "fns", ".b32 $0, $1, $2, $3"},
    {"f2f16", "cvt", ".f16.f32 $0, $1"},
    {"f2bf16", "cvt", ".bf16.f32 $0, $1"},
    {"f2tf32", "cvt", ".tf32.f32 $0, $1"},
    {"ff2f16x2", "cvt", ".f16x2.f32 $0, $1, $2"},
    {"ff2bf16x2", "cvt", ".bf16x2.f32 $0, $1, $2"},
    {"ff.to.e4m3x2", "cvt", ".satfinite.e4m3x2.f32 $0, $1, $2"},
    {"ff.to.e5m2x2", "cvt", ".satfinite.e5m2x2.f32 $0, $1, $2"},
    {"f16x2.to.e4m3x2", "cvt", ".satfinite.e4m3x2.f16x2 $0, $1"},
    {"f16x2.to.e5m2x2", "cvt", ".satfinite.e5m2x2.f16x2 $0, $1"},
    {"e4m3x2.to.f16x2", "cvt", ".f16x2.e4m3x2 $0, $1"},
    {"e5m2x2.to.f16x2", "cvt", ".f16x2.e5m2x2 $0, $1"},
    COPY("ca", "4"),
    COPY("ca", "8"),
    COPY("ca", "16"),
    COPY("cg", "16"),
    {"cp.async.mbarrier.arrive", "cp.async.mbarrier.arrive", ".b64 [$0]"},
    {"mbarrier.init", "mbarrier.init", ".b64 [$0], $1"},
    {"mbarrier.inval", "mbarrier.inval", ".b64 [$0]"},
    {"mbarrier.arrive.drop.noComplete", "mbarrier.arrive_drop.noComplete", ".b64 $0, [$1], $2"},
    {"mbarrier.arrive.drop", "mbarrier.arrive_drop", ".b64 $0, [$1]"},
    {"mbarrier.arrive.noComplete", "mbarrier.arrive.noComplete", ".b64 $0, [$1], $2"},
    {"mbarrier.arrive", "mbarrier.arrive", ".b64 $0, [$1]"},
    {"mbarrier.test.wait", "mbarrier.test_wait", ".b64 $0, [$1], $2"},
    {"mbarrier.pending.count", "mbarrier.pending_count", ".b64 $0, $1"},
};

/* The instruction for an intrinsic, to free, or null. */
static char *text_for(LLVMValueRef function) {
  const char *name = ferry_after_prefix(ferry_name_of(function), "llvm.nvvm.");
  for (size_t i = 0; name && i < FERRY_COUNT(builtins); i++) {
    const char *modifiers = ferry_after_prefix(name, builtins[i].name);
    if (modifiers && (!*modifiers || *modifiers == '.'))
      return ferry_format("%s%s%s;", builtins[i].opcode, modifiers, builtins[i].rest);
  }
  return NULL;
}

static char constraint_for(LLVMTargetDataRef layout, LLVMTypeRef type) {
  switch (LLVMSizeOfTypeInBits(layout, type)) {
  case 1:
    return 'b';
  case 16:
    return 'h';
  case 64:
    return 'l';
  default:
    return 'r';
  }
}

static LLVMValueRef assembly_for(LLVMValueRef function, const char *text) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  LLVMTypeRef type = LLVMGlobalGetValueType(function), result = LLVMGetReturnType(type);
  struct ferry_buffer constraints = {0};
  if (LLVMGetTypeKind(result) != LLVMVoidTypeKind)
    ferry_buffer_printf(&constraints, "=%c,", constraint_for(layout, result));
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    ferry_buffer_printf(&constraints, "%c,",
                        constraint_for(layout, LLVMTypeOf(LLVMGetParam(function, i))));
  ferry_buffer_printf(&constraints, "~{memory}");
  LLVMValueRef assembly =
      LLVMGetInlineAsm(type, text, strlen(text), constraints.data, constraints.size, true, false,
                       LLVMInlineAsmDialectATT, false);
  ferry_buffer_free(&constraints);
  return assembly;
}

void ptx_spell_out_builtins(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module) {
    FERRY_AUTO_FREE char *text = text_for(function);
    if (text)
      LLVMReplaceAllUsesWith(function, assembly_for(function, text));
  }
}
