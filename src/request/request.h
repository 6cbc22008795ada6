/* What ferry asks of ferry-compiler, and what it answers.
 *
 * A request travels as the compiler's command line, so `ferry link -v` shows one that can be run
 * again. The reply is its standard output. Standard error has only warnings and remarks, for the
 * user to read. Both sides come from one build, so all of this may change between releases. */
#pragma once

#include "support/buffer.h"
#include "support/text.h"

enum ferry_request_kind { FERRY_REQUEST_LINK, FERRY_REQUEST_OUTLINE, FERRY_REQUEST_LOWER };

/* Links one architecture's inputs into the bitcode that an image keeps, and into native code. */
struct ferry_link_request {
  const char *level; /* "0" to "3", "s" or "z" */
  uint64_t ptx_version;
  bool debug, remarks, whole_program, closed_world;
  struct ferry_strings llvm_options;
  struct ferry_strings input_names; /* one for each image in the input, for messages */
  /* Symbols that objects of machine code, which join after this link, need and define. */
  struct ferry_strings native_needs, native_definitions;
  /* Those of libNVVM's options that concern the code. With any, all bitcode is NVVM IR. */
  struct ferry_strings nvvm_options;
  const char *code; /* where to write PTX or an AMD object; null for none */
};

/* Compiles a part of an image for the CPU, into a shared object (abi/binary.h). */
struct ferry_lower_request {
  bool core, all_kernels;
  struct ferry_strings kernels;
  const char *observer; /* its name, or null */
  /* A block shape asks for the lane tier, and for one kernel. */
  uint64_t block[3];
  uint64_t lane_width; /* 0 for that of the CPU */
  bool huge_arrays;    /* an index may not fit in 32 bits */
  bool bypass_caches;  /* the launch is likely to write more than the CPU's caches hold */
  bool remarks_only;   /* tell which tier each kernel would get, and write nothing */
};

/* An outline request gives other bitcode the outline that a link adds (image/outline.h). */
struct ferry_request {
  enum ferry_request_kind kind;
  const char *arch;
  const char *input, *output; /* paths; the input of a link is a bundle */
  struct ferry_link_request link;
  struct ferry_lower_request lower;
};

enum ferry_outcome {
  FERRY_OUTCOME_FAILED,
  FERRY_OUTCOME_DONE,
  FERRY_OUTCOME_UNDEFINED, /* a link lacks symbols */
  FERRY_OUTCOME_DECLINED,  /* the kernel must stay on fibers */
};

/* One use of a symbol that nothing defines. */
struct ferry_undefined_use {
  const char *symbol, *user, *location;
};

struct ferry_reply {
  enum ferry_outcome outcome;
  enum ferry_code code;           /* of a failure */
  char *message;                  /* the error, why a kernel is declined, or how it runs on lanes */
  struct ferry_strings undefined; /* read it through the functions below */
};

/* Appends the whole command, from the compiler's path on. */
void ferry_request_write(const struct ferry_request *request, struct ferry_strings *out_command);
/* Reads the words after the compiler's path, and keeps pointers to them. */
ferry_status ferry_request_parse(int argc, char *const *argv, struct ferry_request *out_request);

void ferry_reply_write(const struct ferry_reply *reply, struct ferry_buffer *out);
/* Takes `ran`, the status of the process, which matters only if it gave no reply. A reply that says
 * FERRY_OUTCOME_FAILED becomes the status. Free the reply in any case. */
ferry_status ferry_reply_read(ferry_status ran, const struct ferry_buffer *output,
                              struct ferry_reply *out_reply);
void ferry_reply_free(struct ferry_reply *reply);

void ferry_reply_add_undefined(struct ferry_reply *reply, struct ferry_undefined_use use);
/* False past the last. The uses of one symbol follow each other. */
bool ferry_reply_undefined(const struct ferry_reply *reply, size_t index,
                           struct ferry_undefined_use *out_use);

/* Runs the compiler on `input` in a temporary folder, and appends what it writes to `out_output`.
 * The request's paths are ignored. After two seconds, a terminal shows `subject`. */
ferry_status ferry_request_run(struct ferry_request request, const char *subject,
                               struct ferry_bytes input, struct ferry_buffer *out_output,
                               struct ferry_reply *out_reply);
