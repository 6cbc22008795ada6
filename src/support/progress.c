#include "support/progress.h"

#include "support/clock.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { QUIET_SECONDS = 2, SECOND_NS = 1000000000 };

/* The cursor goes back to the line's start, so a tool's message replaces the line. */
static void *show(void *argument) {
  struct ferry_progress *progress = argument;
  uint64_t start = ferry_clock_ns();
  bool shown = false;
  while (progress->running) {
    unsigned seconds = (ferry_clock_ns() - start) / SECOND_NS;
    if (seconds >= QUIET_SECONDS) {
      fprintf(stderr, "ferry: %s %.40s (%u s)\033[K\r", progress->verb, progress->object, seconds);
      shown = true;
    }
    ferry_word_wait(&progress->running, true, SECOND_NS);
  }
  if (shown)
    fputs("\033[K", stderr);
  return NULL;
}

void ferry_progress_start(struct ferry_progress *progress) {
  if (!isatty(STDERR_FILENO) || strcmp(ferry_env("TERM") ?: "dumb", "dumb") == 0)
    return;
  progress->running = true;
  ferry_status status = ferry_thread_start("ferry-progress", show, progress, &progress->thread);
  progress->running = !status;
  ferry_status_free(status);
}

void ferry_progress_stop(struct ferry_progress *progress) {
  if (!atomic_exchange(&progress->running, false))
    return;
  ferry_word_wake(&progress->running, 1);
  pthread_join(progress->thread, NULL);
}
