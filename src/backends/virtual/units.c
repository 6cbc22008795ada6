#include "backends/virtual/units.h"

#include "backends/virtual/observe.h"
#include "backends/virtual/worker.h"
#include "support/alloc.h"
#include "support/cache.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/process.h"
#include "support/text.h"

#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNIT_SUFFIX "so"
#define REASON_SUFFIX "fibers"

struct ferry_unit_source ferry_unit_source(const struct ferry_image *image) {
  struct ferry_unit_source source = {.image = *image};
  const char *observer = ferry_virtual_observer ? ferry_virtual_observer->name : NULL;
  ferry_layout_hash_compiler(&source.key);
  ferry_host_hash(&source.key);
  ferry_hash_add_text(&source.key, ferry_arch_name(&image->arch).text);
  ferry_hash_add_text(&source.key, observer ? observer : "");
  ferry_hash_add(&source.key, image->bytes.data, image->bytes.size);
  return source;
}

static ferry_status run_compiler(const struct ferry_strings *command) {
  struct ferry_buffer errors = {0};
  struct ferry_process process = {
      .argv = command->items, .output = &errors, .errors = &errors, .no_input = true};
  ferry_status status = ferry_process_run(&process);
  while (errors.size && errors.data[errors.size - 1] == '\n')
    errors.data[--errors.size] = 0;
  if (status && errors.size) {
    const char *own = ferry_after_prefix(errors.data, "ferry: error: ");
    ferry_status_free(status);
    status = ferry_fail(FERRY_COMPILE, "%s", own ? own : errors.data);
  }
  ferry_buffer_free(&errors);
  return status;
}

static ferry_status compile(const struct ferry_unit_source *source, const char *const *options,
                            struct ferry_buffer *out_contents) {
  FERRY_AUTO_FREE char *folder = NULL;
  FERRY_TRY(ferry_directory_temporary(&folder));
  FERRY_AUTO_FREE char *compiler = ferry_layout_path("lib/ferry/ferry-compiler");
  FERRY_AUTO_FREE char *input = ferry_format("%s/image.bc", folder);
  FERRY_AUTO_FREE char *output = ferry_format("%s/unit.so", folder);
  struct ferry_arch_name arch = ferry_arch_name(&source->image.arch);
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, compiler, "lower", input, "--arch", arch.text, "-o", output);
  ferry_strings_add_all(&command, options);
  ferry_status status =
      ferry_file_write(input, source->image.bytes.data, source->image.bytes.size, 0600);
  if (!status)
    status = run_compiler(&command);
  if (!status)
    status = ferry_file_read(output, out_contents);
  ferry_strings_free(&command);
  ferry_directory_remove(folder);
  return status;
}

/* Null if the file is open already, since its variables would then be shared. */
static void *open_afresh(const char *path) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  void *known = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  void *handle = known ? NULL : dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (known)
    dlclose(known);
  pthread_mutex_unlock(&lock);
  return handle;
}

/* The path names this process by its id, so that a debugger can read the file too. */
static ferry_status open_copy(const struct ferry_buffer *contents, struct ferry_unit *unit) {
  unit->copy = memfd_create("ferry-unit", MFD_CLOEXEC);
  if (unit->copy < 0 ||
      write(unit->copy, contents->data, contents->size) != (ssize_t)contents->size)
    return ferry_fail_errno("cannot keep compiled code in memory");
  FERRY_AUTO_FREE char *path = ferry_format("/proc/%d/fd/%d", getpid(), unit->copy);
  if ((unit->handle = open_afresh(path)))
    return NULL;
  const char *cause = dlerror();
  return ferry_fail(FERRY_SYSTEM, "cannot load compiled code: %s", cause ? cause : "it is in use");
}

static ferry_status open_or_compile(const struct ferry_unit_source *source, struct ferry_hash key,
                                    const char *const *options, struct ferry_unit *unit,
                                    struct ferry_buffer *contents) {
  FERRY_AUTO_FREE char *cached = ferry_cache_find(key, UNIT_SUFFIX);
  if (cached && (unit->handle = open_afresh(cached)))
    return NULL;
  if (cached && ferry_cache_read(key, UNIT_SUFFIX, contents))
    return open_copy(contents, unit);
  if (ferry_cache_read(key, REASON_SUFFIX, contents))
    return NULL;
  FERRY_TRY(compile(source, options, contents));
  bool built = ferry_after_prefix(ferry_buffer_text(contents), ELFMAG);
  FERRY_AUTO_FREE char *stored =
      ferry_cache_store(key, built ? UNIT_SUFFIX : REASON_SUFFIX, ferry_buffer_bytes(contents));
  if (!built || (stored && (unit->handle = open_afresh(stored))))
    return NULL;
  return open_copy(contents, unit);
}

/* Both kinds of unit start with the address of their services. */
static ferry_status open_unit(const struct ferry_unit_source *source, const char *const *options,
                              const char *symbol, struct ferry_unit *unit, char **out_reason) {
  struct ferry_hash key = source->key;
  for (const char *const *option = options; *option; option++)
    ferry_hash_add_text(&key, *option);
  *unit = (struct ferry_unit){.copy = -1};
  struct ferry_buffer contents = {0};
  ferry_status status = open_or_compile(source, key, options, unit, &contents);
  if (unit->handle && (unit->root = dlsym(unit->handle, symbol)))
    ferry_services_fill(*(struct ferry_services **)unit->root);
  else if (!status && !unit->handle && out_reason)
    *out_reason = ferry_strdup(ferry_buffer_text(&contents));
  else if (!status)
    status = ferry_fail(FERRY_MALFORMED, "compiled code lacks %s; run 'ferry cache clear'", symbol);
  if (status)
    ferry_unit_close(unit);
  ferry_buffer_free(&contents);
  return status;
}

ferry_status ferry_unit_open_module(const struct ferry_unit_source *source,
                                    struct ferry_unit *out_unit) {
  const char *const options[] = {ferry_virtual_observer ? "--observer" : NULL,
                                 ferry_virtual_observer ? ferry_virtual_observer->name : NULL,
                                 NULL};
  return open_unit(source, options, FERRY_MODULE_UNIT_SYMBOL, out_unit, NULL);
}

ferry_status ferry_unit_open_kernel(const struct ferry_unit_source *source, const char *kernel,
                                    const uint32_t block[3], struct ferry_unit *out_unit,
                                    char **out_reason) {
  FERRY_AUTO_FREE char *shape = ferry_format("%u,%u,%u", block[0], block[1], block[2]);
  const char *const options[] = {"--kernel", kernel, "--block", shape, NULL};
  return open_unit(source, options, FERRY_KERNEL_UNIT_SYMBOL, out_unit, out_reason);
}

bool ferry_unit_holds(const struct ferry_unit *unit, const void *address) {
  Dl_info own, other;
  return dladdr(unit->root, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

void ferry_unit_close(struct ferry_unit *unit) {
  if (unit->handle)
    dlclose(unit->handle);
  if (unit->copy >= 0)
    close(unit->copy);
  *unit = (struct ferry_unit){.copy = -1};
}
