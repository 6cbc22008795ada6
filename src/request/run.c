/* Runs a request for a library in a user's process. The linker runs its own, as steps of a link. */
#include "request/request.h"

#include "support/alloc.h"
#include "support/file.h"
#include "support/process.h"
#include "support/progress.h"

static ferry_status exchange(const struct ferry_request *request, struct ferry_reply *out_reply) {
  struct ferry_strings command = {0};
  struct ferry_buffer output = {0}, errors = {0};
  ferry_request_write(request, &command);
  struct ferry_process process = {
      .argv = command.items, .output = &output, .errors = &errors, .no_input = true};
  ferry_status ran = ferry_process_run_tool(&process);
  if (ran && !ferry_file_exists(command.items[0]))
    ran =
        ferry_status_note(ran, "this needs an installed ferry, which compiles device code for the "
                               "virtual GPU; use a real GPU, or name ferry's lib folder in "
                               "LD_LIBRARY_PATH");
  /* After a crash, these lines are all that there is to go by. */
  if (errors.size && ran)
    ran = ferry_status_note(ran, "%.*s", (int)errors.size - 1, errors.data);
  else if (ferry_env_flag("FERRY_TIME_PASSES"))
    fputs(ferry_buffer_text(&errors), stderr);
  ferry_status status = ferry_reply_read(ran, &output, out_reply);
  ferry_buffer_free(&output);
  ferry_buffer_free(&errors);
  ferry_strings_free(&command);
  return status;
}

static ferry_status run_in(const char *folder, struct ferry_request request,
                           struct ferry_bytes input, struct ferry_buffer *out_output,
                           struct ferry_reply *out_reply) {
  FERRY_AUTO_FREE char *input_path = ferry_format("%s/input", folder);
  FERRY_AUTO_FREE char *output_path = ferry_format("%s/output", folder);
  request.input = input_path;
  request.output = output_path;
  FERRY_TRY(ferry_file_write(input_path, input.data, input.size, 0600));
  FERRY_TRY(exchange(&request, out_reply));
  if (out_reply->outcome != FERRY_OUTCOME_DONE)
    return NULL;
  return ferry_file_read(output_path, out_output);
}

ferry_status ferry_request_run(struct ferry_request request, const char *subject,
                               struct ferry_bytes input, struct ferry_buffer *out_output,
                               struct ferry_reply *out_reply) {
  *out_reply = (struct ferry_reply){0};
  FERRY_AUTO_FREE char *folder = NULL;
  FERRY_TRY(ferry_directory_temporary(&folder));
  struct ferry_progress progress = {.verb = "compiling", .object = subject};
  ferry_progress_start(&progress);
  ferry_status status = run_in(folder, request, input, out_output, out_reply);
  ferry_progress_stop(&progress);
  ferry_directory_remove(folder);
  return status;
}
