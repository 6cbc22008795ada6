/* What a thread of a whole program owns beyond its stack: its thread_local variables and its
 * exceptions. It is made on first use, so other programs pay nothing. */
#pragma once

#include "libc/internal.h"

struct thread_state {
  uint32_t uncaught_count;
  struct flight *landing; /* the exception that is on its way to a landing pad */
  struct flight *caught;  /* the innermost one that is being handled */
  void **variables;       /* by number; each is null until it is used */
  size_t variable_count;
  struct destructor *destructors;
};

/* The link sees when this stays false, and then drops the calls that it guards. */
extern bool __ferry_has_thread_states;

/* The first gives null if the thread has none yet, and the second makes it. */
struct thread_state *__ferry_existing_thread_state(void);
struct thread_state *__ferry_thread_state(void);
void __ferry_destroy_thread_locals(void);
/* Destroys the thread's variables, and frees its state. */
void __ferry_end_thread(void);
