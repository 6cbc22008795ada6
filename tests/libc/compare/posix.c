/* Signal actions and locks, on one thread. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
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

int main(void) {
  signals();
  locks();
  printf("%d %ld\n", sysconf(_SC_PAGESIZE) == getpagesize(), sysconf(-5));
}
