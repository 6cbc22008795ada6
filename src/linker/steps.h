/* What every step of a link shares: temporary files, running tools, and the time trace. */
#pragma once

#include "linker/link.h"
#include "support/process.h"

/* A path for an intermediate file, beside the output with --save-temps. Free it. */
char *ferry_step_path(const struct ferry_link *link, const char *format, ...) FERRY_PRINTF(2, 3);
/* Does nothing with --dry-run. */
ferry_status ferry_step_write(const struct ferry_link *link, const char *path,
                              struct ferry_bytes bytes);

/* Runs a tool, through a response file if the command is long, or with --dry-run only prints it. A
 * null `output` or `errors` is inherited. */
ferry_status ferry_step_run(struct ferry_link *link, const struct ferry_strings *command,
                            struct ferry_buffer *output, struct ferry_buffer *errors);

/* A run of a tool whose command is known before its inputs exist. */
struct ferry_step {
  struct ferry_strings command;
  struct ferry_process process; /* says where its output goes */
  struct ferry_child child;
};

/* Optional, and only for lld: lets it load while the inputs are made. */
void ferry_step_start_early(const struct ferry_link *link, struct ferry_step *step);
/* As ferry_step_run. */
ferry_status ferry_step_finish(struct ferry_link *link, struct ferry_step *step);
/* Ends a tool that was started and never finished. */
void ferry_step_free(struct ferry_step *step);

/* Adds to the time trace a span from `start_ns` until now. */
void ferry_step_trace(struct ferry_link *link, const char *name, uint64_t start_ns);
ferry_status ferry_step_write_trace(struct ferry_link *link);
