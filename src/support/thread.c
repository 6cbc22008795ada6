#include "support/thread.h"

#include "support/alloc.h"
#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct start {
  const char *name;
  void *(*body)(void *);
  void *argument;
};

/* A thread names itself with one system call. Naming it from outside goes through /proc, which
 * costs a small program a noticeable part of its start. */
static void *run_named(void *opaque) {
  struct start start = *(struct start *)opaque;
  free(opaque);
  pthread_setname_np(pthread_self(), start.name);
  return start.body(start.argument);
}

ferry_status ferry_thread_start(const char *name, void *(*body)(void *), void *argument,
                                pthread_t *out_thread) {
  static const int own[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPIPE, SIGPROF};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < FERRY_COUNT(own); i++)
    sigdelset(&blocked, own[i]);
  struct start *start = ferry_alloc(1, sizeof *start);
  *start = (struct start){name, body, argument};
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  int error = pthread_create(out_thread, NULL, run_named, start);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error) {
    free(start);
    errno = error;
    return ferry_fail_errno("cannot start the thread %s", name);
  }
  return NULL;
}

void ferry_word_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t timeout_ns) {
  struct timespec limit = {(time_t)(timeout_ns / 1000000000), (long)(timeout_ns % 1000000000)};
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, timeout_ns ? &limit : NULL);
}

void ferry_word_wake(_Atomic uint32_t *word, int threads) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads);
}

/* Reads up to two numbers from a control file. "max", -1 and a missing file all give 0. */
static void read_control(const char *folder, const char *name, long out_numbers[2]) {
  FERRY_AUTO_FREE char *path = ferry_format("%s/%s", folder, name);
  struct ferry_buffer contents = {0};
  ferry_status_free(ferry_file_read(path, &contents));
  char *rest;
  long first = strtol(ferry_buffer_text(&contents), &rest, 10);
  out_numbers[0] = FERRY_MAX(first, 0);
  out_numbers[1] = strtol(rest, NULL, 10);
  ferry_buffer_free(&contents);
}

/* Lowers `cores` to the quota of a cgroup and of those above it. */
static unsigned apply_quota(unsigned cores, const char *group, bool unified) {
  const char *mount = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
  FERRY_AUTO_FREE char *folder = ferry_format("%s%s", mount, strcmp(group, "/") == 0 ? "" : group);
  for (;;) {
    long quota[2], period[2];
    read_control(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (quota[0] && !unified) {
      read_control(folder, "cpu.cfs_period_us", period);
      quota[1] = period[0];
    }
    if (quota[0] && quota[1] > 0)
      cores = FERRY_MIN(cores, (quota[0] + quota[1] - 1) / quota[1]);
    char *slash = strrchr(folder + strlen(mount), '/');
    if (!slash)
      return cores;
    *slash = '\0';
  }
}

unsigned ferry_usable_cores(void) {
  cpu_set_t allowed;
  unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : sysconf(_SC_NPROCESSORS_ONLN);
  /* Lines are "0::GROUP" for cgroup v2, and "N:cpu,cpuacct:GROUP" for v1. */
  struct ferry_buffer membership = {0};
  struct ferry_strings lines = {0};
  ferry_status_free(ferry_file_read("/proc/self/cgroup", &membership));
  ferry_strings_split(&lines, ferry_buffer_text(&membership), "\n");
  for (size_t i = 0; i < lines.count; i++) {
    const char *line = lines.items[i], *group = strstr(line, ":/");
    bool unified = ferry_after_prefix(line, "0::");
    if (group && (unified || strstr(line, ":cpu,") || strstr(line, ":cpu:")))
      cores = apply_quota(cores, group + 1, unified);
  }
  ferry_strings_free(&lines);
  ferry_buffer_free(&membership);
  return cores;
}
