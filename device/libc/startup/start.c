/* The kernels of a whole program (abi/program.h). */
#include "libc/startup/handlers.h"
#include "libc/stdio/buffers.h"
#include "libc/threads/state.h"

#include <unistd.h>

int main(int argc, char **argv, char **envp);

ABI(__gpu_kernel void _begin(int argc, char **argv, char **envp)) {
  (void)argc, (void)argv;
  environ = envp;
  __ferry_start_ns = gpu_nanoseconds();
  __ferry_run_constructors();
}

ABI(__gpu_kernel void _start(int argc, char **argv, char **envp, int *status)) {
  bool alone = gpu_block_size() == 1 && gpu_block_count() == 1;
  if (alone)
    runs_alone = true;
  /* Inlined here, where there is no debug information, main would lose its own. */
  int result;
  [[clang::noinline]] result = main(argc, argv, envp);
  if (result)
    gpu_fetch(or, status, result);
  /* The first thread also runs the constructors and the destructors, so it lives on. */
  if (__ferry_has_thread_states && gpu_thread_in_grid())
    __ferry_end_thread();
}

/* The loader then exits with `status`. */
ABI(__gpu_kernel void _end(int status)) {
  (void)status;
  __ferry_finalize();
  settle(NULL);
}
