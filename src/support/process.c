#include "support/process.h"

#include "support/alloc.h"
#include "support/arguments.h"
#include "support/file.h"
#include "support/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_end(int *end) {
  if (*end >= 0)
    close(*end);
  *end = -1;
}

static void close_pair(int ends[2]) {
  close_end(&ends[0]);
  close_end(&ends[1]);
}

/* Neither end takes the number of a standard stream that is closed: a child's own would replace it.
 * Returns false with errno set. */
static bool open_pair(int ends[2]) {
  if (pipe2(ends, O_CLOEXEC))
    return false;
  for (int i = 0; i < 2; i++)
    if (ends[i] <= STDERR_FILENO) {
      int low = ends[i];
      ends[i] = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      close(low);
    }
  if (ends[0] < 0 || ends[1] < 0)
    close_pair(ends);
  return ends[0] >= 0;
}

/* `writers` are the child's stdout and stderr, and it inherits `kept`; each may be -1. Returns an
 * errno value. */
static int spawn(const struct ferry_process *process, char *const *argv, const int writers[2],
                 int kept, pid_t *out_id) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  /* Before glibc 2.29, a descriptor that is copied onto itself is still closed by exec. */
  int copy = kept >= 0 ? fcntl(kept, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
  if (kept >= 0)
    posix_spawn_file_actions_adddup2(&actions, copy >= 0 ? copy : kept, kept);
  if (process->no_input)
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (process->output)
    posix_spawn_file_actions_adddup2(&actions, writers[0], STDOUT_FILENO);
  if (process->errors)
    posix_spawn_file_actions_adddup2(&actions, writers[process->errors != process->output],
                                     STDERR_FILENO);
  /* ferry's threads block signals, and a child must not inherit that. */
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  int error = posix_spawnp(out_id, argv[0], &actions, &attributes, argv, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close_end(&copy);
  return error;
}

static ferry_status start(struct ferry_process *process, char *const *argv, int kept,
                          struct ferry_child *child) {
  if (ferry_interrupted())
    return ferry_fail(FERRY_SYSTEM, "interrupted");
  bool wanted[2] = {process->output, process->errors && process->errors != process->output};
  int writers[2], error = 0;
  for (int i = 0; i < 2; i++) {
    int ends[2] = {-1, -1};
    if (wanted[i] && !open_pair(ends))
      error = errno;
    child->pipes[i] = ends[0];
    writers[i] = ends[1];
  }
  if (!error)
    error = spawn(process, argv, writers, kept, &child->id);
  close_pair(writers);
  if (!error)
    return NULL;
  close_pair(child->pipes);
  child->id = 0;
  process->exit_status = 127;
  errno = error;
  return ferry_fail_errno("cannot run %s", process->argv[0]);
}

static void collect(struct ferry_process *process, struct ferry_child *child) {
  struct ferry_buffer *buffers[2] = {process->output, process->errors};
  struct pollfd open[2] = {{.fd = child->pipes[0], .events = POLLIN},
                           {.fd = child->pipes[1], .events = POLLIN}};
  while ((open[0].fd >= 0 || open[1].fd >= 0) && TEMP_FAILURE_RETRY(poll(open, 2, -1)) > 0)
    for (int i = 0; i < 2; i++) {
      if (!open[i].revents)
        continue;
      char chunk[16384];
      ssize_t size = TEMP_FAILURE_RETRY(read(open[i].fd, chunk, sizeof chunk));
      if (size > 0)
        ferry_buffer_append(buffers[i], chunk, size);
      else
        open[i].fd = -1;
    }
  close_pair(child->pipes);
}

static ferry_status finish(struct ferry_process *process, struct ferry_child *child) {
  collect(process, child);
  const char *name = ferry_path_name(process->argv[0]);
  int how = 0;
  /* A program that ignores SIGCHLD leaves no status to read; the child's results must tell. */
  if (TEMP_FAILURE_RETRY(waitpid(child->id, &how, 0)) < 0 && errno != ECHILD)
    return ferry_fail_errno("cannot wait for %s", name);
  process->exit_status = WIFSIGNALED(how) ? 128 + WTERMSIG(how) : WEXITSTATUS(how);
  if (WIFSIGNALED(how))
    return ferry_fail(FERRY_SYSTEM, "%s was ended by a signal (%s)", name,
                      strsignal(WTERMSIG(how)));
  if (process->exit_status)
    return ferry_fail(FERRY_SYSTEM, "%s failed with exit status %d", name, process->exit_status);
  return NULL;
}

ferry_status ferry_process_run(struct ferry_process *process) {
  struct ferry_child child = {0};
  FERRY_TRY(start(process, process->argv, -1, &child));
  return finish(process, &child);
}

/* Appends the command, or a short one whose response file is in a new `child->folder`. */
static ferry_status shorten(char *const *argv, struct ferry_child *child,
                            struct ferry_strings *out_command) {
  /* Well under the least that Linux allows a command and its environment. */
  enum { MAX_COMMAND_BYTES = 64 << 10 };
  size_t count = 1, bytes = 0;
  for (; argv[count]; count++)
    bytes += strlen(argv[count]) + 1 + sizeof *argv;
  if (bytes <= MAX_COMMAND_BYTES || count < 3) {
    ferry_strings_add_all(out_command, (const char *const *)argv);
    return NULL;
  }
  FERRY_TRY(ferry_directory_temporary(&child->folder));
  FERRY_AUTO_FREE char *word = ferry_format("@%s/arguments", child->folder);
  /* The first argument stays, because it can name a tool's job. */
  FERRY_STRINGS_ADD(out_command, argv[0], argv[1], word);
  return ferry_arguments_write(word + 1, argv + 2, count - 2);
}

static void forget(struct ferry_child *child) {
  if (child->folder)
    ferry_directory_remove(child->folder);
  free(child->folder);
  *child = (struct ferry_child){0};
}

/* `last` is one more argument, or null. */
static ferry_status start_tool(struct ferry_process *process, const char *last, int kept,
                               struct ferry_child *child) {
  struct ferry_strings command = {0};
  ferry_status status = shorten(process->argv, child, &command);
  if (last)
    ferry_strings_add(&command, last);
  status = status ?: start(process, command.items, kept, child);
  ferry_strings_free(&command);
  if (status)
    forget(child);
  return status;
}

ferry_status ferry_process_run_tool(struct ferry_process *process) {
  struct ferry_child child = {0};
  struct ferry_child *held = process->releases && process->releases->id ? process->releases : NULL;
  FERRY_TRY(start_tool(process, NULL, held ? held->gate : -1, &child));
  if (held)
    close_end(&held->gate);
  ferry_status status = finish(process, &child);
  forget(&child);
  return status;
}

/* Gives a child the CPUs that this thread may use, without `spared` if that is not -1. */
static void place(pid_t child, int spared) {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
    return;
  if (spared >= 0 && CPU_COUNT(&cpus) > 1)
    CPU_CLR(spared, &cpus);
  sched_setaffinity(child, sizeof cpus, &cpus);
}

/* The last argument is a response file that is a pipe. It ends, empty, when `gate` is closed. */
ferry_status ferry_process_hold(struct ferry_process *process, struct ferry_child *out_child) {
  int ends[2];
  *out_child = (struct ferry_child){0};
  if (!open_pair(ends))
    return ferry_fail_errno("cannot make a pipe");
  FERRY_AUTO_FREE char *word = ferry_format("@/proc/self/fd/%d", ends[0]);
  ferry_status status = start_tool(process, word, ends[0], out_child);
  if (!status) {
    out_child->gate = ends[1];
    ends[1] = -1;
    /* Its loading must not slow the work that it waits for. */
    place(out_child->id, sched_getcpu());
  }
  close_pair(ends);
  return status;
}

ferry_status ferry_process_release(struct ferry_process *process, struct ferry_child *child) {
  if (ferry_interrupted()) {
    ferry_process_abandon(process, child);
    return ferry_fail(FERRY_SYSTEM, "interrupted");
  }
  place(child->id, -1);
  close_end(&child->gate);
  ferry_status status = finish(process, child);
  forget(child);
  return status;
}

void ferry_process_abandon(struct ferry_process *process, struct ferry_child *child) {
  kill(child->id, SIGKILL);
  close_pair(child->pipes);
  ferry_status_free(finish(process, child));
  close_end(&child->gate);
  forget(child);
}

void ferry_process_print(FILE *stream, char *const *argv) {
  for (; *argv; argv++) {
    bool quote = !**argv || strpbrk(*argv, " \t\n\r\"'\\$`&|;<>()*?[]{}#~!");
    fputs(quote ? "'" : "", stream);
    for (const char *at = *argv; *at; at++)
      if (*at == '\'')
        fputs("'\\''", stream);
      else
        fputc(*at, stream);
    fprintf(stream, "%s%c", quote ? "'" : "", argv[1] ? ' ' : '\n');
  }
}
