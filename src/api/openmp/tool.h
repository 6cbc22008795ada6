/* Tells an OMPT tool of target constructs, data operations and launches. Without a tool, each call
 * here returns at once. */
#pragma once

#include "support/buffer.h"

#include <omp-tools.h>
#include <stdbool.h>

/* Asks libomp for the tool's callbacks, if the program can have a tool. Call it once, first. */
void ferry_omp_tool_connect(int host_number);
bool ferry_omp_tool_watches_data(void);

void ferry_omp_tool_device_found(int device, const char *type);
void ferry_omp_tool_image_loaded(int device, const char *file, struct ferry_bytes image);
void ferry_omp_tool_image_unloaded(int device, struct ferry_bytes image);

/* Each of the rest is called twice on one thread, with ompt_scope_begin and ompt_scope_end. */
void ferry_omp_tool_construct(ompt_scope_endpoint_t endpoint, ompt_target_t kind, int device,
                              const void *caller);
void ferry_omp_tool_launch(ompt_scope_endpoint_t endpoint, unsigned teams);

struct ferry_omp_data_event {
  ompt_target_data_op_t kind;
  const void *host, *on_device;
  int device;
  size_t size;
};
void ferry_omp_tool_data(ompt_scope_endpoint_t endpoint, struct ferry_omp_data_event event);
