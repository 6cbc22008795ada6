/* The steps of a request for a binary (abi/binary.h) that are not passes of some tier. */
#pragma once

#include "compiler/simt/lowering.h"
#include "request/request.h"
#include "support/process.h"

/* lower.c: opens the slice that a request asks for. `outline` must outlive the lowering. */
ferry_status ferry_lower_open_slice(struct ferry_lowering *lowering,
                                    const struct ferry_request *request, struct ferry_bytes bitcode,
                                    const struct ferry_outline *outline);

/* describe.c: adds the struct ferry_binary, and hides all else. */
ferry_status ferry_binary_describe(struct ferry_lowering *lowering);

/* shared_object.c */
struct ferry_shared_object {
  struct ferry_strings objects, command;
  struct ferry_process process;
  struct ferry_child linker;
  struct ferry_buffer messages;
};
/* Lets the linker load while the passes run. Call one of the other two after it. */
void ferry_shared_object_begin(struct ferry_shared_object *object,
                               const struct ferry_lowering *lowering, const char *path);
ferry_status ferry_shared_object_finish(struct ferry_shared_object *object,
                                        struct ferry_lowering *lowering);
void ferry_shared_object_abandon(struct ferry_shared_object *object);
