/* A line on the terminal that says what a slow step is. It shows after two seconds, and never when
 * stderr is a file or a pipe. */
#pragma once

#include "support/thread.h"

/* Set the two texts, and leave the rest zeroed. */
struct ferry_progress {
  const char *verb, *object;
  pthread_t thread;
  _Atomic uint32_t running;
};

void ferry_progress_start(struct ferry_progress *progress);
void ferry_progress_stop(struct ferry_progress *progress);
