#include "observers/check/lock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

/* Tickets make the lock fair, so a kernel that spins cannot starve the host. */
static pthread_mutex_t ticket_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ticket_called = PTHREAD_COND_INITIALIZER;
static _Atomic uint64_t next_ticket, called_ticket;
static _Thread_local unsigned depth;

static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;

void ferry_checker_lock(void) {
  if (depth++)
    return;
  pthread_mutex_lock(&ticket_lock);
  for (uint64_t ticket = next_ticket++; ticket != called_ticket;)
    pthread_cond_wait(&ticket_called, &ticket_lock);
  pthread_mutex_unlock(&ticket_lock);
}

void ferry_checker_unlock(void) {
  if (--depth)
    return;
  pthread_mutex_lock(&ticket_lock);
  called_ticket++;
  pthread_cond_broadcast(&ticket_called);
  pthread_mutex_unlock(&ticket_lock);
}

bool ferry_checker_is_wanted(void) { return next_ticket - called_ticket > 1; }

bool ferry_checker_yield(void) {
  if (!ferry_checker_is_wanted())
    return false;
  ferry_checker_unlock();
  ferry_checker_lock();
  return true;
}

void ferry_records_lock(void) { pthread_mutex_lock(&records_lock); }
void ferry_records_unlock(void) { pthread_mutex_unlock(&records_lock); }
