#include "linker/steps.h"

#include "support/clock.h"
#include "support/file.h"
#include "support/json.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

char *ferry_step_path(const struct ferry_link *link, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *name = ferry_vformat(format, arguments);
  va_end(arguments);
  return link->options.save_temps ? ferry_format("%s.%s", link->options.output, name)
                                  : ferry_format("%s/%s", link->scratch, name);
}

ferry_status ferry_step_write(const struct ferry_link *link, const char *path,
                              struct ferry_bytes bytes) {
  return link->options.dry_run ? NULL : ferry_file_write(path, bytes.data, bytes.size, 0666);
}

/* With --save-temps, an earlier link's files could be taken for this one's if ferry were killed. */
void ferry_step_start_early(const struct ferry_link *link, struct ferry_step *step) {
  step->process.argv = step->command.items;
  if (!link->options.dry_run && !link->options.save_temps)
    ferry_status_free(ferry_process_hold(&step->process, &step->child)); /* it is tried again */
}

ferry_status ferry_step_finish(struct ferry_link *link, struct ferry_step *step) {
  if (link->options.verbose || link->options.dry_run) {
    pthread_mutex_lock(&link->lock);
    ferry_process_print(stderr, step->command.items);
    pthread_mutex_unlock(&link->lock);
  }
  if (link->options.dry_run)
    return NULL;

  step->process.argv = step->command.items;
  uint64_t start = ferry_clock_ns();
  ferry_status status = step->child.id ? ferry_process_release(&step->process, &step->child)
                                       : ferry_process_run_tool(&step->process);
  ferry_step_trace(link, ferry_path_name(step->command.items[0]), start);
  return status;
}

void ferry_step_free(struct ferry_step *step) {
  if (step->child.id)
    ferry_process_abandon(&step->process, &step->child);
  ferry_strings_free(&step->command);
}

ferry_status ferry_step_run(struct ferry_link *link, const struct ferry_strings *command,
                            struct ferry_buffer *output, struct ferry_buffer *errors) {
  struct ferry_step step = {.command = *command, .process = {.output = output, .errors = errors}};
  return ferry_step_finish(link, &step);
}

void ferry_step_trace(struct ferry_link *link, const char *name, uint64_t start_ns) {
  uint64_t microseconds = (ferry_clock_ns() - start_ns) / 1000;
  if (!link->options.time_trace || microseconds < link->options.trace_granularity)
    return;
  pthread_mutex_lock(&link->lock);
  FERRY_PUSH(&link->spans, (struct ferry_link_span){ferry_strdup(name), (pid_t)syscall(SYS_gettid),
                                                    start_ns / 1000, microseconds});
  pthread_mutex_unlock(&link->lock);
}

ferry_status ferry_step_write_trace(struct ferry_link *link) {
  if (!link->options.time_trace)
    return NULL;
  struct ferry_buffer text = {0};
  struct ferry_json json = {.out = &text};
  ferry_json_begin_object(&json, NULL);
  ferry_json_begin_array(&json, "traceEvents");
  for (size_t i = 0; i < link->spans.count; i++) {
    const struct ferry_link_span *span = &link->spans.items[i];
    ferry_json_begin_object(&json, NULL);
    ferry_json_text(&json, "name", span->name);
    ferry_json_text(&json, "ph", "X");
    ferry_json_integer(&json, "pid", getpid());
    ferry_json_integer(&json, "tid", span->thread);
    ferry_json_integer(&json, "ts", span->start);
    ferry_json_integer(&json, "dur", span->length);
    ferry_json_end_object(&json);
  }
  ferry_json_end_array(&json);
  ferry_json_end_object(&json);
  ferry_status status = ferry_file_write(link->options.time_trace, text.data, text.size, 0666);
  ferry_buffer_free(&text);
  return status;
}
