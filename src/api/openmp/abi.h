/* The data that clang 22's host code passes to the __tgt_ functions. */
#pragma once

#include "abi/openmp.h"

#include <stddef.h>

typedef const struct ferry_omp_ident *ferry_omp_location;

enum ferry_omp_map_bits : uint64_t {
  MAP_TO = 0x1,
  MAP_FROM = 0x2,
  MAP_ALWAYS = 0x4,
  MAP_DELETE = 0x8,
  MAP_POINTER_AND_OBJECT = 0x10, /* the base is the address of a pointer, to be attached */
  MAP_KERNEL_ARGUMENT = 0x20,
  MAP_RETURN_ADDRESS = 0x40, /* use_device_ptr or use_device_addr */
  MAP_FIRSTPRIVATE = 0x80,
  MAP_LITERAL = 0x100, /* passed by value; with MAP_POINTER_AND_OBJECT, a lambda's capture */
  MAP_IMPLICIT = 0x200,
  MAP_CLOSE = 0x400,
  MAP_PRESENT = 0x1000,
  MAP_HOLD = 0x2000,
  MAP_ATTACH =
      0x4000, /* maps nothing: the base is the address of a pointer, the begin its target */
  MAP_STRIDED = 1ull << 44,
  MAP_MEMBER_OF = 0xffffull << FERRY_OMP_MEMBER_OF_SHIFT,
};

/* The index of the enclosing struct's item, or -1. */
static inline int32_t ferry_omp_struct_of(uint64_t type) {
  return (int32_t)(type >> FERRY_OMP_MEMBER_OF_SHIFT) - 1;
}

typedef void ferry_omp_mapper(void *handle, void *base, void *begin, int64_t size, uint64_t type,
                              const char *name);

/* A construct's list items, as parallel arrays. `names` and `mappers` may be null. A name is
 * ";expression;file;line;column;;". */
struct ferry_omp_clauses {
  int32_t count;
  void **bases, **begins;
  const int64_t *sizes;
  const uint64_t *types;
  const char *const *names;
  ferry_omp_mapper *const *mappers;
};

enum { FERRY_OMP_ARGUMENTS_VERSION = 3, KERNEL_NOWAIT = 0x1 };
struct ferry_omp_kernel_arguments {
  uint32_t version, count;
  void **bases, **begins;
  const int64_t *sizes;
  const uint64_t *types;
  const char *const *names;
  ferry_omp_mapper *const *mappers;
  uint64_t trip_count, flags;
  int32_t teams[3], threads[3]; /* 0: not given. Teams are -1 without a teams construct. */
  uint32_t dynamic_shared_bytes;
};

/* The flags of an offload entry, and what a `requires` entry may ask for. */
enum { ENTRY_INDIRECT = 0x8, ENTRY_REQUIRES = 0x10, ENTRY_VIRTUAL_TABLE = 0x20 };
enum { REQUIRES_UNIFIED_SHARED_MEMORY = 0x8 };
