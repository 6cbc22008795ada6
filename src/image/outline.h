/* The outline of an image's bitcode: its kernels and symbols, and a key for the content of each
 * kernel. With it the virtual GPU can load a module, and find code in the cache, without LLVM.
 *
 * The link appends it to the bitcode, as a block that LLVM's readers skip. So a tool that rewrites
 * the bitcode drops it. Bitcode with no outline, or with one of another version, gets a new one
 * when it is loaded. */
#pragma once

#include "support/alloc.h"
#include "support/buffer.h"
#include "support/hash.h"

#include <stdbool.h>

/* Raise it when the layout changes, or what the keys or the core cover. */
enum { FERRY_OUTLINE_VERSION = 3 };

/* Compiling a kernel, and running the compiler at all, each take about as long as compiling this
 * many more instructions. */
enum { FERRY_KERNEL_OVERHEAD = 25, FERRY_JOB_OVERHEAD = 600 };

struct ferry_outline_kernel {
  const char *name;
  const uint32_t *parameters; /* an offset and a size for each */
  struct ferry_outline_facts {
    /* Both cover all that the kernel reaches: its code, and where that stands in the source. */
    struct ferry_hash code_key, lines_key;
    uint32_t parameter_count, max_threads, shared_bytes;
    uint32_t size; /* the instructions that it reaches outside the core */
    uint32_t calls_indirectly;
    uint32_t cluster[3]; /* the size that it requires, or zeros */
  } facts;
};

enum ferry_outline_role {
  FERRY_ROLE_VARIABLE,
  FERRY_ROLE_HOST_VARIABLE,    /* one that the host can name */
  FERRY_ROLE_MANAGED_VARIABLE, /* one that the host can also read and write */
  FERRY_ROLE_FUNCTION,
  FERRY_ROLE_TARGET, /* a function whose address is taken */
  FERRY_ROLE_SHARED, /* a shared variable that the core's functions use */
};

/* Something in the core, which is all that a module's kernels must have only one of. */
struct ferry_outline_symbol {
  const char *name;
  uint32_t role;
  uint32_t offset; /* of a shared variable, in every block's memory */
};

static inline bool ferry_outline_host_names(const struct ferry_outline_symbol *symbol) {
  return symbol->role == FERRY_ROLE_HOST_VARIABLE || symbol->role == FERRY_ROLE_MANAGED_VARIABLE;
}

struct ferry_outline {
  struct ferry_outline_header {
    struct ferry_hash core_key;
    uint32_t warp_size;
    uint32_t kernels_in_core; /* they cannot be compiled apart, or would gain nothing by it */
  } header;
  /* Both are sorted by name. */
  FERRY_LIST(struct ferry_outline_kernel) kernels;
  FERRY_LIST(struct ferry_outline_symbol) symbols;
  void *storage; /* of the names and parameters, in an outline that was read */
};

void ferry_outline_append(const struct ferry_outline *outline, struct ferry_buffer *bitcode);
/* False if the bitcode has no sound outline of this version. */
bool ferry_outline_read(struct ferry_bytes bitcode, struct ferry_outline *out_outline);
void ferry_outline_free(struct ferry_outline *outline);

/* Null if there is none. */
const struct ferry_outline_kernel *ferry_outline_kernel(const struct ferry_outline *outline,
                                                        const char *name);
const struct ferry_outline_symbol *ferry_outline_symbol(const struct ferry_outline *outline,
                                                        const char *name);
