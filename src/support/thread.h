/* ferry's own threads, and sleeping on a word. */
#pragma once

#include "support/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

/* Starts a joinable thread that takes no asynchronous signal meant for the user's program.
 * `name` is a string literal. */
ferry_status ferry_thread_start(const char *name, void *(*body)(void *), void *argument,
                                pthread_t *out_thread);

/* Sleeps while `*word == expected`, at most `timeout_ns` (0: no limit). May return early. */
void ferry_word_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t timeout_ns);
void ferry_word_wake(_Atomic uint32_t *word, int threads);

/* The cores that this process may use, under its affinity mask and its cgroup's quota. */
unsigned ferry_usable_cores(void);
