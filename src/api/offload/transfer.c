/* Copies and fills. */
#include "api/offload/objects.h"

static ol_result_t copy(const struct ferry_origin *call, ol_queue_handle_t queue, void *to,
                        ol_device_handle_t to_device, const void *from,
                        ol_device_handle_t from_device, size_t size) {
  OL_NEED_HANDLE(FERRY_OL_DEVICE, to_device, "DstDevice");
  OL_NEED_HANDLE(FERRY_OL_DEVICE, from_device, "SrcDevice");
  OL_NEED_POINTER(to, "DstPtr");
  OL_NEED_POINTER(from, "SrcPtr");
  if (!queue)
    return size ? ferry_ol_result(call, ferry_memory_copy(to, from, size, call)) : OL_SUCCESS;
  OL_NEED_HANDLE(FERRY_OL_QUEUE, queue, "Queue");
  if (!to_device->device && !from_device->device)
    return ferry_ol_fail(call, OL_ERRC_INVALID_ARGUMENT,
                         "DstDevice and SrcDevice are both the host, so Queue must be null");
  return size ? ferry_ol_result(call, ferry_queue_copy(queue->queue, to, from, size, call))
              : OL_SUCCESS;
}
OL_ENTRY(olMemcpy, copy,
         (ol_queue_handle_t queue, void *to, ol_device_handle_t to_device, const void *from,
          ol_device_handle_t from_device, size_t size),
         (queue, to, to_device, from, from_device, size))

static ferry_status fill_and_wait(const struct ferry_fill *fill) {
  struct ferry_allocation allocation;
  if (!ferry_memory_find(fill->to, &allocation)) {
    for (size_t done = 0; done < fill->size; done += fill->pattern_size)
      memmove((char *)fill->to + done, fill->pattern, fill->pattern_size);
    return NULL;
  }
  ol_device_handle_t device = ferry_ol_device_handle(allocation.device);
  if (!device)
    return ferry_fail(FERRY_INVALID, "Ptr is on a device that olIterateDevices has not listed");
  struct ferry_queue *queue;
  FERRY_TRY(ferry_ol_synchronous_begin(device, &queue));
  return ferry_ol_synchronous_end(device, queue, ferry_queue_fill(queue, fill));
}

static ferry_status fill_in_queue(ol_queue_handle_t queue, const struct ferry_fill *fill) {
  struct ferry_allocation allocation;
  if (!ferry_memory_find(fill->to, &allocation) || allocation.device != queue->device->device)
    return ferry_fail(FERRY_INVALID, "Ptr is not memory of %s, to which Queue belongs",
                      queue->device->info->id);
  return ferry_queue_fill(queue->queue, fill);
}

static ol_result_t fill_memory(const struct ferry_origin *call, ol_queue_handle_t queue, void *to,
                               size_t pattern_size, const void *pattern, size_t size) {
  if (!pattern_size || size % pattern_size)
    return ferry_ol_fail(call, OL_ERRC_INVALID_SIZE,
                         "FillSize %zu is not a multiple of PatternSize %zu", size, pattern_size);
  OL_NEED_POINTER(to, "Ptr");
  OL_NEED_POINTER(pattern, "PatternPtr");
  if (queue)
    OL_NEED_HANDLE(FERRY_OL_QUEUE, queue, "Queue");
  if (!size)
    return OL_SUCCESS;
  struct ferry_fill fill = {
      .to = to, .size = size, .pattern = pattern, .pattern_size = pattern_size, .origin = call};
  return ferry_ol_result(call, queue ? fill_in_queue(queue, &fill) : fill_and_wait(&fill));
}
OL_ENTRY(olMemFill, fill_memory,
         (ol_queue_handle_t queue, void *to, size_t pattern_size, const void *pattern, size_t size),
         (queue, to, pattern_size, pattern, size))
