/* Libraries come and go under the dynamic loader's lock, which loading device code may also take.
 * So `list_lock` is never held during a load; each library has a lock of its own for that. */
#include "api/openmp/library.h"

#include "api/openmp/image.h"
#include "support/table.h"

#include <stdatomic.h>
#include <stdlib.h>

struct region {
  struct library *library;
  const struct ferry_offload_entry *entry;
  /* One for each device, set once under the library's lock. */
  _Atomic(struct ferry_omp_kernel *) *_Atomic kernels;
};

struct library {
  const struct ferry_offload_descriptor *descriptor;
  uint64_t generation; /* when it was added */
  bool has_variables;
  FERRY_LIST(struct region) regions;
  _Atomic unsigned users;
  pthread_mutex_t lock;
  bool closed;
  struct ferry_omp_image *images; /* one for each device, or null before the first load */
};

static pthread_rwlock_t list_lock = PTHREAD_RWLOCK_INITIALIZER;
static FERRY_LIST(struct library *) libraries;
static struct ferry_table regions; /* by the address that clang identifies each with */
static _Atomic uint64_t generation;
static atomic_bool shares_memory;

void ferry_omp_library_require(uint64_t requirements) {
  if (requirements & REQUIRES_UNIFIED_SHARED_MEMORY)
    shares_memory = true;
}

bool ferry_omp_shares_memory(void) { return shares_memory; }

/* An inline function's region may be in several libraries under one address. The first serves. */
static void index_regions(struct library *library) {
  for (size_t i = 0; i < library->regions.count; i++) {
    struct region *region = &library->regions.items[i];
    const void *key = (const void *)&region->entry->address;
    if (!ferry_table_get(&regions, key, sizeof(void *)))
      ferry_table_put(&regions, key, sizeof(void *), region);
  }
}

void ferry_omp_library_add(const struct ferry_offload_descriptor *descriptor) {
  struct library *library = ferry_alloc(1, sizeof *library);
  library->descriptor = descriptor;
  library->users = 1;
  pthread_mutex_init(&library->lock, NULL);
  for (const struct ferry_offload_entry *entry = descriptor->entries_begin;
       entry < descriptor->entries_end; entry++) {
    if (entry->kind != FERRY_OFFLOAD_OPENMP)
      continue;
    library->has_variables |= ferry_omp_is_variable(entry);
    if (entry->address && !entry->size)
      FERRY_PUSH(&library->regions, (struct region){.library = library, .entry = entry});
    if (!entry->address && (entry->flags & ENTRY_REQUIRES))
      ferry_omp_library_require(entry->data);
  }
  if (descriptor->image_count)
    ferry_devices_expect(ferry_registered_bytes(descriptor->images));

  pthread_rwlock_wrlock(&list_lock);
  FERRY_PUSH(&libraries, library);
  index_regions(library);
  library->generation = ++generation;
  pthread_rwlock_unlock(&list_lock);
}

static void release(struct library *library) {
  if (--library->users)
    return;
  pthread_mutex_destroy(&library->lock);
  free(library->regions.items);
  free(library);
}

static ferry_status unload(struct ferry_omp_device *device, struct ferry_omp_image *image) {
  ferry_status status = NULL;
  pthread_mutex_lock(&device->table.lock);
  for (size_t i = 0; i < image->variables.count; i++) {
    struct ferry_omp_variable variable = image->variables.items[i];
    struct ferry_omp_mapping *mapping = ferry_omp_table_containing(
        &device->table, (uintptr_t)variable.entry->address, variable.entry->size);
    if (mapping && mapping->device == variable.device_address)
      status = ferry_status_first(status, ferry_omp_table_remove(&device->table, mapping));
  }
  pthread_mutex_unlock(&device->table.lock);
  return ferry_status_first(status, ferry_omp_image_release(image));
}

static struct library *take_from_list(const struct ferry_offload_descriptor *descriptor) {
  struct library *library = NULL;
  size_t kept = 0;
  pthread_rwlock_wrlock(&list_lock);
  for (size_t i = 0; i < libraries.count; i++) {
    if (!library && libraries.items[i]->descriptor == descriptor)
      library = libraries.items[i];
    else
      libraries.items[kept++] = libraries.items[i];
  }
  libraries.count = kept;
  ferry_table_free(&regions);
  regions = (struct ferry_table){0};
  for (size_t i = 0; i < libraries.count; i++)
    index_regions(libraries.items[i]);
  pthread_rwlock_unlock(&list_lock);
  return library;
}

ferry_status ferry_omp_library_remove(const struct ferry_offload_descriptor *descriptor) {
  struct library *library = take_from_list(descriptor);
  if (!library)
    return NULL;
  ferry_status status = NULL;
  pthread_mutex_lock(&library->lock);
  library->closed = true;
  int device_count = library->images ? ferry_omp_device_count() : 0;
  for (int i = 0; i < device_count; i++)
    status = ferry_status_first(status, unload(ferry_omp_device_at(i), &library->images[i]));
  for (size_t i = 0; i < library->regions.count; i++) {
    struct region *region = &library->regions.items[i];
    for (int j = 0; region->kernels && j < device_count; j++)
      free(region->kernels[j]);
    free((void *)region->kernels);
  }
  free(library->images);
  pthread_mutex_unlock(&library->lock);
  release(library);
  return status;
}

static void map_variables(struct ferry_omp_device *device, const struct ferry_omp_image *image) {
  pthread_mutex_lock(&device->table.lock);
  for (size_t i = 0; i < image->variables.count; i++) {
    const struct ferry_offload_entry *entry = image->variables.items[i].entry;
    if (!ferry_omp_table_find(&device->table, (uintptr_t)entry->address, entry->size))
      ferry_omp_table_add_permanent(&device->table, entry->address, entry->size,
                                    image->variables.items[i].device_address, entry->name);
  }
  pthread_mutex_unlock(&device->table.lock);
}

/* The caller holds the library's lock. */
static ferry_status load(struct ferry_omp_device *device, struct library *library) {
  if (!library->images)
    library->images = ferry_alloc(ferry_omp_device_count(), sizeof *library->images);
  struct ferry_omp_image *image = &library->images[device->number];
  if (image->program)
    return NULL;
  ferry_status status = ferry_omp_image_load(device, library->descriptor, image);
  if (status)
    return ferry_status_first(status, ferry_omp_image_release(image));
  map_variables(device, image);
  return NULL;
}

/* The caller releases it. */
static struct library *next_with_variables(uint64_t after_generation) {
  struct library *found = NULL;
  pthread_rwlock_rdlock(&list_lock);
  for (size_t i = 0; i < libraries.count && !found; i++)
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the list holds a reference to each
    if (libraries.items[i]->has_variables && libraries.items[i]->generation > after_generation)
      (found = libraries.items[i])->users++;
  pthread_rwlock_unlock(&list_lock);
  return found;
}

ferry_status ferry_omp_prepare_device(struct ferry_omp_device *device) {
  FERRY_TRY(ferry_process_abandoned());
  uint64_t goal = generation, done = device->library_generation;
  if (done == goal)
    return NULL;
  if (shares_memory && !(device->info->caps & FERRY_CAP_HOST_MEMORY))
    return ferry_fail(FERRY_UNSUPPORTED,
                      "the program requires unified_shared_memory, but %s (%s) cannot reach host "
                      "memory; choose another device with FERRY_DEVICE",
                      device->info->id, device->info->name);
  for (struct library *library; (library = next_with_variables(done));) {
    done = library->generation;
    pthread_mutex_lock(&library->lock);
    ferry_status status = library->closed ? NULL : load(device, library);
    pthread_mutex_unlock(&library->lock);
    release(library);
    FERRY_TRY(status);
  }
  device->library_generation = goal;
  return NULL;
}

/* The caller holds the library's lock. */
static ferry_status resolve(struct ferry_omp_device *device, struct region *region) {
  FERRY_TRY(load(device, region->library));
  if (!region->kernels)
    region->kernels = ferry_alloc(ferry_omp_device_count(), sizeof *region->kernels);
  if (region->kernels[device->number])
    return NULL;
  struct ferry_omp_kernel found;
  FERRY_TRY(ferry_omp_image_kernel(&region->library->images[device->number], region->entry->name,
                                   &found));
  struct ferry_omp_kernel *kernel = ferry_alloc(1, sizeof *kernel);
  *kernel = found;
  region->kernels[device->number] = kernel;
  return NULL;
}

ferry_status ferry_omp_find_kernel(struct ferry_omp_device *device, const void *address,
                                   const struct ferry_omp_kernel **out_kernel) {
  pthread_rwlock_rdlock(&list_lock);
  struct region *region = ferry_table_get(&regions, (const void *)&address, sizeof address);
  pthread_rwlock_unlock(&list_lock);
  if (!region)
    return ferry_fail(FERRY_NOT_FOUND, "this target region has no device code; link the program "
                                       "with ferry cc -fopenmp");
  if (!region->kernels || !region->kernels[device->number]) {
    pthread_mutex_lock(&region->library->lock);
    ferry_status status = resolve(device, region);
    pthread_mutex_unlock(&region->library->lock);
    FERRY_TRY(status);
  }
  *out_kernel = region->kernels[device->number];
  return NULL;
}
