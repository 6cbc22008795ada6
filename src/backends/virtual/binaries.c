#include "backends/virtual/binaries.h"

#include "backends/virtual/observe.h"
#include "backends/virtual/worker.h"
#include "support/cache.h"
#include "support/layout.h"
#include "support/symbols.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BINARY_SUFFIX "so"
#define REASON_SUFFIX "fibers"
#define OUTLINED_SUFFIX "bc"

static ferry_status add_outline(struct ferry_binary_source *source) {
  struct ferry_hash key = source->key;
  ferry_hash_add(&key, source->bitcode.data, source->bitcode.size);
  if (!ferry_cache_read(key, OUTLINED_SUFFIX, &source->storage)) {
    struct ferry_request request = {.kind = FERRY_REQUEST_OUTLINE, .arch = source->arch.text};
    struct ferry_reply reply;
    ferry_status status =
        ferry_request_run(request, "device code", source->bitcode, &source->storage, &reply);
    ferry_reply_free(&reply);
    FERRY_TRY(status);
    free(ferry_cache_store(key, OUTLINED_SUFFIX, ferry_buffer_bytes(&source->storage)));
  }
  source->bitcode = ferry_buffer_bytes(&source->storage);
  if (!ferry_outline_read(source->bitcode, &source->outline))
    return ferry_fail(FERRY_MALFORMED, "ferry-compiler is of another version; install ferry again");
  return NULL;
}

ferry_status ferry_source_open(const struct ferry_image *image,
                               struct ferry_binary_source *source) {
  *source =
      (struct ferry_binary_source){.arch = ferry_arch_name(&image->arch), .bitcode = image->bytes};
  ferry_layout_hash_compiler(&source->key);
  ferry_host_hash(&source->key);
  ferry_hash_add_text(&source->key, source->arch.text);
  ferry_hash_add_text(&source->key, ferry_virtual_observer ? ferry_virtual_observer->name : "");
  if (ferry_outline_read(source->bitcode, &source->outline))
    return NULL;
  ferry_status status = add_outline(source);
  if (status)
    ferry_source_close(source);
  return status;
}

void ferry_source_close(struct ferry_binary_source *source) {
  ferry_outline_free(&source->outline);
  ferry_buffer_free(&source->storage);
}

/* Leaves `open` empty if the file cannot be loaded, or if it must be private and is open already.
 */
static void open_file(const char *path, bool is_private, struct ferry_open_binary *open) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  void *known = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  if (known && is_private)
    dlclose(known);
  else
    open->handle = known ?: dlopen(path, RTLD_NOW | RTLD_LOCAL);
  open->binary = open->handle ? dlsym(open->handle, FERRY_BINARY_SYMBOL) : NULL;
  if (open->binary && !known)
    ferry_services_fill(open->binary->services);
  pthread_mutex_unlock(&lock);
  if (open->binary)
    ferry_virtual_code_loaded(open->binary->description, open->binary->services);
}

/* The path names this process by its id, so that a debugger can read the file too. */
static ferry_status open_copy(const struct ferry_buffer *contents, struct ferry_open_binary *open) {
  open->copy = memfd_create("ferry-binary", MFD_CLOEXEC);
  ferry_status status = NULL;
  if (open->copy < 0 ||
      write(open->copy, contents->data, contents->size) != (ssize_t)contents->size)
    status = ferry_fail_errno("cannot keep compiled code in memory");
  FERRY_AUTO_FREE char *path = ferry_format("/proc/%d/fd/%d", getpid(), open->copy);
  if (!status)
    open_file(path, true, open);
  if (!status && !open->binary)
    status = ferry_fail(FERRY_SYSTEM, "cannot load compiled code: %s", dlerror() ?: "it is in use");
  if (status)
    ferry_binary_close(open);
  return status;
}

ferry_status ferry_binary_find(struct ferry_hash key, bool is_private,
                               struct ferry_open_binary *open) {
  *open = (struct ferry_open_binary){.copy = -1};
  FERRY_AUTO_FREE char *path = ferry_cache_find(key, BINARY_SUFFIX);
  if (!path)
    return NULL;
  /* An observer keeps state in the code that it watches. */
  open_file(path, is_private || ferry_virtual_observer, open);
  struct ferry_buffer contents = {0};
  ferry_status status = NULL;
  if (!open->binary && ferry_cache_read(key, BINARY_SUFFIX, &contents))
    status = open_copy(&contents, open);
  ferry_buffer_free(&contents);
  return status;
}

bool ferry_binary_is_cached(struct ferry_hash key) {
  FERRY_AUTO_FREE char *path = ferry_cache_find(key, BINARY_SUFFIX);
  return path;
}

static ferry_status store_and_open(struct ferry_hash key, const struct ferry_buffer *contents,
                                   bool is_private, struct ferry_open_binary *open) {
  free(ferry_cache_store(key, BINARY_SUFFIX, ferry_buffer_bytes(contents)));
  FERRY_TRY(ferry_binary_find(key, is_private, open));
  return open->binary ? NULL : open_copy(contents, open);
}

ferry_status ferry_binary_open(const struct ferry_binary_source *source, struct ferry_hash key,
                               const struct ferry_lower_request *asked, const char *subject,
                               struct ferry_open_binary *open, char **out_reason) {
  FERRY_TRY(ferry_binary_find(key, asked->core, open));
  if (open->binary)
    return NULL;
  struct ferry_buffer contents = {0};
  if (out_reason && ferry_cache_read(key, REASON_SUFFIX, &contents)) {
    *out_reason = contents.data;
    return NULL;
  }
  struct ferry_request request = {
      .kind = FERRY_REQUEST_LOWER, .arch = source->arch.text, .lower = *asked};
  request.lower.observer = ferry_virtual_observer ? ferry_virtual_observer->name : NULL;
  FERRY_AUTO_FREE char *readable = isatty(STDERR_FILENO) ? ferry_demangle(subject) : NULL;
  struct ferry_reply reply;
  ferry_status status =
      ferry_request_run(request, readable ?: subject, source->bitcode, &contents, &reply);
  if (!status && reply.outcome == FERRY_OUTCOME_DECLINED && out_reason) {
    *out_reason = ferry_strdup(reply.message);
    struct ferry_bytes reason = {(const uint8_t *)reply.message, strlen(reply.message)};
    free(ferry_cache_store(key, REASON_SUFFIX, reason));
  } else if (!status) {
    status = store_and_open(key, &contents, asked->core, open);
  }
  ferry_reply_free(&reply);
  ferry_buffer_free(&contents);
  return status;
}

bool ferry_binary_holds(const struct ferry_open_binary *open, const void *address) {
  Dl_info own, other;
  return open->binary && dladdr(open->binary, &own) && dladdr(address, &other) &&
         own.dli_fbase == other.dli_fbase;
}

void ferry_binary_close(struct ferry_open_binary *open) {
  if (open->binary)
    ferry_virtual_code_unloading(open->binary->description);
  if (open->handle)
    dlclose(open->handle);
  if (open->copy >= 0)
    close(open->copy);
  *open = (struct ferry_open_binary){.copy = -1};
}
