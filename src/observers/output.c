#include "observers/output.h"

#include "support/alloc.h"
#include "support/file.h"
#include "support/text.h"

#include <stdio.h>
#include <unistd.h>

static void exit_on_failure(ferry_status status) {
  if (!ferry_status_report(status))
    return;
  fflush(NULL);
  _exit(EXIT_FAILURE);
}

char *ferry_output_path(const char *variable) {
  const char *pattern = ferry_env(variable);
  if (!pattern)
    return NULL;
  char *path = ferry_path_expand(pattern);
  FERRY_AUTO_FREE char *folder = ferry_path_directory(path);
  if (access(ferry_file_exists(path) ? path : folder, W_OK) != 0)
    exit_on_failure(ferry_fail_errno("cannot write %s", path));
  return path;
}

void ferry_output_write(const char *path, const struct ferry_buffer *contents) {
  exit_on_failure(ferry_file_write(path, ferry_buffer_text(contents), contents->size, 0666));
}
