/* A binary is a shared object that ferry-compiler makes from a part of an image, for the virtual
 * GPU. Binaries live only in the cache, under a key that covers the compiler, so this may change.
 *
 * A module has one binary for its core: the variables, the library functions that are too large to
 * copy, and the functions whose address is taken. Other binaries hold some kernels as code for
 * fibers, or one kernel as code for lanes in one block shape. They reach the core through
 * `symbols` in struct ferry_block_state, which has an address for each of their imports.
 *
 * Every member has 64 bits, which makes these structs simple to emit. */
#pragma once

#include "abi/lowered.h"

#define FERRY_BINARY_SYMBOL "__ferry_binary"

enum { FERRY_PURE_ADDRESS = 'a' };

struct ferry_binary_kernel {
  const char *name;
  ferry_entry *entry;  /* runs one thread on a fiber, or one block on lanes */
  const char *refusal; /* the unsupported operation that it reaches, or null */
  const char *remark;  /* how it runs on lanes; null for fibers */
  /* A letter for each eight bytes of the arguments: FERRY_PURE_ADDRESS for a word that the kernel
   * uses only as an address. It may end early, or be null. */
  const char *pure_addresses;
  uint64_t dynamic_offset, flags;
  uint64_t lines_key; /* the low half of the outline's, when this was compiled */
};

struct ferry_binary_symbol {
  const char *name;
  void *address;
  uint64_t size; /* of a variable */
};

struct ferry_binary {
  struct ferry_services *services; /* for the back end to fill */
  const void *description;         /* for the observer, or null */
  /* These two are sorted by name. */
  const struct ferry_binary_kernel *kernels;
  const struct ferry_binary_symbol *exports;
  const char *const *imports;
  uint64_t kernel_count, export_count, import_count;
};
