/* ferry-compiler: all the work that needs LLVM, in a process of its own. That keeps LLVM's load
 * time out of `ferry` and of users' programs, and its fatal errors too. */
#include "compiler/commands.h"
#include "support/alloc.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A small job spends a twentieth of its time on the page faults of its heap. So the heap grows at
 * once to what such a job needs, in huge pages where the system grants them. */
static void grow_heap(void) {
  enum { HEAP_BYTES = 16 << 20 };
  mallopt(M_TOP_PAD, HEAP_BYTES);
  mallopt(M_MMAP_THRESHOLD, HEAP_BYTES);
  char *start = (char *)ferry_round_up((uintptr_t)sbrk(0), (size_t)getpagesize());
  void *volatile block = malloc(HEAP_BYTES / 16);
  free(block);
  char *end = sbrk(0);
  if (end > start)
    madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}

static int run_job(int argc, char **argv) {
  static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
  } jobs[] = {{"cuda", ferry_compiler_cuda},         {"link", ferry_compiler_link},
              {"lower", ferry_compiler_lower},       {"passes", ferry_compiler_passes},
              {"run-pass", ferry_compiler_run_pass}, {"print-after", ferry_compiler_print_after}};
  for (size_t i = 0; i < FERRY_COUNT(jobs) && argc > 1; i++)
    if (strcmp(argv[1], jobs[i].name) == 0)
      return jobs[i].run(argc - 2, argv + 2);
  return ferry_status_report(
      ferry_fail(FERRY_INVALID, "ferry-compiler is run by ferry itself; see 'ferry --help'"));
}

int main(int argc, char **argv) {
  grow_heap();
  int status = run_job(argc, argv);
  if (fflush(stdout))
    status = EXIT_FAILURE;
  /* Unmapping libLLVM takes milliseconds, and a tool that is held for these outputs need not wait.
   */
  closefrom(STDERR_FILENO + 1);
  /* Skips the destructors of LLVM's thousands of options. */
  _exit(status);
}
