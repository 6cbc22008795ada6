#include "compiler/lto/link.h"

#include <inttypes.h>
#include <llvm-c/Target.h>
#include <stdlib.h>

enum { LARGE_FRAME = 32 << 10 };

static void check_thread_local(struct ferry_device_link *link, LLVMValueRef variable) {
  ferry_value_list users = {0};
  ferry_values_users(variable, &users);
  FERRY_AUTO_FREE char *name = ferry_value_source_name(variable);
  ferry_link_error(link, users.count ? users.items[users.count - 1] : variable,
                   "'%s' is thread-local, which GPUs do not support; make it a local variable, or "
                   "an array indexed by the thread's id",
                   name);
  free((void *)users.items);
}

/* NVIDIA's is from the CUDA programming guide, and AMD's is what its code generator enforces. From
 * gfx11 on that depends on the size of a wave, and the code generator reports it. */
static uint64_t frame_limit(const struct ferry_arch *arch) {
  if (arch->vendor == FERRY_NVIDIA)
    return 512 << 10;
  return ferry_arch_warp_size(arch) == 64 ? 131056 : UINT64_MAX;
}

static uint64_t frame_bytes(LLVMValueRef function) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));

  uint64_t bytes = 0;
  FERRY_EACH (at, ferry_first_instruction(function), LLVMGetNextInstruction)
    bytes += ferry_alloca_size(layout, at);
  return bytes;
}

ferry_status ferry_limits_keep_large_frames_apart(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    if (frame_bytes(function) > LARGE_FRAME &&
        !ferry_attribute_get(function, LLVMAttributeFunctionIndex, "alwaysinline"))
      ferry_attribute_add(function, LLVMAttributeFunctionIndex, "noinline");
  }
  return NULL;
}

static void check_frame(struct ferry_device_link *link, LLVMValueRef function) {
  if (frame_bytes(function) <= frame_limit(&link->arch))
    return;
  FERRY_AUTO_FREE char *name = ferry_value_source_name(function);
  ferry_link_error(link, function,
                   "the local variables of '%s' take %" PRIu64 " bytes, and a thread of %s has at "
                   "most %" PRIu64 "; make the large ones static, or use malloc",
                   name, frame_bytes(function), link->arch.processor, frame_limit(&link->arch));
}

ferry_status ferry_limits_check_variables(struct ferry_device_link *link) {
  FERRY_EACH_VARIABLE (variable, link->module) {
    if (LLVMIsThreadLocal(variable))
      check_thread_local(link, variable);
  }
  return NULL;
}

static void check_atomic(struct ferry_device_link *link, LLVMValueRef instruction) {
  if (!LLVMIsAAtomicRMWInst(instruction) && !LLVMIsAAtomicCmpXchgInst(instruction))
    return;
  LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 1));
  if (LLVMABISizeOfType(LLVMGetModuleDataLayout(link->module), type) > sizeof(uint64_t))
    ferry_link_error(
        link, instruction,
        "atomic updates of more than 8 bytes are not supported; guard the value with a lock");
}

ferry_status ferry_limits_check_functions(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    check_frame(link, function);
    FERRY_EACH_INSTRUCTION (instruction, function) {
      check_atomic(link, instruction);
    }
  }
  return NULL;
}
