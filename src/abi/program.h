/* What a linked program and the runtime expect of each other. Stored executables depend on all of
 * it, so it only ever grows. Both host and device code include this file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Constructors and destructors. The device link always defines two device functions,
 * `void __ferry_run_constructors(void)` and `void __ferry_run_destructors(void)`.
 *
 * A whole program (one with `main`) has the kernels `_begin(argc, argv, envp)`, `_start(argc, argv,
 * envp, int *status)` and `_end(status)`, and its libc calls those functions. Any other image that
 * has constructors or destructors gets these kernels, which the runtime launches on one thread. */
#define FERRY_INIT_KERNEL "__ferry_init"
#define FERRY_FINI_KERNEL "__ferry_fini"

/* The device heap. A program that calls malloc keeps this global, and the runtime fills it before
 * any kernel runs. The memory is aligned to FERRY_HEAP_ALIGNMENT and is not zeroed.
 *
 * The programs on one device share a heap, so the allocator keeps its variables in `state`, which
 * has FERRY_HEAP_STATE_BYTES of zeros at first. In an image whose global ends before `state`, the
 * allocator has variables of its own, and the program gets a heap of its own. */
#define FERRY_HEAP_SYMBOL "__ferry_heap"
enum { FERRY_HEAP_ALIGNMENT = 1 << 16, FERRY_HEAP_STATE_BYTES = 4096 };
struct ferry_heap {
  void *base;
  uint64_t size;
  void *state;
};

/* A program that reads the environment keeps this global, a `char **`. The runtime points it at a
 * copy of the host's, except in a whole program. */
#define FERRY_ENVIRONMENT_SYMBOL "__ferry_environment"

/* A program that calls the host keeps this global; abi/rpc.h has its layout. */
#define FERRY_RPC_SYMBOL "__llvm_rpc_client"

/* Registration. These have the layout of LLVM 22's offload entry, device image and descriptor. The
 * link makes one descriptor per executable or shared library, with one image: its whole bundle. A
 * priority-101 constructor passes it to `__tgt_register_lib` if there is OpenMP code, and to
 * `__ferry_cuda_register` if there is CUDA or HIP code, and hands `__tgt_unregister_lib` and
 * `__ferry_cuda_unregister` to atexit. Each front door skips the other's entries by `kind`. */
struct ferry_offload_entry {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  void *address;
  const char *name;
  uint64_t size, data;
  void *aux;
};

struct ferry_offload_image {
  const void *start, *end;
  struct ferry_offload_entry *entries_begin, *entries_end;
};

struct ferry_offload_descriptor {
  int32_t image_count;
  struct ferry_offload_image *images;
  struct ferry_offload_entry *entries_begin, *entries_end;
};

/* The host `main` of a whole program passes its arguments and descriptor to this function of
 * libferry-loader, and returns the result. */
int ferry_loader_main(int argc, char **argv, char **envp,
                      const struct ferry_offload_descriptor *descriptor);
