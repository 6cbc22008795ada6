/* Signal actions, locks, paths and exit statuses, on one thread. */
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

static volatile sig_atomic_t seen;
static thread_local int calls;

static void with_details(int number, siginfo_t *details, void *context) {
  (void)context;
  seen = number + details->si_signo;
}

static void count_call(void) { calls++; }

static void signals(void) {
  struct sigaction action = {.sa_sigaction = with_details, .sa_flags = SA_SIGINFO | SA_RESETHAND};
  sigfillset(&action.sa_mask);
  sigdelset(&action.sa_mask, SIGINT);
  printf("%d %d ", sigismember(&action.sa_mask, SIGINT), sigismember(&action.sa_mask, SIGTERM));
  printf("%d %d ", sigaddset(&action.sa_mask, 0), sigaction(SIGKILL, &action, NULL));
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  printf("%d %d\n", seen, signal(SIGUSR1, SIG_IGN) == SIG_DFL);

  static char room[1 << 16];
  stack_t first, second;
  printf("%d ", sigaltstack(&(stack_t){.ss_sp = room, .ss_size = 16}, NULL));
  sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &first);
  sigaltstack(&first, &second);
  printf("%d %d %zu\n", first.ss_flags, second.ss_sp == room, second.ss_size);
}

static void locks(void) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  for (int kind = PTHREAD_MUTEX_NORMAL; kind <= PTHREAD_MUTEX_ERRORCHECK; kind++) {
    pthread_mutex_t mutex;
    pthread_mutexattr_settype(&attributes, kind);
    pthread_mutex_init(&mutex, &attributes);
    pthread_mutex_lock(&mutex);
    printf("%d ", pthread_mutex_trylock(&mutex));
    printf("%d ", pthread_mutex_timedlock(&mutex, &(struct timespec){1, 0}));
    printf("%d\n", pthread_mutex_unlock(&mutex));
  }
  mtx_t mutex;
  cnd_t condition;
  mtx_init(&mutex, mtx_plain);
  cnd_init(&condition);
  mtx_lock(&mutex);
  printf("%d ", cnd_timedwait(&condition, &mutex, &(struct timespec){1, 0}) == thrd_timedout);
  printf("%d\n", mtx_trylock(&mutex) == thrd_busy);

  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, count_call);
  call_once(&once, count_call);
  flockfile(stdout);
  printf("%d %d\n", calls, ftrylockfile(stdout));
  funlockfile(stdout);
  funlockfile(stdout);
}

static void paths(void) {
  const char *cases[] = {"", "/", "///", "a", "a/", "/a", "/usr//lib/", "a/b/c.txt", ".."};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    char folder[16], name[16];
    printf("[%s] [%s]\n", dirname(strcpy(folder, cases[i])), basename(strcpy(name, cases[i])));
  }
}

static void statuses(void) {
  const int cases[] = {0, 3 << 8, SIGKILL, SIGSEGV | 0x80, SIGSTOP << 8 | 0x7f};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    printf("%d %d %d %d %d\n", WIFEXITED(cases[i]), WEXITSTATUS(cases[i]), WIFSIGNALED(cases[i]),
           WTERMSIG(cases[i]), WIFSTOPPED(cases[i]));
}

int main(void) {
  paths();
  statuses();
  signals();
  locks();
  printf("%d %ld\n", sysconf(_SC_PAGESIZE) == getpagesize(), sysconf(-5));
}
