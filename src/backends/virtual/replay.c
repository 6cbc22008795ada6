/* The block runs again in a child process, so that nothing is written twice. */
#include "backends/virtual/replay.h"

#include "backends/virtual/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SAME_FAULT_BYTES = 4096, TIME_LIMIT_S = 5 };

/* A child has its own copy of all memory but what is mapped as shared. */
static bool protect_shared_mappings(const void *except) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps)
    return false;
  bool protects_all = true;
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
    char *rest;
    uintptr_t start = strtoull(line, &rest, 16);
    uintptr_t end = strtoull(rest + 1, &rest, 16);
    if (start != (uintptr_t)except && strncmp(rest, " rw", 3) == 0 && rest[4] == 's')
      protects_all &= syscall(SYS_mprotect, start, end - start, PROT_READ) == 0;
  }
  free(line);
  fclose(maps);
  return protects_all;
}

/* The child must not print, or use the program's files. */
static bool give_up(void) {
  syscall(SYS_exit_group, 0);
  return false;
}

/* The block may wait for others, which do not run here, so its time is limited. */
static _Noreturn void run_in_child(struct ferry_job *job, const uint32_t id[3],
                                   struct ferry_fault *out_fault) {
  sigset_t alarm_signal;
  sigemptyset(&alarm_signal);
  sigaddset(&alarm_signal, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarm_signal, NULL);
  signal(SIGALRM, SIG_DFL);
  alarm(TIME_LIMIT_S);
  if (protect_shared_mappings(out_fault)) {
    const uint32_t *grid = job->shape.grid;
    job->host = &(struct ferry_backend_host){.attend = give_up};
    ferry_job_divide(job, ((uint64_t)id[2] * grid[1] + id[1]) * grid[0] + id[0], 1, 1);
    ferry_worker_run(job, 0);
    *out_fault = job->fault;
  }
  give_up();
  __builtin_unreachable();
}

/* The first run may have changed what the block does. */
static bool is_same_fault(const struct ferry_fault *a, const struct ferry_fault *b) {
  uintptr_t distance = (uintptr_t)a->address - (uintptr_t)b->address;
  bool is_near = distance + SAME_FAULT_BYTES < 2 * SAME_FAULT_BYTES;
  return a->kind == b->kind && (a->kind != FERRY_FAULT_ACCESS || is_near);
}

void ferry_replay_fault(struct ferry_job *job, struct ferry_fault *fault) {
  struct ferry_fault *found =
      mmap(NULL, sizeof *found, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (found == MAP_FAILED)
    return;
  /* Unlike fork, this runs none of the program's handlers, and sends it no signal. */
  long child = syscall(SYS_clone, 0, NULL, NULL, NULL, NULL);
  if (child == 0)
    run_in_child(job, fault->block, found);
  while (child > 0 && waitpid((pid_t)child, NULL, __WALL) < 0 && errno == EINTR) {
  }
  if (is_same_fault(found, fault))
    *fault = *found;
  munmap(found, sizeof *found);
}
