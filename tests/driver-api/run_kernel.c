/* run_kernel FILE KERNEL: runs it on 32 threads, with the address of 32 words. */
#include "expect.h"

int main(int argc, char **argv) {
  CUmodule module;
  CUdeviceptr words;
  EQUAL(argc, 3);
  CUcontext context = start_context();
  OK(cuModuleLoad(&module, argv[1]));
  OK(cuMemAlloc(&words, 128));
  OK(cuMemsetD8(words, 0, 128));
  OK(launch(module, argv[2], 32, NULL, (void *[]){&words}));
  OK(cuCtxSynchronize());
  OK(cuCtxDestroy(context));
  return 0;
}
