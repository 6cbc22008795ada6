#include "backends/virtual/host.h"

#ifdef __aarch64__

#include <sys/auxv.h>
#include <ucontext.h>

/* What a switch keeps on the stack: x19 to x30, and d8 to d15. */
enum { SAVED_WORDS = 20, BODY_WORD = 0, FRAME_WORD = 10, RETURN_WORD = 11 };

FERRY_UNSANITISED __attribute__((naked)) uint64_t ferry_context_switch(struct ferry_context *from,
                                                                       struct ferry_context *to,
                                                                       uint64_t result) {
  __asm__("stp x19, x20, [sp, #-160]!\n"
          "stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]; stp x25, x26, [sp, #48]\n"
          "stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
          "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]\n"
          "stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
          "mov x9, sp; str x9, [x0]\n"
          "ldr x9, [x1]; mov sp, x9\n"
          "ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]; ldp x25, x26, [sp, #48]\n"
          "ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]\n"
          "ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]\n"
          "ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]\n"
          "ldp x19, x20, [sp], #160\n"
          "mov x0, x2; ret");
}

/* The body starts as if it had been called from address 0, where a debugger's backtrace ends. */
FERRY_UNSANITISED __attribute__((naked)) static void enter_body(void) {
  __asm__("mov x30, xzr; mov x16, x19; br x16");
}

FERRY_UNSANITISED void ferry_context_init(struct ferry_context *context, char *stack, size_t size,
                                          void (*body)(void)) {
  void **saved = (void **)(stack + size) - SAVED_WORDS;
  saved[BODY_WORD] = (void *)body;
  saved[FRAME_WORD] = NULL;
  saved[RETURN_WORD] = (void *)enter_body;
  context->stack_pointer = (void *)saved;
}

/* The register that controls floating-point arithmetic is 0 by default. */
void ferry_float_mode_reset(struct ferry_float_mode *out_previous) {
  out_previous->control = (uint32_t)__builtin_arm_rsr64("fpcr");
  if (out_previous->control)
    __builtin_arm_wsr64("fpcr", 0);
}

void ferry_float_mode_restore(const struct ferry_float_mode *previous) {
  if (previous->control)
    __builtin_arm_wsr64("fpcr", previous->control);
}

/* `yield` does nothing on a core that runs one thread, while this makes it wait a little. */
void ferry_host_pause(void) { __asm__ volatile("isb"); }

/* Arm's cores notice a stream of stores by themselves. */
bool ferry_host_bypasses_caches(double bytes, unsigned cores) {
  (void)bytes, (void)cores;
  return false;
}

FERRY_UNSANITISED void *ferry_host_fault_place(const void *signal_context) {
  return (void *)((const ucontext_t *)signal_context)->uc_mcontext.pc;
}

void ferry_host_hash(struct ferry_hash *hash) {
  const unsigned long features[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
  ferry_hash_add(hash, features, sizeof features);
  ferry_hash_add_text(hash, "aarch64");
}

#endif
