/* Locks for the threads of a kernel. A program cannot start more threads, so the functions for that
 * are only declared, and a call of one is an error of the link. */
#pragma once

#include <sched.h>
#include <time.h>

/* The sizes, and the place of a mutex's kind, are those of x86-64 glibc. */
typedef unsigned long pthread_t;
typedef unsigned pthread_key_t, pthread_once_t;
typedef struct {
  long __reserved[7];
} pthread_attr_t;
typedef struct {
  int __kind;
} pthread_mutexattr_t;
typedef struct {
  int __reserved;
} pthread_condattr_t;
typedef struct {
  pthread_t __owner;
  unsigned long __depth;
  int __kind;
  long __reserved[2];
} pthread_mutex_t;
typedef struct {
  unsigned __signals;
  long __reserved[5];
} pthread_cond_t;

#define PTHREAD_MUTEX_NORMAL 0
#define PTHREAD_MUTEX_RECURSIVE 1
#define PTHREAD_MUTEX_ERRORCHECK 2
#define PTHREAD_MUTEX_DEFAULT PTHREAD_MUTEX_NORMAL
#define PTHREAD_MUTEX_INITIALIZER {0, 0, PTHREAD_MUTEX_NORMAL, {0}}
#define PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP {0, 0, PTHREAD_MUTEX_RECURSIVE, {0}}
#define PTHREAD_COND_INITIALIZER {0, {0}}
#define PTHREAD_ONCE_INIT 0

__BEGIN_DECLS

pthread_t pthread_self(void);
int pthread_equal(pthread_t, pthread_t);
int pthread_once(pthread_once_t *, void (*)(void));

int pthread_mutexattr_init(pthread_mutexattr_t *);
int pthread_mutexattr_settype(pthread_mutexattr_t *, int);
int pthread_mutexattr_destroy(pthread_mutexattr_t *);
int pthread_mutex_init(pthread_mutex_t *, const pthread_mutexattr_t *);
int pthread_mutex_destroy(pthread_mutex_t *);
int pthread_mutex_lock(pthread_mutex_t *);
int pthread_mutex_trylock(pthread_mutex_t *);
int pthread_mutex_timedlock(pthread_mutex_t *, const struct timespec *);
int pthread_mutex_unlock(pthread_mutex_t *);

int pthread_cond_init(pthread_cond_t *, const pthread_condattr_t *);
int pthread_cond_destroy(pthread_cond_t *);
int pthread_cond_signal(pthread_cond_t *);
int pthread_cond_broadcast(pthread_cond_t *);
int pthread_cond_wait(pthread_cond_t *, pthread_mutex_t *);
int pthread_cond_timedwait(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);

/* Only declared. */
int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int pthread_join(pthread_t, void **);
int pthread_detach(pthread_t);
int pthread_cancel(pthread_t);
int pthread_key_create(pthread_key_t *, void (*)(void *));
int pthread_key_delete(pthread_key_t);
void *pthread_getspecific(pthread_key_t);
int pthread_setspecific(pthread_key_t, const void *);

__END_DECLS
