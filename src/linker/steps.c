#include "linker/steps.h"

#include "support/clock.h"
#include "support/file.h"

#include <string.h>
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
  ferry_buffer_printf(&link->trace, "%s\n{\"name\":", link->trace.size ? "," : "");
  ferry_buffer_json(&link->trace, name);
  ferry_buffer_printf(&link->trace, ",\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%llu,\"dur\":%llu}",
                      getpid(), gettid(), (unsigned long long)start_ns / 1000,
                      (unsigned long long)microseconds);
  pthread_mutex_unlock(&link->lock);
}

ferry_status ferry_step_write_trace(struct ferry_link *link) {
  if (!link->options.time_trace)
    return NULL;
  FERRY_AUTO_FREE char *text =
      ferry_format("{\"traceEvents\":[%s\n]}\n", ferry_buffer_text(&link->trace));
  return ferry_file_write(link->options.time_trace, text, strlen(text), 0666);
}
