/* The omp_ routines for devices, their memory and their mappings. A routine that can return a
 * failure does so for a bad argument, with a warning that says why. */
#include "api/openmp/routines.h"

#include "api/openmp/library.h"
#include "api/openmp/tool.h"
#include "support/alloc.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* omp.h declares these. */
#pragma clang diagnostic ignored "-Wmissing-prototypes"

enum { INVALID_DEVICE = -2 };

int ferry_omp_routine_result(const char *routine, ferry_status status) {
  if (!status)
    return 0;
  if (ferry_status_code(status) >= FERRY_BAD_ACCESS)
    ferry_omp_require(status, NULL);
  ferry_warn("%s: %s", routine, ferry_status_message(status));
  ferry_status_free(status);
  return -1;
}

#define FAILS(call) ferry_omp_routine_result(__func__, call)

int omp_get_num_devices(void) { return ferry_omp_device_count(); }
int omp_get_initial_device(void) { return ferry_omp_device_count(); }
int omp_get_device_num(void) { return ferry_omp_device_count(); }
/* libomp looks for this name. */
int __tgt_get_num_devices(void) { return ferry_omp_device_count(); }

static const char host_uid[] = "HOST";

const char *omp_get_uid_from_device(int number) {
  struct ferry_omp_device *device;
  if (FAILS(ferry_omp_routine_device(number, &device)))
    return NULL;
  return device ? device->info->id : host_uid;
}

int omp_get_device_from_uid(const char *uid) {
  for (int i = 0; uid && i <= ferry_omp_device_count(); i++)
    if (!strcmp(uid, omp_get_uid_from_device(i)))
      return i;
  return INVALID_DEVICE;
}

static bool has_trait(const struct ferry_omp_device *device, const char *trait) {
  if (!strcmp(trait, "kind:any"))
    return true;
  if (!device)
    return !strcmp(trait, "kind:host") || !strcmp(trait, "kind:cpu");
  const struct ferry_arch *arch = &device->info->arch;
  const char *value;
  if ((value = ferry_after_prefix(trait, "isa:")))
    return !strcmp(value, arch->processor);
  if ((value = ferry_after_prefix(trait, "arch:")))
    return !strcmp(value, ferry_vendor_target(arch->vendor)) ||
           (arch->vendor == FERRY_NVIDIA && !strcmp(value, "nvptx"));
  if ((value = ferry_after_prefix(trait, "vendor:")))
    return !strcmp(value, arch->vendor == FERRY_NVIDIA ? "nvidia" : "amd");
  return !strcmp(trait, "kind:gpu") || !strcmp(trait, "kind:nohost");
}

/* For a metadirective's target_device selectors, such as "kind:gpu". A device that does not exist
 * matches none. */
int __tgt_ferry_device_has(int64_t number, const char *trait) {
  struct ferry_omp_device *device;
  ferry_status missing = ferry_omp_directive_device(number, &device);
  bool matches = !missing && has_trait(device, trait);
  ferry_status_free(missing);
  return matches;
}

/* --- Memory. */

static void *allocate(const struct ferry_origin *origin, enum ferry_memory_kind kind, size_t size,
                      int number) {
  struct ferry_omp_device *device;
  if (ferry_omp_routine_result(origin->action, ferry_omp_routine_device(number, &device)) || !size)
    return NULL;
  if (!device)
    return malloc(size);
  /* With shared memory, the host may use any device pointer. */
  if (kind == FERRY_MEMORY_DEVICE && ferry_omp_shares_memory())
    kind = device->info->caps & FERRY_CAP_MANAGED ? FERRY_MEMORY_MANAGED : FERRY_MEMORY_PINNED;
  void *address = NULL;
  struct ferry_omp_data_event event = {ompt_target_data_alloc, NULL, NULL, device->number, size};
  ferry_omp_tool_data(ompt_scope_begin, event);
  ferry_status status = ferry_memory_allocate(device->device, kind, size, origin, &address);
  event.on_device = address;
  ferry_omp_tool_data(ompt_scope_end, event);
  return ferry_omp_routine_result(origin->action, status) ? NULL : address;
}

static void release(const struct ferry_origin *origin, void *address, int number) {
  struct ferry_omp_device *device = NULL;
  ferry_status status = address ? ferry_omp_routine_device(number, &device) : NULL;
  if (device) {
    struct ferry_omp_data_event event = {ompt_target_data_delete, NULL, address, device->number, 0};
    ferry_omp_tool_data(ompt_scope_begin, event);
    status = ferry_memory_free(address, origin);
    ferry_omp_tool_data(ompt_scope_end, event);
  } else if (!status) {
    free(address);
  }
  ferry_omp_require(ferry_status_note(status, "%s", origin->action), NULL);
}

#define DEFINE_ALLOCATOR(allocate_name, free_name, kind)                                           \
  void *allocate_name(size_t size, int device) {                                                   \
    return allocate(&FERRY_OMP_ROUTINE_ORIGIN, kind, size, device);                                \
  }                                                                                                \
  void free_name(void *address, int device) { release(&FERRY_OMP_ROUTINE_ORIGIN, address, device); }

DEFINE_ALLOCATOR(omp_target_alloc, omp_target_free, FERRY_MEMORY_DEVICE)
/* libomp builds its llvm_omp_target_*_mem_alloc allocators on these. */
DEFINE_ALLOCATOR(llvm_omp_target_alloc_device, llvm_omp_target_free_device, FERRY_MEMORY_DEVICE)
DEFINE_ALLOCATOR(llvm_omp_target_alloc_host, llvm_omp_target_free_host, FERRY_MEMORY_PINNED)
DEFINE_ALLOCATOR(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, FERRY_MEMORY_MANAGED)

/* The host has no such memory. */
void *llvm_omp_target_dynamic_shared_alloc(void) { return NULL; }

void *llvm_omp_target_lock_mem(void *address, size_t size, int number) {
  struct ferry_omp_device *device;
  if (FAILS(ferry_omp_routine_device(number, &device)) ||
      (device && FAILS(ferry_memory_pin(device->device, address, size))))
    return NULL;
  struct ferry_allocation pinned;
  return device && ferry_memory_find(address, &pinned) ? pinned.device_base : address;
}

void llvm_omp_target_unlock_mem(void *address, int number) {
  struct ferry_omp_device *device;
  if (!FAILS(ferry_omp_routine_device(number, &device)) && device)
    FAILS(ferry_memory_unpin(address));
}

int omp_target_is_accessible(const void *address, size_t size, int number) {
  struct ferry_omp_device *device;
  if (FAILS(ferry_omp_routine_device(number, &device)))
    return false;
  struct ferry_allocation found;
  if (!ferry_memory_find(address, &found))
    return !device || (device->offered_host_memory = device->info->caps & FERRY_CAP_HOST_MEMORY);
  if ((const char *)address + size > (const char *)found.base + found.size)
    return false;
  return found.kind != FERRY_MEMORY_DEVICE || (device && found.device == device->device);
}

/* --- Mappings. */

static ferry_status prepared_device(int number, struct ferry_omp_device **out_device) {
  FERRY_TRY(ferry_omp_routine_device(number, out_device));
  if (*out_device)
    ferry_omp_require(ferry_omp_prepare_device(*out_device), NULL);
  return NULL;
}

static void *mapped_address(const char *routine, const void *host, int number) {
  struct ferry_omp_device *device;
  if (ferry_omp_routine_result(routine, prepared_device(number, &device)) || !host)
    return NULL;
  if (!device)
    return (void *)host;
  pthread_mutex_lock(&device->table.lock);
  struct ferry_omp_mapping *mapping =
      ferry_omp_table_containing(&device->table, (uintptr_t)host, 1);
  void *address = mapping ? ferry_omp_translate(mapping, (uintptr_t)host) : NULL;
  pthread_mutex_unlock(&device->table.lock);
  return address;
}

int omp_target_is_present(const void *host, int device) {
  return mapped_address(__func__, host, device) != NULL;
}

void *omp_get_mapped_ptr(const void *host, int device) {
  return mapped_address(__func__, host, device);
}

static ferry_status associate(struct ferry_omp_table *table, const void *host, size_t size,
                              char *address) {
  const struct ferry_omp_mapping *old = ferry_omp_table_find(table, (uintptr_t)host, size);
  if (!old) {
    ferry_omp_table_add_permanent(table, host, size, address, NULL);
    return NULL;
  }
  if (old->host.start == (uintptr_t)host && old->host.size == size && old->device == address)
    return NULL;
  FERRY_AUTO_FREE char *mapped = ferry_omp_mapping_describe(old);
  return ferry_fail(FERRY_INVALID, "%zu bytes at %p overlap %s", size, host, mapped);
}

int omp_target_associate_ptr(const void *host, const void *address, size_t size, size_t offset,
                             int number) {
  struct ferry_omp_device *device;
  if (FAILS(prepared_device(number, &device)))
    return -1;
  if (!device || !host || !address || !size)
    return FAILS(ferry_fail(FERRY_INVALID, "it needs two addresses, a size and a target device"));
  pthread_mutex_lock(&device->table.lock);
  ferry_status status = associate(&device->table, host, size, (char *)address + offset);
  pthread_mutex_unlock(&device->table.lock);
  return FAILS(status);
}

static ferry_status disassociate(struct ferry_omp_device *device, const void *host) {
  struct ferry_omp_mapping *mapping =
      ferry_omp_table_containing(&device->table, (uintptr_t)host, 1);
  if (!mapping || !mapping->permanent || mapping->name || mapping->host.start != (uintptr_t)host)
    return ferry_fail(FERRY_INVALID, "%p was not associated on device %d", host, device->number);
  return ferry_omp_table_remove(&device->table, mapping);
}

int omp_target_disassociate_ptr(const void *host, int number) {
  struct ferry_omp_device *device;
  if (FAILS(prepared_device(number, &device)))
    return -1;
  if (!device)
    return FAILS(ferry_fail(FERRY_INVALID, "it needs a target device"));
  pthread_mutex_lock(&device->table.lock);
  ferry_status status = disassociate(device, host);
  pthread_mutex_unlock(&device->table.lock);
  return FAILS(status);
}

void ompx_dump_mapping_tables(void) {
  for (int i = 0; i < ferry_omp_device_count(); i++) {
    struct ferry_omp_table *table = &ferry_omp_device_at(i)->table;
    pthread_mutex_lock(&table->lock);
    ferry_omp_table_print(table, i, NULL);
    pthread_mutex_unlock(&table->lock);
  }
}
