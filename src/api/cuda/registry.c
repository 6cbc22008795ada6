#include "api/cuda/registry.h"
#include "abi/cuda.h"
#include "api/cuda/children.h"
#include "api/cuda/handles.h"
#include "api/cuda/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* One linked bundle. Several share their entries where nvcc's -dlink steps went into one program.
 */
struct module {
  const struct ferry_offload_descriptor *descriptor;
  struct ferry_program **programs; /* by ordinal; null until one is loaded */
  ferry_status broken;             /* why its code does not compile, which is slow to find again */
};

struct symbol {
  const struct ferry_offload_entry *entry;
  const struct ferry_offload_entry *table; /* the entries that it is among */
  const char *unit;
  struct cuda_instance *instances; /* by ordinal; null until one is resolved */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FERRY_LIST(struct module) modules;
static struct ferry_table symbols;
static FERRY_LIST(struct symbol *) managed;

static void *per_device(size_t size) {
  int count;
  cuda_context_count(&count);
  return ferry_alloc(count, size);
}

/* Leaves `out` alone if the program lacks the symbol. */
static ferry_status look_up(struct ferry_program *program, const struct symbol *symbol,
                            struct cuda_instance *out) {
  const char *units[] = {symbol->unit, NULL};
  for (size_t i = symbol->entry->size ? 0 : 1; i < FERRY_COUNT(units); i++) {
    struct ferry_buffer name = {0};
    ferry_cuda_device_name(symbol->entry->name, units[i], &name);
    ferry_status status = symbol->entry->size
                              ? ferry_program_global(program, name.data, &out->address, &out->size)
                              : ferry_program_kernel(program, name.data, &out->kernel);
    ferry_buffer_free(&name);
    if (!status || ferry_status_code(status) != FERRY_NOT_FOUND)
      return status;
    ferry_status_free(status);
  }
  return NULL;
}

/* --- __managed__ variables. The host may use one before any call, so they are placed at once. */

static void **pointer_to(const struct symbol *variable) { return variable->entry->aux; }

static bool is_placed(const struct symbol *variable) {
  return *pointer_to(variable) != variable->entry->address;
}

/* Without a device the variable stays in the host's image, and the next call reports why. */
static ferry_status place(const struct symbol *variable) {
  const struct ferry_offload_entry *entry = variable->entry;
  struct ferry_devices devices;
  FERRY_TRY(ferry_devices_selected(&devices));
  struct ferry_device *device = devices.items[devices.preferred];
  bool migrates = ferry_device_info(device)->caps & FERRY_CAP_MANAGED;
  struct ferry_origin origin = {.action = "__managed__", .variable = entry->name};
  void *address;
  FERRY_TRY(ferry_memory_allocate(device, migrates ? FERRY_MEMORY_MANAGED : FERRY_MEMORY_PINNED,
                                  entry->size, &origin, &address));
  *pointer_to(variable) = memcpy(address, entry->address, entry->size);
  return NULL;
}

static void displace(const struct symbol *variable) {
  if (is_placed(variable))
    ferry_status_free(
        ferry_memory_free(*pointer_to(variable), &(struct ferry_origin){.action = "__managed__"}));
  *pointer_to(variable) = variable->entry->address;
}

static ferry_status connect_managed(const struct module *module, struct ferry_program *program) {
  for (size_t i = 0; i < managed.count; i++) {
    const struct symbol *variable = managed.items[i];
    struct cuda_instance pointer = {0};
    if (variable->table == module->descriptor->entries_begin)
      FERRY_TRY(look_up(program, variable, &pointer));
    if (pointer.address && !is_placed(variable))
      FERRY_TRY(place(variable));
    if (pointer.address)
      FERRY_TRY(ferry_memory_copy(pointer.address, pointer_to(variable), sizeof(void *), NULL));
  }
  return NULL;
}

/* --- Loading. */

static ferry_status load(struct module *module, const struct cuda_context *context) {
  module->programs = module->programs ?: per_device(sizeof *module->programs);
  if (module->programs[context->ordinal])
    return NULL;
  if (module->broken)
    return ferry_status_copy(module->broken);
  Dl_info file;
  const char *name = dladdr(module->descriptor, &file) ? file.dli_fname : "the program";
  struct ferry_program *program;
  ferry_status status =
      ferry_program_open(context->device, ferry_registered_bytes(module->descriptor->images), name,
                         FERRY_LOAD_STATIC, &program);
  if (ferry_status_code(status) == FERRY_COMPILE)
    module->broken = ferry_status_copy(status);
  FERRY_TRY(status);
  status = connect_managed(module, program) ?: ferry_program_construct(program);
  if (status)
    return ferry_status_first(status, ferry_program_release(program));
  module->programs[context->ordinal] = program;
  return NULL;
}

static void unload(struct module *module, int ordinal) {
  if (!module->programs || !module->programs[ordinal])
    return;
  cuda_error_of(ferry_program_release(module->programs[ordinal]));
  module->programs[ordinal] = NULL;
}

ferry_status cuda_kernel_set_defaults(const struct cuda_context *context,
                                      struct ferry_program *program,
                                      struct cuda_instance *instance) {
  ferry_status status = cuda_program_adds_children(program, &instance->adds_children);
  if (status) {
    instance->kernel = NULL;
    return status;
  }
  instance->program = program;
  instance->arch = *ferry_program_arch(program);
  /* NVIDIA's GPUs give a kernel more than the usual amount only when the program asks. */
  size_t limit = instance->arch.vendor == FERRY_NVIDIA ? context->info->block_shared_bytes
                                                       : context->info->max_block_shared_bytes;
  size_t used = ferry_kernel_info(instance->kernel)->shared_bytes;
  instance->dynamic_shared_limit = limit > used ? (int)(limit - used) : 0;
  instance->carveout = cudaSharedmemCarveoutDefault;
  for (int axis = 0; axis < 3; axis++)
    instance->required_cluster[axis] = (int)ferry_kernel_info(instance->kernel)->cluster[axis];
  return NULL;
}

/* Gives null if the address is not that of a registered symbol of this sort, or no image has it. */
static ferry_status resolve(const struct cuda_context *context, const void *address, bool variable,
                            struct cuda_instance **out_instance) {
  *out_instance = NULL;
  struct symbol *symbol = ferry_table_get(&symbols, &address, sizeof address);
  if (!symbol || variable != (symbol->entry->size != 0))
    return NULL;
  symbol->instances = symbol->instances ?: per_device(sizeof *symbol->instances);
  struct cuda_instance *instance = &symbol->instances[context->ordinal];
  for (size_t i = 0; i < modules.count && !instance->kernel && !instance->address; i++) {
    struct module *module = &modules.items[i];
    if (module->descriptor->entries_begin != symbol->table)
      continue;
    FERRY_TRY(load(module, context));
    FERRY_TRY(look_up(module->programs[context->ordinal], symbol, instance));
    if (instance->kernel)
      FERRY_TRY(cuda_kernel_set_defaults(context, module->programs[context->ordinal], instance));
  }
  if (instance->kernel || instance->address)
    *out_instance = instance;
  return NULL;
}

cudaError_t cuda_kernel_find(struct cuda_context *context, const void *host_address,
                             struct cuda_instance **out_kernel) {
  pthread_mutex_lock(&lock);
  ferry_status status = resolve(context, host_address, false, out_kernel);
  pthread_mutex_unlock(&lock);
  CUDA_TRY(cuda_error_of(status));
  if (*out_kernel)
    return cudaSuccess;
  if (cuda_handle_is(host_address, CUDA_KERNEL))
    return cuda_library_kernel(context, (cudaKernel_t)host_address, out_kernel);
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  if (host_address && !atomic_flag_test_and_set(&warned))
    ferry_warn("%p is not a kernel, or its device code was never linked; link with ferry c++ or "
               "ferry-nvcc, or add the object that ferry-nvcc -dlink makes",
               host_address);
  return cuda_fail(cudaErrorInvalidDeviceFunction, "%p is not a kernel", host_address);
}

cudaError_t cuda_variable_find(struct cuda_context *context, const void *host_address,
                               struct cuda_instance *out_variable) {
  struct cuda_instance *instance;
  *out_variable = (struct cuda_instance){0};
  pthread_mutex_lock(&lock);
  ferry_status status = resolve(context, host_address, true, &instance);
  if (instance)
    *out_variable = (struct cuda_instance){.address = instance->address, .size = instance->size};
  for (size_t i = 0; !instance && i < managed.count; i++)
    if (*pointer_to(managed.items[i]) == host_address)
      *out_variable = (struct cuda_instance){.address = (void *)host_address,
                                             .size = managed.items[i]->entry->size};
  pthread_mutex_unlock(&lock);
  CUDA_TRY(cuda_error_of(status));
  if (out_variable->address)
    return cudaSuccess;
  return cuda_fail(cudaErrorInvalidSymbol, "%p is not a device variable; pass the variable itself",
                   host_address);
}

void cuda_registry_reset(struct cuda_context *context, void (*reset)(struct cuda_context *)) {
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < symbols.capacity; i++) {
    const struct symbol *symbol = symbols.slots[i].key ? symbols.slots[i].value : NULL;
    if (symbol && symbol->instances)
      symbol->instances[context->ordinal] = (struct cuda_instance){0};
  }
  for (size_t i = 0; i < modules.count; i++)
    unload(&modules.items[i], context->ordinal);
  /* They stay where they are while another device may point at them. */
  bool alone = true;
  int count;
  cuda_context_count(&count);
  for (size_t i = 0; i < modules.count; i++)
    for (int other = 0; modules.items[i].programs && other < count; other++)
      alone &= !modules.items[i].programs[other];
  for (size_t i = 0; alone && i < managed.count; i++)
    displace(managed.items[i]);
  reset(context);
  for (size_t i = 0; alone && i < managed.count; i++)
    ferry_status_free(place(managed.items[i]));
  pthread_mutex_unlock(&lock);
}

/* --- Registration. */

static void add_symbol(struct symbol contents) {
  const struct ferry_offload_entry *entry = contents.entry;
  if (ferry_table_get(&symbols, &entry->address, sizeof entry->address))
    return;
  struct symbol *symbol = ferry_alloc(1, sizeof *symbol);
  *symbol = contents;
  ferry_table_put(&symbols, &entry->address, sizeof entry->address, symbol);
  if (entry->size && (entry->flags & FERRY_CUDA_ENTRY_KIND_MASK) == FERRY_CUDA_ENTRY_MANAGED) {
    FERRY_PUSH(&managed, symbol);
    *pointer_to(symbol) = entry->address;
    ferry_status_free(place(symbol));
  }
}

static void add_symbols(const struct ferry_offload_descriptor *descriptor) {
  const char *unit = NULL;
  for (const struct ferry_offload_entry *entry = descriptor->entries_begin;
       entry < descriptor->entries_end; entry++) {
    if (entry->kind != FERRY_OFFLOAD_HIP)
      continue;
    if (entry->flags & FERRY_CUDA_ENTRY_UNIT)
      unit = entry->name;
    else
      add_symbol((struct symbol){.entry = entry, .table = descriptor->entries_begin, .unit = unit});
  }
}

static void remove_symbols(const struct ferry_offload_descriptor *descriptor) {
  for (size_t i = managed.count; i--;)
    if (managed.items[i]->table == descriptor->entries_begin) {
      displace(managed.items[i]);
      managed.items[i] = managed.items[--managed.count];
    }
  for (const struct ferry_offload_entry *entry = descriptor->entries_begin;
       entry < descriptor->entries_end; entry++) {
    struct symbol *symbol = ferry_table_get(&symbols, &entry->address, sizeof entry->address);
    if (!symbol || symbol->entry != entry)
      continue;
    ferry_table_remove(&symbols, &entry->address, sizeof entry->address);
    free(symbol->instances);
    free(symbol);
  }
}

void __ferry_cuda_register(const struct ferry_offload_descriptor *descriptor) {
  if (!cuda_enter("loading the program", NULL, false))
    return;
  ferry_devices_expect(ferry_registered_bytes(descriptor->images));
  pthread_mutex_lock(&lock);
  FERRY_PUSH(&modules, (struct module){.descriptor = descriptor});
  add_symbols(descriptor);
  pthread_mutex_unlock(&lock);
  cuda_leave(cudaSuccess);
}

void __ferry_cuda_unregister(const struct ferry_offload_descriptor *descriptor) {
  if (!cuda_enter("unloading the program", NULL, false))
    return;
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < modules.count; i++) {
    struct module *module = &modules.items[i];
    if (module->descriptor != descriptor)
      continue;
    int count = 0;
    if (module->programs)
      cuda_context_count(&count);
    for (int ordinal = 0; ordinal < count; ordinal++)
      unload(module, ordinal);
    free(module->programs);
    ferry_status_free(module->broken);
    memmove(module, module + 1, (--modules.count - i) * sizeof *module);
    break;
  }
  remove_symbols(descriptor);
  pthread_mutex_unlock(&lock);
  cuda_leave(cudaSuccess);
}
