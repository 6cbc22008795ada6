#include <errno.h>
#include <threads.h>

static int result_of(int error) {
  if (error == EBUSY)
    return thrd_busy;
  if (error == ETIMEDOUT)
    return thrd_timedout;
  return error ? thrd_error : thrd_success;
}

thrd_t thrd_current(void) { return pthread_self(); }
int thrd_equal(thrd_t a, thrd_t b) { return pthread_equal(a, b); }
void thrd_yield(void) { sched_yield(); }
void call_once(once_flag *once, void (*function)(void)) { pthread_once(once, function); }

int thrd_sleep(const struct timespec *duration, struct timespec *out_left) {
  return nanosleep(duration, out_left) ? -2 : 0;
}

int mtx_init(mtx_t *mutex, int kind) {
  pthread_mutexattr_t attributes = {kind & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE
                                                         : PTHREAD_MUTEX_NORMAL};
  return result_of(pthread_mutex_init(mutex, &attributes));
}

void mtx_destroy(mtx_t *mutex) { pthread_mutex_destroy(mutex); }
int mtx_lock(mtx_t *mutex) { return result_of(pthread_mutex_lock(mutex)); }
int mtx_trylock(mtx_t *mutex) { return result_of(pthread_mutex_trylock(mutex)); }
int mtx_unlock(mtx_t *mutex) { return result_of(pthread_mutex_unlock(mutex)); }

int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline) {
  return result_of(pthread_mutex_timedlock(mutex, deadline));
}

int cnd_init(cnd_t *condition) { return result_of(pthread_cond_init(condition, NULL)); }
void cnd_destroy(cnd_t *condition) { pthread_cond_destroy(condition); }
int cnd_signal(cnd_t *condition) { return result_of(pthread_cond_signal(condition)); }
int cnd_broadcast(cnd_t *condition) { return result_of(pthread_cond_broadcast(condition)); }

int cnd_wait(cnd_t *condition, mtx_t *mutex) {
  return result_of(pthread_cond_wait(condition, mutex));
}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
  return result_of(pthread_cond_timedwait(condition, mutex, deadline));
}
