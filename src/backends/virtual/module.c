#include "backends/virtual/module.h"

#include "backends/virtual/observe.h"
#include "support/named.h"

static bool needs_all_kernels(void) {
  return ferry_virtual_observer && ferry_virtual_observer->needs_all_kernels;
}

static void describe_kernels(struct ferry_virtual_module *module, enum ferry_vendor vendor) {
  const struct ferry_outline *outline = &module->source.outline;
  module->kernels = ferry_alloc(outline->kernels.count + 1, sizeof *module->kernels);
  for (size_t i = 0; i < outline->kernels.count; i++) {
    const struct ferry_outline_kernel *kernel = &outline->kernels.items[i];
    module->kernels[i] = (struct ferry_virtual_kernel){
        .name = kernel->name,
        .info = {.parameters = (const struct ferry_parameter *)kernel->parameters,
                 .parameter_count = kernel->facts.parameter_count,
                 .max_threads = kernel->facts.max_threads,
                 .warp_size = outline->header.warp_size,
                 .shared_bytes = kernel->facts.shared_bytes,
                 .cluster = {kernel->facts.cluster[0], kernel->facts.cluster[1],
                             kernel->facts.cluster[2]}},
        .vendor = vendor,
        .facts = &kernel->facts,
        .module = module,
        .lock = PTHREAD_MUTEX_INITIALIZER};
  }
}

ferry_status ferry_virtual_load_module(void *device, const struct ferry_image *image,
                                       void **out_module) {
  if (image->kind != FERRY_IMAGE_BITCODE)
    return ferry_fail(FERRY_NO_IMAGE, "the virtual GPU runs bitcode, and this image is %s",
                      ferry_image_kind_name(image->kind));
  struct ferry_binary_source source;
  FERRY_TRY(ferry_source_open(image, &source));
  struct ferry_virtual_module *module = ferry_alloc(1, sizeof *module);
  *module = (struct ferry_virtual_module){
      .source = source,
      .kernels_in_core = source.outline.header.kernels_in_core || needs_all_kernels(),
      .core_lock = PTHREAD_MUTEX_INITIALIZER};
  describe_kernels(module, image->arch.vendor);
  ferry_status status = needs_all_kernels() ? ferry_module_open_core(module) : NULL;
  if (status)
    ferry_virtual_unload_module(device, module);
  else
    *out_module = module;
  return status;
}

void ferry_virtual_unload_module(void *device, void *loaded) {
  (void)device;
  struct ferry_virtual_module *module = loaded;
  for (size_t i = 0; i < module->source.outline.kernels.count; i++)
    while (module->kernels[i].variants) {
      struct ferry_variant *variant = module->kernels[i].variants;
      module->kernels[i].variants = variant->next;
      free(variant);
    }
  while (module->binaries) {
    struct ferry_module_binary *binary = module->binaries;
    module->binaries = binary->next;
    ferry_binary_close(&binary->open);
    free((void *)binary->symbols);
    free(binary);
  }
  if (module->has_core)
    ferry_binary_close(&module->core.open);
  ferry_source_close(&module->source);
  free(module->kernels);
  free(module);
}

static ferry_status compile_core(struct ferry_virtual_module *module) {
  const struct ferry_binary_source *source = &module->source;
  struct ferry_lower_request request = {.core = true, .all_kernels = module->kernels_in_core};
  struct ferry_hash key = source->key;
  ferry_hash_add(&key, &source->outline.header, sizeof source->outline.header);
  for (size_t i = 0; module->kernels_in_core && i < source->outline.kernels.count; i++)
    ferry_hash_add(&key, module->kernels[i].facts, sizeof *module->kernels[i].facts);
  /* A debugger reads types too, which no key in the outline covers. */
  if (needs_all_kernels())
    ferry_hash_add(&key, source->bitcode.data, source->bitcode.size);
  return ferry_binary_open(source, key, &request, "device code", &module->core.open, NULL);
}

ferry_status ferry_module_open_core(struct ferry_virtual_module *module) {
  if (module->has_core)
    return NULL;
  pthread_mutex_lock(&module->core_lock);
  ferry_status status = module->has_core ? NULL : compile_core(module);
  module->has_core = !status;
  pthread_mutex_unlock(&module->core_lock);
  return status;
}

static const struct ferry_binary_symbol *find_export(const struct ferry_virtual_module *module,
                                                     const char *name) {
  const struct ferry_binary *core = module->core.open.binary;
  return FERRY_FIND_BY_NAME(core->exports, core->export_count, name);
}

ferry_status ferry_virtual_find_kernel(void *device, void *loaded, const char *name,
                                       void **out_kernel, struct ferry_kernel_info *out_info) {
  (void)device;
  struct ferry_virtual_module *module = loaded;
  const struct ferry_outline *outline = &module->source.outline;
  const struct ferry_outline_kernel *outlined = ferry_outline_kernel(outline, name);
  if (!outlined)
    return ferry_fail(FERRY_NOT_FOUND, "there is no kernel %s", name);
  struct ferry_virtual_kernel *kernel = &module->kernels[outlined - outline->kernels.items];
  *out_kernel = kernel;
  *out_info = kernel->info;
  return NULL;
}

ferry_status ferry_virtual_find_global(void *device, void *loaded, const char *name,
                                       void **out_address, size_t *out_size,
                                       enum ferry_memory_kind *out_kind) {
  (void)device;
  struct ferry_virtual_module *module = loaded;
  const struct ferry_outline_symbol *outlined = ferry_outline_symbol(&module->source.outline, name);
  const struct ferry_binary_symbol *variable = NULL;
  if (outlined && ferry_outline_host_names(outlined)) {
    FERRY_TRY(ferry_module_open_core(module));
    variable = find_export(module, name);
  }
  if (!variable)
    return ferry_fail(FERRY_NOT_FOUND, "there is no variable %s", name);
  *out_address = variable->address;
  *out_size = variable->size;
  *out_kind =
      outlined->role == FERRY_ROLE_MANAGED_VARIABLE ? FERRY_MEMORY_MANAGED : FERRY_MEMORY_DEVICE;
  return NULL;
}

void ferry_kernel_look_in(const struct ferry_virtual_kernel *kernel,
                          const struct ferry_module_binary *holder,
                          struct ferry_kernel_binary *out_binary) {
  const struct ferry_binary *binary = holder->open.binary;
  out_binary->holder = holder;
  out_binary->kernel = FERRY_FIND_BY_NAME(binary->kernels, binary->kernel_count, kernel->name);
}

/* A binary of several kernels may come from an older build of the program. An import that the core
 * now lacks then belongs to a kernel that has changed, and that will not be taken from there. */
static void **find_imports(const struct ferry_virtual_module *module,
                           const struct ferry_binary *binary) {
  void **symbols = (void **)ferry_alloc(binary->import_count + 1, sizeof *symbols);
  for (size_t i = 0; i < binary->import_count; i++) {
    const struct ferry_binary_symbol *symbol = find_export(module, binary->imports[i]);
    symbols[i] = symbol ? symbol->address : NULL;
  }
  return symbols;
}

ferry_status ferry_module_adopt(struct ferry_virtual_kernel *kernel, struct ferry_hash key,
                                struct ferry_open_binary *open,
                                struct ferry_kernel_binary *out_binary) {
  struct ferry_virtual_module *module = kernel->module;
  ferry_status status = open->binary->import_count ? ferry_module_open_core(module) : NULL;
  if (status) {
    ferry_binary_close(open);
    return status;
  }
  struct ferry_module_binary *holder = ferry_alloc(1, sizeof *holder);
  *holder = (struct ferry_module_binary){*open, key, find_imports(module, open->binary),
                                         module->binaries};
  while (!atomic_compare_exchange_weak(&module->binaries, &holder->next, holder))
    continue;
  ferry_kernel_look_in(kernel, holder, out_binary);
  if (!out_binary->kernel)
    return ferry_fail(FERRY_MALFORMED, "compiled code lacks %s; run 'ferry cache clear'",
                      kernel->name);
  return NULL;
}

struct ferry_hash ferry_kernel_key(const struct ferry_virtual_kernel *kernel,
                                   const struct ferry_lower_request *request, bool with_lines) {
  struct ferry_hash key = kernel->module->source.key;
  const uint64_t *block = request->block;
  const uint64_t tier[] = {block[0],
                           block[1],
                           block[2],
                           request->lane_width,
                           request->huge_arrays,
                           request->bypass_caches};
  ferry_hash_add(&key, tier, sizeof tier);
  ferry_hash_add(&key, &kernel->facts->code_key, sizeof key);
  /* An observer's reports name lines that are compiled into the code. */
  if (with_lines || ferry_virtual_observer)
    ferry_hash_add(&key, &kernel->facts->lines_key, sizeof key);
  return key;
}

ferry_status ferry_kernel_open_alone(struct ferry_virtual_kernel *kernel,
                                     struct ferry_lower_request request, bool with_lines,
                                     struct ferry_kernel_binary *out_binary, char **out_reason) {
  struct ferry_hash key = ferry_kernel_key(kernel, &request, with_lines);
  struct ferry_open_binary open;
  ferry_strings_add(&request.kernels, kernel->name);
  ferry_status status =
      ferry_binary_open(&kernel->module->source, key, &request, kernel->name, &open, out_reason);
  ferry_strings_free(&request.kernels);
  if (status || !open.binary)
    return status;
  return ferry_module_adopt(kernel, key, &open, out_binary);
}

struct ferry_kernel_code ferry_kernel_code_in(struct ferry_kernel_binary binary) {
  return (struct ferry_kernel_code){.entry = binary.kernel->entry,
                                    .symbols = binary.holder->symbols,
                                    .pure_addresses = binary.kernel->pure_addresses,
                                    .dynamic_offset = binary.kernel->dynamic_offset,
                                    .flags = binary.kernel->flags,
                                    .for_lanes = binary.kernel->remark};
}
