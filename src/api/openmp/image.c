#include "api/openmp/image.h"

#include "api/openmp/tool.h"
#include "support/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

bool ferry_omp_is_variable(const struct ferry_offload_entry *entry) {
  return entry->kind == FERRY_OFFLOAD_OPENMP && entry->address && entry->size &&
         !(entry->flags & (ENTRY_INDIRECT | ENTRY_VIRTUAL_TABLE));
}

static ferry_status open_best(struct ferry_omp_device *device,
                              const struct ferry_offload_descriptor *descriptor,
                              struct ferry_omp_image *image) {
  Dl_info owner;
  const char *name = dladdr(descriptor, &owner) && owner.dli_fname && owner.dli_fname[0]
                         ? owner.dli_fname
                         : program_invocation_name;
  /* Stock clang lists an image for each architecture; ferry's link has one bundle. */
  for (int32_t i = 0; i < descriptor->image_count; i++) {
    struct ferry_bytes bytes = ferry_registered_bytes(&descriptor->images[i]);
    bool is_last = i == descriptor->image_count - 1;
    ferry_status misfit = is_last ? NULL : ferry_program_fits(device->device, bytes);
    if (!misfit) {
      FERRY_TRY(
          ferry_program_open(device->device, bytes, name, FERRY_LOAD_STATIC, &image->program));
      image->device_number = device->number;
      image->bytes = bytes;
      ferry_omp_tool_image_loaded(device->number, name, bytes);
      return NULL;
    }
    ferry_status_free(misfit);
  }
  return ferry_fail(FERRY_NO_IMAGE, "%s has no device code; build it with ferry cc -fopenmp", name);
}

static ferry_status find_variable(struct ferry_omp_image *image,
                                  const struct ferry_offload_entry *entry) {
  void *address;
  size_t size;
  ferry_status status = ferry_program_global(image->program, entry->name, &address, &size);
  if (entry->flags & FERRY_OMP_ENTRY_OPTIONAL && (status || size != entry->size))
    return ferry_status_optional(status);
  FERRY_TRY(status);
  if (size != entry->size)
    return ferry_fail(FERRY_INVALID,
                      "variable %s has %zu bytes on the host and %zu on the device; give it a "
                      "type that is the same on both",
                      entry->name, (size_t)entry->size, size);
  FERRY_PUSH(&image->variables, (struct ferry_omp_variable){entry, address});
  /* With shared memory, device code reaches the host's own variable through such a pointer. */
  if (ferry_omp_shares_memory() && ferry_has_suffix(entry->name, "_decl_tgt_ref_ptr"))
    return ferry_memory_copy(address, entry->address, size, NULL);
  return NULL;
}

static int compare_indirect(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const struct ferry_omp_indirect *)left)->host;
  uintptr_t b = (uintptr_t)((const struct ferry_omp_indirect *)right)->host;
  return (a > b) - (a < b);
}

typedef FERRY_LIST(struct ferry_omp_indirect) indirect_list;

/* The entry's global holds the device address of a function, or of a virtual table, each of whose
 * slots is listed. */
static ferry_status list_indirect(struct ferry_program *program,
                                  const struct ferry_offload_entry *entry, indirect_list *list) {
  if (entry->kind != FERRY_OFFLOAD_OPENMP ||
      !(entry->flags & (ENTRY_INDIRECT | ENTRY_VIRTUAL_TABLE)))
    return NULL;
  void *holder;
  char *address;
  size_t size;
  FERRY_TRY(ferry_program_global(program, entry->name, &holder, &size));
  FERRY_TRY(ferry_memory_copy((void *)&address, holder, sizeof address, NULL));
  for (size_t offset = 0; offset < entry->size; offset += sizeof(void *))
    FERRY_PUSH(list,
               (struct ferry_omp_indirect){(char *)entry->address + offset, address + offset});
  return NULL;
}

static ferry_status build_indirect_table(struct ferry_omp_device *device,
                                         const struct ferry_offload_descriptor *descriptor,
                                         struct ferry_omp_image *image, uint64_t *out_count) {
  indirect_list list = {0};
  ferry_status status = NULL;
  for (const struct ferry_offload_entry *entry = descriptor->entries_begin;
       entry < descriptor->entries_end && !status; entry++)
    status = list_indirect(image->program, entry, &list);
  FERRY_AUTO_FREE struct ferry_omp_indirect *table = list.items;
  *out_count = list.count;
  if (status || !list.count)
    return status;
  qsort(table, list.count, sizeof *table, compare_indirect);
  size_t bytes = list.count * sizeof *table;
  FERRY_TRY(ferry_memory_allocate(device->device, FERRY_MEMORY_DEVICE, bytes, NULL,
                                  &image->indirect_table));
  return ferry_memory_copy(image->indirect_table, table, bytes, NULL);
}

static ferry_status describe_device(struct ferry_omp_device *device,
                                    const struct ferry_offload_descriptor *descriptor,
                                    struct ferry_omp_image *image) {
  void *address;
  size_t size;
  FERRY_TRY(ferry_status_optional(
      ferry_program_global(image->program, FERRY_OMP_DEVICE_SYMBOL, &address, &size)));
  if (!address)
    return NULL;
  const struct ferry_device_info *info = device->info;
  struct ferry_omp_device_environment environment = {
      .device_count = ferry_omp_device_count(),
      .device_number = device->number,
      .dynamic_shared_bytes = ferry_omp_settings()->dynamic_shared_bytes,
      .teams = ferry_omp_settings()->teams,
      .team_threads = ferry_omp_settings()->team_threads,
      .clock_hertz = info->arch.vendor == FERRY_AMD ? 100000000 : 1000000000,
      .resident_warps = (uint64_t)info->compute_units * info->unit_threads / info->warp_size,
  };
  FERRY_TRY(build_indirect_table(device, descriptor, image, &environment.indirect_count));
  environment.indirect = image->indirect_table;
  return ferry_memory_copy(address, &environment, FERRY_MIN(size, sizeof environment), NULL);
}

ferry_status ferry_omp_image_load(struct ferry_omp_device *device,
                                  const struct ferry_offload_descriptor *descriptor,
                                  struct ferry_omp_image *out_image) {
  FERRY_TRY(open_best(device, descriptor, out_image));
  for (const struct ferry_offload_entry *entry = descriptor->entries_begin;
       entry < descriptor->entries_end; entry++)
    if (ferry_omp_is_variable(entry))
      FERRY_TRY(find_variable(out_image, entry));
  FERRY_TRY(describe_device(device, descriptor, out_image));
  return ferry_program_construct(out_image->program);
}

ferry_status ferry_omp_image_release(struct ferry_omp_image *image) {
  if (image->program)
    ferry_omp_tool_image_unloaded(image->device_number, image->bytes);
  ferry_status status = image->program ? ferry_program_release(image->program) : NULL;
  if (image->indirect_table)
    status = ferry_status_first(status, ferry_memory_free(image->indirect_table, NULL));
  free(image->variables.items);
  *image = (struct ferry_omp_image){0};
  return status;
}

static ferry_status read_companion(struct ferry_program *program, const char *kernel,
                                   const char *suffix, void *out_value, size_t value_size,
                                   bool *out_absent) {
  FERRY_AUTO_FREE char *name = ferry_format("%s%s", kernel, suffix);
  void *address;
  size_t size;
  FERRY_TRY(ferry_status_optional(ferry_program_global(program, name, &address, &size)));
  *out_absent = !address;
  return address ? ferry_memory_copy(out_value, address, FERRY_MIN(size, value_size), NULL) : NULL;
}

ferry_status ferry_omp_image_kernel(const struct ferry_omp_image *image, const char *name,
                                    struct ferry_omp_kernel *out_kernel) {
  *out_kernel = (struct ferry_omp_kernel){.name = name};
  ferry_status status = ferry_program_kernel(image->program, name, &out_kernel->kernel);
  if (status && ferry_status_code(status) == FERRY_NOT_FOUND)
    return ferry_status_note(status, "this region was compiled only for the host, perhaps under an "
                                     "#if or a metadirective, or in a file without offloading");
  FERRY_TRY(status);
  out_kernel->info = ferry_kernel_info(out_kernel->kernel);
  FERRY_TRY(read_companion(image->program, name, FERRY_OMP_ENVIRONMENT_SUFFIX,
                           &out_kernel->environment, sizeof out_kernel->environment,
                           &out_kernel->bare));
  return read_companion(image->program, name, FERRY_OMP_TRAITS_SUFFIX, &out_kernel->traits,
                        sizeof out_kernel->traits, &out_kernel->foreign);
}
