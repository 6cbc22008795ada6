/* A stream orders packets, which run in an AQL queue, and copies, which run on a copy engine. */
#pragma once

#include "backends/hsa/operation.h"

struct ferry_hsa_stream {
  struct ferry_hsa_queue *queue;
  struct ferry_hsa_operation *oldest, *newest; /* not yet seen to be done */
  size_t pending;
};

/* Both take over the caller's reference to `operation`, also when they fail. */
ferry_status ferry_hsa_stream_dispatch(struct ferry_hsa_device *device,
                                       struct ferry_hsa_stream *stream,
                                       struct ferry_hsa_operation *operation,
                                       hsa_kernel_dispatch_packet_t *packet);
/* The GPU can reach both addresses. */
ferry_status ferry_hsa_stream_copy(struct ferry_hsa_device *device, struct ferry_hsa_stream *stream,
                                   struct ferry_hsa_operation *operation,
                                   const struct ferry_copy *copy);
