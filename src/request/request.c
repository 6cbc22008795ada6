/* One table of options says how each message is written, and how it is read. */
#include "request/request.h"

#include "support/alloc.h"
#include "support/layout.h"
#include "support/options.h"

#include <string.h>

enum { FIELDS_OF_A_USE = 3 };

static const char *const kind_names[] = {[FERRY_REQUEST_LINK] = "link",
                                         [FERRY_REQUEST_OUTLINE] = "outline",
                                         [FERRY_REQUEST_LOWER] = "lower"};

struct request_table {
  struct ferry_option rows[27];
};

static struct request_table request_table(struct ferry_request *request) {
  struct ferry_link_request *link = &request->link;
  struct ferry_lower_request *lower = &request->lower;
  return (struct request_table){{
      {"--arch", .value = &request->arch},
      {"--input", .value = &request->input},
      {"--output", .value = &request->output},

      {"--level", .value = &link->level},
      {"--ptx", .number = &link->ptx_version},
      {"--debug", .flag = &link->debug},
      {"--remarks", .flag = &link->remarks},
      {"--whole-program", .flag = &link->whole_program},
      {"--closed-world", .flag = &link->closed_world},
      {"--llvm", .list = &link->llvm_options},
      {"--nvvm", .list = &link->nvvm_options},
      {"--name", .list = &link->input_names},
      {"--needed", .list = &link->native_needs},
      {"--defined", .list = &link->native_definitions},
      {"--code", .value = &link->code},

      {"--core", .flag = &lower->core},
      {"--all-kernels", .flag = &lower->all_kernels},
      {"--kernel", .list = &lower->kernels},
      {"--observer", .value = &lower->observer},
      {"--block-x", .number = &lower->block[0]},
      {"--block-y", .number = &lower->block[1]},
      {"--block-z", .number = &lower->block[2]},
      {"--lane-width", .number = &lower->lane_width},
      {"--huge-arrays", .flag = &lower->huge_arrays},
      {"--bypass-caches", .flag = &lower->bypass_caches},
      {"--remarks-only", .flag = &lower->remarks_only},
      {0},
  }};
}

void ferry_request_write(const struct ferry_request *request, struct ferry_strings *out_command) {
  FERRY_AUTO_FREE char *compiler = ferry_layout_path("lib/ferry/ferry-compiler");
  FERRY_STRINGS_ADD(out_command, compiler, kind_names[request->kind]);
  struct ferry_request fields = *request;
  struct request_table table = request_table(&fields);
  ferry_options_write(table.rows, out_command);
}

ferry_status ferry_request_parse(int argc, char *const *argv, struct ferry_request *out_request) {
  size_t kind = 0;
  while (argc && kind < FERRY_COUNT(kind_names) && strcmp(argv[0], kind_names[kind]) != 0)
    kind++;
  if (!argc || kind == FERRY_COUNT(kind_names))
    return ferry_fail(FERRY_INVALID, "ferry-compiler is run by ferry itself; see 'ferry --help'");
  *out_request = (struct ferry_request){.kind = kind};
  struct request_table table = request_table(out_request);
  int end;
  FERRY_TRY(ferry_options_parse_leading(table.rows, argc - 1, argv + 1, &end));
  if (end != argc - 1)
    return ferry_fail(FERRY_INVALID, "unexpected argument '%s'", argv[1 + end]);
  if (!out_request->arch || !out_request->input || !out_request->output)
    return ferry_fail(FERRY_INVALID, "a request needs --arch, --input and --output");
  return NULL;
}

/* A reply, in the types that options have. */
struct reply_fields {
  uint64_t outcome, code;
  const char *message;
  struct ferry_strings undefined;
  bool complete;
};

struct reply_table {
  struct ferry_option rows[6];
};

static struct reply_table reply_table(struct reply_fields *fields) {
  return (struct reply_table){{
      {"--outcome", .number = &fields->outcome},
      {"--code", .number = &fields->code},
      {"--message", .value = &fields->message},
      {"--undefined", .list = &fields->undefined},
      {"--end", .flag = &fields->complete},
      {0},
  }};
}

/* Each word ends in a NUL. */
void ferry_reply_write(const struct ferry_reply *reply, struct ferry_buffer *out) {
  struct reply_fields fields = {reply->outcome, reply->code, reply->message, reply->undefined,
                                true};
  struct reply_table table = reply_table(&fields);
  struct ferry_strings words = {0};
  ferry_options_write(table.rows, &words);
  for (size_t i = 0; i < words.count; i++)
    ferry_buffer_append(out, words.items[i], strlen(words.items[i]) + 1);
  ferry_strings_free(&words);
}

static bool parse_reply(const struct ferry_buffer *output, struct ferry_reply *out_reply) {
  FERRY_LIST(char *) words = {0};
  for (size_t at = 0; at < output->size; at += strlen(output->data + at) + 1)
    FERRY_PUSH(&words, output->data + at);
  struct reply_fields fields = {0};
  struct reply_table table = reply_table(&fields);
  int end;
  ferry_status_free(ferry_options_parse_leading(table.rows, (int)words.count, words.items, &end));
  free((void *)words.items);
  *out_reply = (struct ferry_reply){.outcome = fields.outcome,
                                    .code = fields.code,
                                    .message = ferry_strdup(fields.message ?: ""),
                                    .undefined = fields.undefined};
  return fields.complete;
}

ferry_status ferry_reply_read(ferry_status ran, const struct ferry_buffer *output,
                              struct ferry_reply *out_reply) {
  if (!parse_reply(output, out_reply))
    return ran ?: ferry_fail(FERRY_SYSTEM, "ferry-compiler ended without a reply");
  ferry_status_free(ran);
  if (out_reply->outcome == FERRY_OUTCOME_FAILED)
    return ferry_fail(out_reply->code, "%s", out_reply->message);
  return NULL;
}

void ferry_reply_free(struct ferry_reply *reply) {
  free(reply->message);
  ferry_strings_free(&reply->undefined);
  *reply = (struct ferry_reply){0};
}

void ferry_reply_add_undefined(struct ferry_reply *reply, struct ferry_undefined_use use) {
  FERRY_STRINGS_ADD(&reply->undefined, use.symbol, use.user, use.location);
}

bool ferry_reply_undefined(const struct ferry_reply *reply, size_t index,
                           struct ferry_undefined_use *out_use) {
  if (index >= reply->undefined.count / FIELDS_OF_A_USE)
    return false;
  char *const *fields = reply->undefined.items + index * FIELDS_OF_A_USE;
  *out_use = (struct ferry_undefined_use){fields[0], fields[1], fields[2]};
  return true;
}
