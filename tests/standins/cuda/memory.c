#include "standins/cuda/standin.h"

#include <stdlib.h>
#include <string.h>

enum { EVERY_DEVICE = (1 << STANDIN_MAX_DEVICES) - 1 };
enum { INLINE_UPLOAD_BYTES = 64 << 10 };

struct transfer {
  struct task task;
  char *to;
  const char *from;
  size_t size, period;             /* `from` repeats after `period` bytes */
  struct standin_block *blocks[2]; /* null for pageable memory */
  char snapshot[];
};

static bool is_on_host(const struct standin_block *block) {
  return !block || block->kind == STANDIN_PINNED_MEMORY || block->kind == STANDIN_REGISTERED_MEMORY;
}

CUresult cuMemGetInfo_v2(size_t *out_free, size_t *out_total) {
  ENTER(NEEDS_CONTEXT);
  *out_free = standin_free_bytes(current_context->device);
  *out_total = STANDIN_MEMORY_BYTES;
  return CUDA_SUCCESS;
}

static CUresult allocate(enum standin_memory kind, size_t size, void *out_address) {
  REQUIRE(size, "the size is 0");
  struct standin_block *block = standin_allocate(kind, current_context->device, size);
  if (!block)
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (kind != STANDIN_DEVICE_MEMORY)
    block->reachable_by = EVERY_DEVICE;
  memcpy(out_address, &block->range.start, sizeof block->range.start);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *out_address, size_t size) {
  ENTER(NEEDS_CONTEXT | ALLOCATES);
  return allocate(STANDIN_DEVICE_MEMORY, size, out_address);
}

CUresult cuMemAllocManaged(CUdeviceptr *out_address, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT | ALLOCATES);
  REQUIRE(flags == CU_MEM_ATTACH_GLOBAL, "not every stream could use the memory");
  return allocate(STANDIN_MANAGED_MEMORY, size, out_address);
}

CUresult cuMemHostAlloc(void **out_address, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT | ALLOCATES);
  REQUIRE(flags == (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP),
          "pinned memory must be portable, mapped and not write-combined");
  return allocate(STANDIN_PINNED_MEMORY, size, out_address);
}

/* `kinds` has a bit for each kind that the function may free. */
static void release(const char *function, const void *address, unsigned kinds) {
  standin_cuda_drain_context();
  struct standin_block *block = standin_find(function, address, 0);
  if (!block || block->range.start != (uintptr_t)address || !(kinds & 1u << block->kind))
    standin_breach(function, "%p is not the start of memory of the right kind", address);
  standin_release(block);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  ENTER_TO_RELEASE();
  release(__func__, (void *)address, 1 << STANDIN_DEVICE_MEMORY | 1 << STANDIN_MANAGED_MEMORY);
  return result;
}

CUresult cuMemFreeHost(void *address) {
  ENTER_TO_RELEASE();
  release(__func__, address, 1 << STANDIN_PINNED_MEMORY);
  return result;
}

CUresult cuMemHostRegister_v2(void *address, size_t size, unsigned flags) {
  ENTER(NEEDS_CONTEXT | ALLOCATES);
  REQUIRE(size && flags == (CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP),
          "registered memory must have a size, and be portable and mapped");
  struct standin_block *block =
      standin_adopt(STANDIN_REGISTERED_MEMORY, current_context->device, address, size);
  if (!block)
    return (CUresult)CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  block->reachable_by = EVERY_DEVICE;
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address) {
  ENTER_TO_RELEASE();
  release(__func__, address, 1 << STANDIN_REGISTERED_MEMORY);
  return result;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *out_address, void *address, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  struct standin_block *block = standin_find(__func__, address, 0);
  REQUIRE(!flags && block && is_on_host(block), "the memory is not pinned, or flags is not 0");
  *out_address = (CUdeviceptr)address;
  return CUDA_SUCCESS;
}

static void give_attribute(const struct standin_block *block, CUpointer_attribute name, void *out) {
  switch (name) {
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    *(unsigned *)out = is_on_host(block) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    return;
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    *(unsigned *)out = block->kind == STANDIN_MANAGED_MEMORY;
    return;
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    *(int *)out = (int)block->device;
    return;
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    *(CUdeviceptr *)out = block->range.start;
    return;
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    *(size_t *)out = block->range.size;
    return;
  }
  standin_breach(__func__, "attribute %d is not modelled", name);
}

/* It only reads the driver's own tables, so it needs no context and has no fault to inject. */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *names, void **out_values,
                                CUdeviceptr address) {
  LOCK_SCOPE();
  struct standin_block *block = standin_find(__func__, (void *)address, 0);
  for (unsigned i = 0; block && i < count; i++)
    give_attribute(block, names[i], out_values[i]);
  return CUDA_SUCCESS;
}

static CUresult run_transfer(struct task *task) {
  struct transfer *transfer = (struct transfer *)task;
  standin_unlock();
  memmove(transfer->to, transfer->from, transfer->period);
  for (size_t done = transfer->period; done < transfer->size; done *= 2)
    memcpy(transfer->to + done, transfer->to, FERRY_MIN(done, transfer->size - done));
  standin_lock();
  return CUDA_SUCCESS;
}

static void finish_transfer(struct task *task) {
  struct transfer *transfer = (struct transfer *)task;
  for (int i = 0; i < 2; i++)
    if (transfer->blocks[i])
      transfer->blocks[i]->users--;
}

/* A pageable source is read now, and a pageable target makes the call wait, as the driver does. */
static CUresult start_transfer(const char *function, CUstream stream, void *to, const void *from,
                               size_t size, size_t period) {
  if (!size)
    standin_breach(function, "the size is 0");
  struct standin_block *target = standin_find(function, to, size);
  struct standin_block *source = standin_find(function, from, period);
  if ((!target || (!source && period > INLINE_UPLOAD_BYTES)) && !standin_cuda_is_idle(stream))
    standin_breach(function,
                   "the driver could hold up other threads while it waits for the stream");
  struct transfer *transfer = ferry_alloc(1, sizeof *transfer + (source ? 0 : period));
  *transfer = (struct transfer){{.run = run_transfer, .finish = finish_transfer},
                                .to = to,
                                .from = source ? from : transfer->snapshot,
                                .size = size,
                                .period = period,
                                .blocks = {target, source}};
  if (!source)
    memcpy(transfer->snapshot, from, period);
  for (int i = 0; i < 2; i++) {
    if (transfer->blocks[i] && !(transfer->blocks[i]->reachable_by & 1u << current_context->device))
      standin_breach(function, "the memory belongs to another device");
    if (transfer->blocks[i])
      transfer->blocks[i]->users++;
  }
  standin_cuda_submit(function, stream, &transfer->task);
  return target ? CUDA_SUCCESS : standin_cuda_drain(stream);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  return start_transfer(__func__, stream, (void *)to, (void *)from, size, size);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  REQUIRE(standin_find(__func__, (void *)to, 0), "the target is pageable memory");
  return start_transfer(__func__, stream, (void *)to, &value, count, sizeof value);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  REQUIRE(standin_find(__func__, (void *)to, 0) && to % sizeof value == 0,
          "the target is pageable memory, or is not aligned");
  return start_transfer(__func__, stream, (void *)to, &value, count * sizeof value, sizeof value);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  REQUIRE(standin_find(__func__, (void *)to, 0) && pitch >= width,
          "the target is pageable memory, or its rows overlap");
  CUresult result = CUDA_SUCCESS;
  for (size_t row = 0; row < height && !result; row++)
    result =
        start_transfer(__func__, stream, (char *)to + row * pitch, &value, width, sizeof value);
  return result;
}

static char *side_of(CUmemorytype type, const void *host, CUdeviceptr device) {
  char *address = type == CU_MEMORYTYPE_HOST ? (char *)host : (char *)device;
  REQUIRE((type == CU_MEMORYTYPE_HOST) == is_on_host(standin_find(__func__, address, 0)),
          "%p is not of the memory type that is stated", (void *)address);
  return address;
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *box, CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  REQUIRE(box->srcPitch >= box->WidthInBytes && box->dstPitch >= box->WidthInBytes &&
              box->srcHeight >= box->Height && box->dstHeight >= box->Height,
          "the rows or the slices overlap");
  char *to = side_of(box->dstMemoryType, box->dstHost, box->dstDevice);
  const char *from = side_of(box->srcMemoryType, box->srcHost, box->srcDevice);
  bool is_pageable = !standin_find(__func__, to, 0) || !standin_find(__func__, from, 0);
  REQUIRE(!is_pageable || standin_cuda_is_idle(stream),
          "the driver could hold up other threads while it waits for the stream");
  CUresult result = CUDA_SUCCESS;
  for (size_t slice = 0; slice < box->Depth; slice++)
    for (size_t row = 0; row < box->Height && !result; row++) {
      result = start_transfer(__func__, stream, to + (slice * box->dstHeight + row) * box->dstPitch,
                              from + (slice * box->srcHeight + row) * box->srcPitch,
                              box->WidthInBytes, box->WidthInBytes);
      if (is_pageable && !result)
        result = standin_cuda_drain(stream);
    }
  return result;
}
