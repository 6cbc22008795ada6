/* Advice on managed memory, and prefetches. Neither changes a result, so the pages are left to move
 * on demand, and what the program said is kept for it to read back. */
#include "api/cuda/memory.h"
#include "api/cuda/stream.h"

enum { PAGE_BYTES = 4096, MAX_ACCESSORS = 32 };
/* A place is a device's ordinal plus FIRST_DEVICE, or one of the others. */
enum { NOWHERE, HOST, FIRST_DEVICE };

struct cuda_page_advice {
  bool read_mostly;
  uint8_t preferred, prefetched; /* places */
  uint32_t accessors;            /* a bit for each place */
};

/* The advice for some pages. While `context` is set, its lock is held. */
struct pages {
  struct cuda_context *context;
  struct cuda_page_advice *first;
  size_t count;
};

static cudaError_t place_of(int device, unsigned *out_place) {
  *out_place = device + FIRST_DEVICE;
  return device == cudaCpuDeviceId ? cudaSuccess
                                   : cuda_context_at(device, &(struct cuda_context *){0});
}

static int device_of(struct cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeInvalid)
    return cudaInvalidDeviceId;
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

/* Gives no pages for memory that may have advice but is not managed. */
static cudaError_t open_pages(const void *address, size_t size, struct pages *out) {
  *out = (struct pages){0};
  struct cuda_context *context;
  struct ferry_allocation found;
  CUDA_TRY(cuda_context_current(&context));
  if (!ferry_memory_identify(address, &found)) {
    CUDA_REQUIRE(address && ferry_device_shares_host_memory(context->device));
    return cudaSuccess;
  }
  size_t offset = (const char *)address - (char *)found.base;
  CUDA_REQUIRE(found.kind != FERRY_MEMORY_DEVICE && size <= found.size - offset);
  context = cuda_context_of(found.device);
  if (!context || found.kind != FERRY_MEMORY_MANAGED || !size)
    return cudaSuccess;
  pthread_mutex_lock(&context->lock);
  out->context = context;
  struct cuda_allocation *record = cuda_allocation_find(context, &found);
  if (!record)
    return cudaSuccess;
  if (!record->pages)
    record->pages = ferry_alloc(found.size / PAGE_BYTES + 1, sizeof *record->pages);
  out->first = record->pages + offset / PAGE_BYTES;
  out->count = (offset + size - 1) / PAGE_BYTES - offset / PAGE_BYTES + 1;
  return cudaSuccess;
}

static cudaError_t close_pages(const struct pages *pages) {
  if (pages->context)
    pthread_mutex_unlock(&pages->context->lock);
  return cudaSuccess;
}

CUDA_STREAM_CALL(MemPrefetchAsync,
                 (const void *address, size_t size, int device, cudaStream_t stream),
                 (address, size, device, stream)) {
  unsigned place;
  struct pages pages;
  CUDA_TRY(place_of(device, &place));
  CUDA_TRY(cuda_stream_find(stream, &stream));
  CUDA_TRY(open_pages(address, size, &pages));
  for (size_t i = 0; i < pages.count; i++)
    pages.first[i].prefetched = place;
  return close_pages(&pages);
}

static void advise(struct cuda_page_advice *page, enum cudaMemoryAdvise advice, unsigned place) {
  uint32_t bit = place < MAX_ACCESSORS ? 1u << place : 0;
  if (advice <= cudaMemAdviseUnsetReadMostly)
    page->read_mostly = advice == cudaMemAdviseSetReadMostly;
  else if (advice <= cudaMemAdviseUnsetPreferredLocation)
    page->preferred = place;
  else if (advice == cudaMemAdviseSetAccessedBy)
    page->accessors |= bit;
  else
    page->accessors &= ~bit;
}

CUDA_CALL(MemAdvise, (const void *address, size_t size, enum cudaMemoryAdvise advice, int device),
          (address, size, advice, device)) {
  CUDA_REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
  unsigned place = NOWHERE;
  if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy)
    CUDA_TRY(place_of(device, &place));
  struct pages pages;
  CUDA_TRY(open_pages(address, size, &pages));
  for (size_t i = 0; i < pages.count; i++)
    advise(&pages.first[i], advice, place);
  return close_pages(&pages);
}

CUDA_STREAM_FORWARD(MemPrefetchAsync_v2,
                    (const void *address, size_t size, struct cudaMemLocation location,
                     unsigned flags, cudaStream_t stream),
                    flags ? cudaErrorInvalidValue
                          : do_MemPrefetchAsync(address, size, device_of(location), stream))
CUDA_FORWARD(MemAdvise_v2,
             (const void *address, size_t size, enum cudaMemoryAdvise advice,
              struct cudaMemLocation location),
             do_MemAdvise(address, size, advice, device_of(location)))

CUDA_STREAM_CALL(StreamAttachMemAsync,
                 (cudaStream_t stream, void *address, size_t size, unsigned flags),
                 (stream, address, size, flags)) {
  CUDA_REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
               flags == cudaMemAttachSingle);
  struct pages pages;
  CUDA_TRY(cuda_stream_find(stream, &stream));
  CUDA_TRY(open_pages(address, size, &pages));
  return close_pages(&pages);
}

/* What all the pages have in common. */
static cudaError_t common_advice(const void *address, size_t size, struct cuda_page_advice *out) {
  struct pages pages;
  CUDA_TRY(open_pages(address, size, &pages));
  *out = pages.count ? pages.first[0] : (struct cuda_page_advice){0};
  for (size_t i = 1; i < pages.count; i++) {
    const struct cuda_page_advice *page = &pages.first[i];
    out->read_mostly &= page->read_mostly;
    out->accessors &= page->accessors;
    if (out->preferred != page->preferred)
      out->preferred = NOWHERE;
    if (out->prefetched != page->prefetched)
      out->prefetched = NOWHERE;
  }
  return close_pages(&pages);
}

static int type_of(unsigned place) {
  if (place == NOWHERE)
    return cudaMemLocationTypeInvalid;
  return place == HOST ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

CUDA_CALL(MemRangeGetAttribute,
          (void *out_value, size_t value_size, enum cudaMemRangeAttribute attribute,
           const void *address, size_t size),
          (out_value, value_size, attribute, address, size)) {
  CUDA_REQUIRE(out_value && value_size && value_size % sizeof(int) == 0 && size);
  CUDA_REQUIRE(value_size == sizeof(int) || attribute == cudaMemRangeAttributeAccessedBy);
  struct cuda_page_advice advice;
  CUDA_TRY(common_advice(address, size, &advice));
  int *out = out_value;
  switch (attribute) {
  case cudaMemRangeAttributeReadMostly:
    *out = advice.read_mostly;
    return cudaSuccess;
  case cudaMemRangeAttributePreferredLocation:
  case cudaMemRangeAttributePreferredLocationId:
    *out = advice.preferred - FIRST_DEVICE;
    return cudaSuccess;
  case cudaMemRangeAttributeLastPrefetchLocation:
  case cudaMemRangeAttributeLastPrefetchLocationId:
    *out = advice.prefetched - FIRST_DEVICE;
    return cudaSuccess;
  case cudaMemRangeAttributePreferredLocationType:
    *out = type_of(advice.preferred);
    return cudaSuccess;
  case cudaMemRangeAttributeLastPrefetchLocationType:
    *out = type_of(advice.prefetched);
    return cudaSuccess;
  case cudaMemRangeAttributeAccessedBy:
    for (size_t i = 0; i < value_size / sizeof(int); i++) {
      out[i] =
          advice.accessors ? __builtin_ctz(advice.accessors) - FIRST_DEVICE : cudaInvalidDeviceId;
      advice.accessors &= advice.accessors - 1;
    }
    return cudaSuccess;
  }
  return cuda_fail(cudaErrorInvalidValue, "memory has no attribute %d", (int)attribute);
}

CUDA_CALL(MemRangeGetAttributes,
          (void **out_values, size_t *value_sizes, enum cudaMemRangeAttribute *attributes,
           size_t count, const void *address, size_t size),
          (out_values, value_sizes, attributes, count, address, size)) {
  CUDA_REQUIRE(out_values && value_sizes && attributes);
  for (size_t i = 0; i < count; i++)
    CUDA_TRY(do_MemRangeGetAttribute(out_values[i], value_sizes[i], attributes[i], address, size));
  return cudaSuccess;
}
