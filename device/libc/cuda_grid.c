/* The two calls of CUDA's device runtime with which Numba makes all blocks of a cooperative launch
 * meet. A handle is the address of the launch's barrier, as cooperative_groups.h finds it too. */
#ifdef __NVPTX__
#include <gpuintrin.h>
#include <stdbool.h>

enum { GRID_SCOPE = 1 };

unsigned environment_high(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg1");
unsigned environment_low(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg2");
unsigned long long cudaCGGetIntrinsicHandle(int scope);
int cudaCGSynchronize(unsigned long long handle, unsigned flags);

unsigned long long cudaCGGetIntrinsicHandle(int scope) {
  return scope == GRID_SCOPE ? (unsigned long long)environment_high() << 32 | environment_low() : 0;
}

/* The blocks' additions sum to 2^31, so the last to arrive flips the word's top bit. */
static void meet_other_blocks(unsigned *arrivals) {
  const unsigned top_bit = 1u << 31;
  unsigned blocks = __gpu_num_blocks_x() * __gpu_num_blocks_y() * __gpu_num_blocks_z();
  bool is_first = !(__gpu_block_id_x() | __gpu_block_id_y() | __gpu_block_id_z());
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  unsigned before =
      __atomic_fetch_add(arrivals, is_first ? top_bit - (blocks - 1) : 1, __ATOMIC_ACQ_REL);
  while (!((__atomic_load_n(arrivals, __ATOMIC_ACQUIRE) ^ before) & top_bit))
    continue;
}

int cudaCGSynchronize(unsigned long long handle, unsigned flags) {
  (void)flags;
  /* Numba ignores the result, and would go on as if the blocks had met. */
  if (!handle)
    __builtin_trap();
  __gpu_sync_threads();
  if (!(__gpu_thread_id_x() | __gpu_thread_id_y() | __gpu_thread_id_z()))
    meet_other_blocks((unsigned *)handle + 1);
  __gpu_sync_threads();
  return 0;
}
#endif
