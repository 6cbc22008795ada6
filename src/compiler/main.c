/* ferry-compiler: all the work that needs LLVM, in a process of its own. That keeps LLVM's load
 * time out of `ferry` and of users' programs, and its fatal errors too. */
#include "compiler/commands.h"
#include "compiler/jobs/jobs.h"
#include "support/alloc.h"
#include "support/arguments.h"

#include <llvm-c/ErrorHandling.h>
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

static _Noreturn void end(int exit_status) {
  if (fflush(stdout))
    exit_status = EXIT_FAILURE;
  /* Unmapping libLLVM takes milliseconds, and a tool that is held for these outputs need not wait.
   */
#if __GLIBC_PREREQ(2, 34)
  closefrom(STDERR_FILENO + 1);
#else
  enum { OPEN_FILE_LIMIT = 64 }; /* more than this program opens */
  for (int file = STDERR_FILENO + 1; file < OPEN_FILE_LIMIT; file++)
    close(file);
#endif
  /* Skips the destructors of LLVM's thousands of options. */
  _exit(exit_status);
}

static _Noreturn void answer(ferry_status status, struct ferry_reply reply) {
  if (status)
    reply = (struct ferry_reply){.outcome = FERRY_OUTCOME_FAILED,
                                 .code = ferry_status_code(status),
                                 .message = ferry_strdup(ferry_status_message(status))};
  struct ferry_buffer text = {0};
  ferry_reply_write(&reply, &text);
  fwrite(text.data, 1, text.size, stdout);
  bool failed = reply.outcome == FERRY_OUTCOME_FAILED || reply.outcome == FERRY_OUTCOME_UNDEFINED;
  end(failed ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void on_fatal_error(const char *reason) {
  answer(ferry_fail(FERRY_COMPILE, "LLVM cannot compile this device code: %s", reason),
         (struct ferry_reply){0});
}

static _Noreturn void serve(int argc, char **argv) {
  static ferry_status (*const jobs[])(const struct ferry_request *, struct ferry_reply *) = {
      [FERRY_REQUEST_LINK] = ferry_job_link,
      [FERRY_REQUEST_OUTLINE] = ferry_job_outline,
      [FERRY_REQUEST_LOWER] = ferry_job_lower,
  };
  static struct ferry_strings words;
  static struct ferry_request request;
  ferry_status status = ferry_arguments_expand(argc, argv, &words);
  if (!status)
    status = ferry_request_parse((int)words.count, words.items, &request);
  /* Only a person gets a request wrong. */
  if (status)
    end(ferry_status_report(status));
  LLVMInstallFatalErrorHandler(on_fatal_error);
  struct ferry_reply reply = {.outcome = FERRY_OUTCOME_DONE};
  status = jobs[request.kind](&request, &reply);
  answer(status, reply);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
  } commands[] = {{"cuda", ferry_compiler_cuda},

                  {"passes", ferry_compiler_passes},
                  {"run-pass", ferry_compiler_run_pass},
                  {"print-after", ferry_compiler_print_after}};
  grow_heap();
  for (size_t i = 0; i < FERRY_COUNT(commands) && argc > 1; i++)
    if (strcmp(argv[1], commands[i].name) == 0)
      end(commands[i].run(argc - 2, argv + 2));
  serve(argc - 1, argv + 1);
}
