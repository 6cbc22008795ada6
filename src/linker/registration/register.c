/* The host code that hands a bundle to the runtime, as abi/program.h describes. `ferry link` copies
 * the compiled object and fills its two sections, so a link needs no code generator for the host.
 * DOORS has the bits of `enum ferry_door` in link/link.h. */
#include "abi/program.h"

#define OPENMP (DOORS & 1)
#define CUDA (DOORS & 2)
#define LOADER (DOORS & 4)

int atexit(void (*function)(void));
void __tgt_register_lib(struct ferry_offload_descriptor *descriptor);
void __tgt_unregister_lib(struct ferry_offload_descriptor *descriptor);
void __ferry_cuda_register(struct ferry_offload_descriptor *descriptor);
void __ferry_cuda_unregister(struct ferry_offload_descriptor *descriptor);

__attribute__((section(".ferry.images"), aligned(16), used)) static const char bundle[1];
__attribute__((section(".rodata.ferry.size"))) static const volatile uint64_t bundle_size;

/* The linker defines the bounds of a section only if some input has that section. */
__asm__(".pushsection llvm_offload_entries, \"aw\", %progbits\n.balign 8\n.popsection");
__attribute__((
    visibility("hidden"))) extern struct ferry_offload_entry __start_llvm_offload_entries[],
    __stop_llvm_offload_entries[];

static struct ferry_offload_image image = {.start = bundle,
                                           .entries_begin = __start_llvm_offload_entries,
                                           .entries_end = __stop_llvm_offload_entries};
static struct ferry_offload_descriptor descriptor = {.image_count = 1,
                                                     .images = &image,
                                                     .entries_begin = __start_llvm_offload_entries,
                                                     .entries_end = __stop_llvm_offload_entries};

#if OPENMP
static void unregister_openmp(void) { __tgt_unregister_lib(&descriptor); }
#endif

#if CUDA
static void unregister_cuda(void) { __ferry_cuda_unregister(&descriptor); }
#endif

__attribute__((constructor(101))) static void register_bundle(void) {
  image.end = (const char *)((uintptr_t)bundle + bundle_size); // NOLINT: longer than declared
#if OPENMP
  __tgt_register_lib(&descriptor);
  atexit(unregister_openmp);
#endif
#if CUDA
  __ferry_cuda_register(&descriptor);
  atexit(unregister_cuda);
#endif
}

#if LOADER
int main(int argc, char **argv, char **envp);
int main(int argc, char **argv, char **envp) {
  return ferry_loader_main(argc, argv, envp, &descriptor);
}
#endif
