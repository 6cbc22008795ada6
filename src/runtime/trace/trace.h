/* The timeline that $FERRY_TRACE asks for. It is written, and summed up on stderr, at exit. */
#pragma once

#include "runtime/types.h"

struct ferry_span {
  const char *device; /* its id */
  const void *queue;  /* only tells one row of the timeline from another */
  uint64_t start_ns, end_ns;
};

/* Stands for the device in the spans of the program's own ranges, whose rows are its threads. */
#define FERRY_TRACE_PROGRAM "program"

bool ferry_trace_on(void);

/* Call these only if the trace is on. */
void ferry_trace_launch(const struct ferry_span *span, const char *kernel,
                        const struct ferry_launch *launch);
void ferry_trace_prepare(const struct ferry_span *span, const char *kernel);
/* The copy has finished, and its host memory is still as it left it. */
void ferry_trace_copy(const struct ferry_span *span, const struct ferry_copy *copy,
                      const struct ferry_box *box);
void ferry_trace_fill(const struct ferry_span *span, const struct ferry_fill *fill,
                      const struct ferry_box *box);
void ferry_trace_work(const struct ferry_span *span, const struct ferry_work *work);
void ferry_trace_range(const struct ferry_span *span, const char *name);
void ferry_trace_rpc(const char *call, uint64_t start_ns, uint64_t end_ns);

/* Writes the trace now, for a process that is about to end without its exit handlers. */
void ferry_trace_finish(void);
