/* Virtual memory management, for the virtual GPU alone.
 *
 * A reservation is address space, an allocation is a file in memory, and a mapping is a mapping of
 * it. Kernels and copies may cross from one mapping into the next, so each run of neighbours that
 * can be accessed is registered with the runtime as one piece of memory. */
#include "api/driver/mappings.h"

#include "api/driver/device.h"
#include "support/table.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GRANULE = 2 << 20 };
enum state { RESERVED, MAPPED, ACCESSIBLE };

struct allocation {
  int file;
  size_t size;
  CUmemAllocationProp properties;
};

struct reservation {
  char *start;
  size_t granules;
  unsigned char *states; /* for each granule */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FERRY_LIST(struct reservation) reservations;
static struct ferry_table allocations; /* by handle, which is the address */

/* Runs an expression while holding the lock. */
#define LOCKED(work)                                                                               \
  ({                                                                                               \
    pthread_mutex_lock(&lock);                                                                     \
    cudaError_t locked_error_ = (work);                                                            \
    pthread_mutex_unlock(&lock);                                                                   \
    locked_error_;                                                                                 \
  })

/* Whole granules of one reservation. */
struct range {
  struct reservation *reservation;
  size_t first, end;
};

static cudaError_t find_range(CUdeviceptr address, size_t size, struct range *out_range) {
  DRIVER_REQUIRE(size && address % GRANULE == 0 && size % GRANULE == 0);
  for (size_t i = 0; i < reservations.count; i++) {
    struct reservation *reservation = &reservations.items[i];
    size_t first = (address - (uintptr_t)reservation->start) / GRANULE;
    if (first < reservation->granules && size / GRANULE <= reservation->granules - first) {
      *out_range = (struct range){reservation, first, first + size / GRANULE};
      return cudaSuccess;
    }
  }
  return cudaErrorInvalidValue;
}

static size_t count_in_state(struct range range, enum state state) {
  size_t count = 0;
  for (size_t i = range.first; i < range.end; i++)
    count += range.reservation->states[i] == state;
  return count;
}

static bool is_unmapped(struct range range) {
  return count_in_state(range, RESERVED) == range.end - range.first;
}

bool driver_is_mapped(CUdeviceptr address) {
  struct range range;
  pthread_mutex_lock(&lock);
  bool is_mapped = !find_range(address / GRANULE * GRANULE, GRANULE, &range) && !is_unmapped(range);
  pthread_mutex_unlock(&lock);
  return is_mapped;
}

/* Registers or unregisters each run of accessible granules in the range. */
static cudaError_t change_registrations(struct range range, bool registers) {
  const unsigned char *states = range.reservation->states;
  for (size_t first = range.first, end; first < range.end; first = end + 1) {
    for (end = first; end < range.end && states[end] == ACCESSIBLE;)
      end++;
    char *start = range.reservation->start + first * GRANULE;
    if (end > first)
      DRIVER_TRY(registers ? cudaHostRegister(start, (end - first) * GRANULE, 0)
                           : cudaHostUnregister(start));
  }
  return cudaSuccess;
}

/* The runs that touch the range are split or joined, so no kernel may be using them. */
static cudaError_t set_state(struct range range, enum state state) {
  unsigned char *states = range.reservation->states;
  struct range touched = range;
  while (touched.first && states[touched.first - 1] == ACCESSIBLE)
    touched.first--;
  while (touched.end < range.reservation->granules && states[touched.end] == ACCESSIBLE)
    touched.end++;
  DRIVER_TRY(cudaDeviceSynchronize());
  DRIVER_TRY(change_registrations(touched, false));
  memset(states + range.first, state, range.end - range.first);
  return change_registrations(touched, true);
}

static void *map_nothing(void *address, size_t size, int flags) {
  return mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

static cudaError_t reserve(CUdeviceptr *out_address, size_t size, size_t alignment,
                           CUdeviceptr wanted) {
  DRIVER_REQUIRE(out_address && size && size % GRANULE == 0 && !(alignment & (alignment - 1)));
  alignment = FERRY_MAX(alignment, GRANULE);
  DRIVER_REQUIRE(size <= SIZE_MAX - alignment);
  char *padded = map_nothing(driver_pointer(wanted), size + alignment, 0);
  if (padded == MAP_FAILED)
    return cudaErrorMemoryAllocation;
  char *start = (char *)ferry_round_up((uintptr_t)padded, alignment);
  munmap(padded, start - padded);
  munmap(start + size, padded + alignment - start);
  FERRY_PUSH(&reservations,
             (struct reservation){start, size / GRANULE, ferry_alloc(size / GRANULE, 1)});
  *out_address = (uintptr_t)start;
  return cudaSuccess;
}

static cudaError_t free_reservation(CUdeviceptr address, size_t size) {
  struct range range;
  DRIVER_TRY(find_range(address, size, &range));
  DRIVER_REQUIRE(size / GRANULE == range.reservation->granules && is_unmapped(range));
  munmap(range.reservation->start, size);
  free(range.reservation->states);
  *range.reservation = reservations.items[--reservations.count];
  return cudaSuccess;
}

static cudaError_t check_location(CUmemLocation location) {
  DRIVER_REQUIRE(location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  DRIVER_TRY(driver_device_check(location.id));
  return driver_device_is_virtual(location.id) ? cudaSuccess : cudaErrorNotSupported;
}

static cudaError_t check_properties(const CUmemAllocationProp *properties) {
  DRIVER_REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
  return properties->requestedHandleTypes ? cudaErrorNotSupported
                                          : check_location(properties->location);
}

static cudaError_t create(CUmemGenericAllocationHandle *out_handle, size_t size,
                          const CUmemAllocationProp *properties) {
  DRIVER_REQUIRE(out_handle && size && size % GRANULE == 0);
  DRIVER_TRY(check_properties(properties));
  if (size > driver_device_info(properties->location.id)->memory_bytes)
    return cudaErrorMemoryAllocation;
  int file = memfd_create("ferry-device-memory", MFD_CLOEXEC);
  if (file < 0)
    return cudaErrorMemoryAllocation;
  if (ftruncate(file, (off_t)size)) {
    close(file);
    return cudaErrorMemoryAllocation;
  }
  struct allocation *allocation = ferry_alloc(1, sizeof *allocation);
  *allocation = (struct allocation){file, size, *properties};
  /* Compression is a wish, and the properties tell whether it was granted. */
  allocation->properties.allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_NONE;
  *out_handle = (uintptr_t)allocation;
  ferry_table_put(&allocations, out_handle, sizeof *out_handle, allocation);
  return cudaSuccess;
}

static cudaError_t properties_of(CUmemAllocationProp *out_properties,
                                 CUmemGenericAllocationHandle handle) {
  const struct allocation *allocation = ferry_table_get(&allocations, &handle, sizeof handle);
  DRIVER_REQUIRE(allocation);
  return DRIVER_GIVE(out_properties, allocation->properties);
}

/* The memory lives on until its last mapping goes. */
static cudaError_t release(CUmemGenericAllocationHandle handle) {
  struct allocation *allocation = ferry_table_get(&allocations, &handle, sizeof handle);
  DRIVER_REQUIRE(allocation);
  ferry_table_remove(&allocations, &handle, sizeof handle);
  close(allocation->file);
  free(allocation);
  return cudaSuccess;
}

static cudaError_t map(CUdeviceptr address, size_t size, CUmemGenericAllocationHandle handle) {
  struct range range;
  DRIVER_TRY(find_range(address, size, &range));
  const struct allocation *allocation = ferry_table_get(&allocations, &handle, sizeof handle);
  DRIVER_REQUIRE(allocation && size <= allocation->size && is_unmapped(range));
  if (mmap(driver_pointer(address), size, PROT_NONE, MAP_SHARED | MAP_FIXED, allocation->file, 0) ==
      MAP_FAILED)
    return cudaErrorMemoryAllocation;
  memset(range.reservation->states + range.first, MAPPED, range.end - range.first);
  return cudaSuccess;
}

static cudaError_t unmap(CUdeviceptr address, size_t size) {
  struct range range;
  DRIVER_TRY(find_range(address, size, &range));
  DRIVER_REQUIRE(!count_in_state(range, RESERVED));
  DRIVER_TRY(set_state(range, RESERVED));
  map_nothing(driver_pointer(address), size, MAP_FIXED);
  return cudaSuccess;
}

/* All devices get the most access that any of them asks for. */
static cudaError_t set_access(CUdeviceptr address, size_t size, const CUmemAccessDesc *accesses,
                              size_t count) {
  struct range range;
  DRIVER_TRY(find_range(address, size, &range));
  DRIVER_REQUIRE(accesses && count && !count_in_state(range, RESERVED));
  int protection = PROT_NONE;
  for (size_t i = 0; i < count; i++) {
    DRIVER_TRY(check_location(accesses[i].location));
    if (accesses[i].flags != CU_MEM_ACCESS_FLAGS_PROT_NONE)
      protection |= PROT_READ;
    if (accesses[i].flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
      protection |= PROT_WRITE;
  }
  DRIVER_TRY(set_state(range, protection ? ACCESSIBLE : MAPPED));
  return mprotect(driver_pointer(address), size, protection) ? cudaErrorMemoryAllocation
                                                             : cudaSuccess;
}

static cudaError_t must_be_zero(unsigned long long value) {
  return value ? cudaErrorInvalidValue : cudaSuccess;
}

DRIVER_CALL(cuMemGetAllocationGranularity, NEEDS_INIT,
            (size_t *out_granularity, const CUmemAllocationProp *properties,
             CUmemAllocationGranularity_flags which __attribute__((unused))),
            check_properties(properties) ?: DRIVER_GIVE(out_granularity, GRANULE))
DRIVER_CALL(cuMemAddressReserve, NEEDS_INIT,
            (CUdeviceptr * out_address, size_t size, size_t alignment, CUdeviceptr wanted,
             unsigned long long flags),
            must_be_zero(flags) ?: LOCKED(reserve(out_address, size, alignment, wanted)))
DRIVER_CALL(cuMemAddressFree, NEEDS_INIT, (CUdeviceptr address, size_t size),
            LOCKED(free_reservation(address, size)))
DRIVER_CALL(cuMemCreate, NEEDS_INIT,
            (CUmemGenericAllocationHandle * out_handle, size_t size,
             const CUmemAllocationProp *properties, unsigned long long flags),
            must_be_zero(flags) ?: LOCKED(create(out_handle, size, properties)))
DRIVER_CALL(cuMemGetAllocationPropertiesFromHandle, NEEDS_INIT,
            (CUmemAllocationProp * out_properties, CUmemGenericAllocationHandle handle),
            LOCKED(properties_of(out_properties, handle)))
DRIVER_CALL(cuMemRelease, NEEDS_INIT, (CUmemGenericAllocationHandle handle),
            LOCKED(release(handle)))
DRIVER_CALL(cuMemMap, NEEDS_INIT,
            (CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
             unsigned long long flags),
            must_be_zero(offset | flags) ?: LOCKED(map(address, size, handle)))
DRIVER_CALL(cuMemUnmap, NEEDS_INIT, (CUdeviceptr address, size_t size),
            LOCKED(unmap(address, size)))
DRIVER_CALL(cuMemSetAccess, NEEDS_INIT,
            (CUdeviceptr address, size_t size, const CUmemAccessDesc *accesses, size_t count),
            LOCKED(set_access(address, size, accesses, count)))
