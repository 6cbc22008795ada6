#include "backends/virtual/host.h"

#ifdef __x86_64__

#include <cpuid.h>
#if __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#endif
#include <ucontext.h>
#include <xmmintrin.h>

enum { SAVED_REGISTERS = 6, DEFAULT_CONTROL = 0x1f80, EXCEPTION_FLAGS = 0x3f };

/* It ends in a jump, because the processor would predict a return to where the old context came
 * from. Fibers mostly resume where the one before them did, which suits the predictor of jumps. */
FERRY_UNSANITISED __attribute__((naked)) uint64_t ferry_context_switch(struct ferry_context *from,
                                                                       struct ferry_context *to,
                                                                       uint64_t result) {
  __asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
          "mov %rsp, (%rdi)\n"
          "mov (%rsi), %rsp\n"
          "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
          "mov %rdx, %rax; pop %rcx; jmp *%rcx");
}

/* `body` starts as if it had been called from address 0, where a debugger's backtrace ends. */
FERRY_UNSANITISED void ferry_context_init(struct ferry_context *context, char *stack, size_t size,
                                          void (*body)(void)) {
  void **top = (void **)(stack + size);
  top[-1] = NULL;
  top[-2] = (void *)body;
  context->stack_pointer = (void *)(top - 2 - SAVED_REGISTERS);
}

void ferry_float_mode_reset(struct ferry_float_mode *out_previous) {
  out_previous->control = _mm_getcsr();
  if ((out_previous->control & ~EXCEPTION_FLAGS) != DEFAULT_CONTROL)
    _mm_setcsr(DEFAULT_CONTROL);
}

void ferry_float_mode_restore(const struct ferry_float_mode *previous) {
  if (_mm_getcsr() != previous->control)
    _mm_setcsr(previous->control);
}

void ferry_host_pause(void) { _mm_pause(); }

/* The gain was measured on AMD's Zen, where eight cores share a cache of 32 MiB. The cpuid
 * instruction is slow in a virtual machine, so it is asked only for a long launch, and once. */
bool ferry_host_bypasses_caches(double bytes, unsigned cores) {
  enum { CACHE_BYTES = 32 << 20, CORES_PER_CACHE = 8 };
  unsigned caches = (cores + CORES_PER_CACHE - 1) / CORES_PER_CACHE;
  if (bytes <= (double)CACHE_BYTES * caches)
    return false;
  static _Atomic unsigned vendor;
  if (!vendor) {
    unsigned signature = 0;
    __get_cpuid_max(0, &signature);
    vendor = signature;
  }
  return vendor == signature_AMD_ebx;
}

FERRY_UNSANITISED void *ferry_host_fault_place(const void *signal_context) {
  return (void *)((const ucontext_t *)signal_context)->uc_mcontext.gregs[REG_RIP];
}

#if __has_include(<sys/platform/x86.h>)
/* glibc has asked already, and the cpuid instruction is slow in a virtual machine. */
void ferry_host_hash(struct ferry_hash *hash) {
  const unsigned *model = &__x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[0];
  ferry_hash_add(hash, model, sizeof *model);
  for (unsigned leaf = CPUID_INDEX_1; leaf <= CPUID_INDEX_7_ECX_1; leaf++)
    ferry_hash_add(hash, __x86_get_cpuid_feature_leaf(leaf)->active_array, 4 * sizeof(unsigned));
}
#else
/* Before glibc 2.33. The second word of leaf 1 differs from core to core. */
void ferry_host_hash(struct ferry_hash *hash) {
  unsigned words[3][4] = {0};
  __get_cpuid(1, &words[0][0], &words[0][1], &words[0][2], &words[0][3]);
  words[0][1] = 0;
  for (unsigned i = 0; i < 2; i++)
    __get_cpuid_count(7, i, &words[i + 1][0], &words[i + 1][1], &words[i + 1][2], &words[i + 1][3]);
  ferry_hash_add(hash, words, sizeof words);
}
#endif

#endif
