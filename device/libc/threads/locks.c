/* POSIX's locks, for the threads of a kernel. They spin, since a GPU's thread cannot sleep. */
#include "libc/internal.h"

#include <pthread.h>
#include <stdio.h>

extern GPU_EXPORT uint32_t __ferry_lock_step;

pthread_t pthread_self(void) { return gpu_thread_in_grid() + 1; }
int pthread_equal(pthread_t a, pthread_t b) { return a == b; }

int sched_yield(void) {
  gpu_pause();
  return 0;
}

/* On AMD's GPUs a lane that waits stops its whole wave, and so also an owner in that wave. */
static void check_owner_can_go_on(pthread_t owner) {
  if (owner == pthread_self())
    __ferry_panic("a thread waits for a lock that it holds itself\n");
  if (GPU_IS_NVIDIA || !__ferry_lock_step || !owner)
    return;
  uint64_t wave_start = gpu_thread_in_grid() - __gpu_lane_id();
  uint64_t wave_end =
      MIN(wave_start + __gpu_num_lanes(), (gpu_block_in_grid() + 1) * gpu_block_size());
  if (owner > wave_start && owner <= wave_end)
    __ferry_panic("two lanes of one wave want the same lock, which an AMD GPU cannot grant; let "
                  "one lane of each wave take it\n");
}

/* A null `deadline` never passes. */
static bool has_passed(const struct timespec *deadline) {
  struct timespec now;
  if (!deadline || clock_gettime(CLOCK_REALTIME, &now))
    return false;
  return now.tv_sec > deadline->tv_sec ||
         (now.tv_sec == deadline->tv_sec && now.tv_nsec >= deadline->tv_nsec);
}

/* --- Mutexes. */

int pthread_mutexattr_init(pthread_mutexattr_t *attributes) {
  return pthread_mutexattr_settype(attributes, PTHREAD_MUTEX_NORMAL);
}

int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int kind) {
  if (kind < PTHREAD_MUTEX_NORMAL || kind > PTHREAD_MUTEX_ERRORCHECK)
    return EINVAL;
  attributes->__kind = kind;
  return 0;
}

int pthread_mutexattr_destroy(pthread_mutexattr_t *attributes) {
  (void)attributes;
  return 0;
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
  *mutex = (pthread_mutex_t){.__kind = attributes ? attributes->__kind : PTHREAD_MUTEX_NORMAL};
  return 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) { return gpu_load(&mutex->__owner) ? EBUSY : 0; }

static int try_mutex(pthread_mutex_t *mutex) {
  pthread_t owner = 0;
  if (gpu_compare_exchange(&mutex->__owner, &owner, pthread_self()))
    gpu_fence_device(__ATOMIC_ACQUIRE);
  else if (owner != pthread_self() || mutex->__kind != PTHREAD_MUTEX_RECURSIVE)
    return EBUSY;
  mutex->__depth++;
  return 0;
}

static int lock_until(pthread_mutex_t *mutex, const struct timespec *deadline) {
  while (try_mutex(mutex)) {
    pthread_t owner = gpu_load(&mutex->__owner);
    if (owner == pthread_self() && mutex->__kind == PTHREAD_MUTEX_ERRORCHECK)
      return EDEADLK;
    if (has_passed(deadline))
      return ETIMEDOUT;
    if (!deadline)
      check_owner_can_go_on(owner);
    gpu_pause();
  }
  return 0;
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) { return try_mutex(mutex); }
int pthread_mutex_lock(pthread_mutex_t *mutex) { return lock_until(mutex, NULL); }

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
  return lock_until(mutex, deadline);
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
  if (gpu_load(&mutex->__owner) != pthread_self())
    return EPERM;
  if (--mutex->__depth)
    return 0;
  gpu_fence_device(__ATOMIC_RELEASE);
  gpu_store(&mutex->__owner, 0);
  return 0;
}

/* One lock stands for all streams. Each call of stdio is whole without it. */
static pthread_mutex_t streams_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

#pragma clang diagnostic ignored "-Wunused-parameter"

void flockfile(FILE *stream) { lock_until(&streams_lock, NULL); }
int ftrylockfile(FILE *stream) { return try_mutex(&streams_lock); }
void funlockfile(FILE *stream) { pthread_mutex_unlock(&streams_lock); }

/* --- Condition variables. A signal wakes every waiter, which POSIX allows. */

int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) {
  *condition = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  return 0;
}

int pthread_cond_destroy(pthread_cond_t *condition) { return 0; }

int pthread_cond_broadcast(pthread_cond_t *condition) {
  gpu_fetch(add, &condition->__signals, 1);
  return 0;
}

int pthread_cond_signal(pthread_cond_t *condition) { return pthread_cond_broadcast(condition); }

static int wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex,
                      const struct timespec *deadline) {
  uint32_t seen = gpu_load(&condition->__signals);
  int error = pthread_mutex_unlock(mutex);
  if (error)
    return error;
  while (!error && gpu_load(&condition->__signals) == seen) {
    error = has_passed(deadline) ? ETIMEDOUT : 0;
    gpu_pause();
  }
  lock_until(mutex, NULL);
  return error;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
  /* The lane that would signal could be in this wave, and stopped by the wait. */
  if (!GPU_IS_NVIDIA && __ferry_lock_step && gpu_block_size() > 1)
    __ferry_panic("on an AMD GPU, only a block of one thread can wait on a condition variable\n");
  return wait_until(condition, mutex, NULL);
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *deadline) {
  return wait_until(condition, mutex, deadline);
}

/* --- Once. It is the guard of a static object by another name. */

int __cxa_guard_acquire(uint32_t *guard);
void __cxa_guard_release(uint32_t *guard);

int pthread_once(pthread_once_t *once, void (*function)(void)) {
  if (__cxa_guard_acquire(once)) {
    function();
    __cxa_guard_release(once);
  }
  return 0;
}
