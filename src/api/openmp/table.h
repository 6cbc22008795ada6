/* A device's mappings: which host memory has a copy there, and who keeps it. */
#pragma once

#include "api/openmp/report.h"
#include "support/ranges.h"

#include <pthread.h>

enum { COUNT_DYNAMIC, COUNT_HOLD };

struct ferry_omp_mapping {
  struct ferry_range host;
  uintptr_t host_base; /* the variable or pointer that the mapped section was taken from */
  char *device;
  int device_number;
  void *allocation; /* null if the memory is a global's or the user's */
  /* ompx_hold counts apart, so that `delete` cannot end it. */
  uint64_t references[2];
  bool permanent;
  /* Pointers within it that were given a device address. Copies leave them alone. */
  struct ferry_ranges attachments;

  /* A construct copies with the table unlocked. It pins the mappings involved, which keeps their
   * memory, and marks busy those whose contents nobody else may rely on yet. */
  uint32_t pins;
  bool busy, removed;
  /* The last construct that made it, counted each kind of reference, and queued a copy. */
  uint64_t made_by, counted_by[2], copied_by;
  size_t last_transfer;

  const struct ferry_omp_gaps *gaps; /* those of the item that made it */
  const char *name;
  ferry_omp_location made_at;
};

struct ferry_omp_attachment {
  struct ferry_range pointer;
  void *device_value;
};

struct ferry_omp_table {
  pthread_mutex_t lock; /* guards the table and its mappings, for every function below */
  pthread_cond_t idle;  /* signalled when mappings stop being busy */
  struct ferry_ranges mappings;
  size_t busy_count;
  uint64_t last_construct;
};

/* The first mapping that overlaps the range. For size 0, the one that a pointer with that value
 * belongs to: it may also lie between a section and its base (OpenMP 5.2, 5.8.6). */
struct ferry_omp_mapping *ferry_omp_table_find(const struct ferry_omp_table *table, uintptr_t begin,
                                               size_t size);
struct ferry_omp_mapping *ferry_omp_table_containing(const struct ferry_omp_table *table,
                                                     uintptr_t begin, size_t size);
/* The first mapping that starts at or after `address`. */
struct ferry_omp_mapping *ferry_omp_table_next(const struct ferry_omp_table *table,
                                               uintptr_t address);
/* Adds a mapping that no construct ends, of device memory that stays its owner's. */
struct ferry_omp_mapping *ferry_omp_table_add_permanent(struct ferry_omp_table *table,
                                                        const void *host, size_t size, void *device,
                                                        const char *name);
/* Takes the mapping out of the table, and frees it unless it is pinned. */
ferry_status ferry_omp_table_remove(struct ferry_omp_table *table,
                                    struct ferry_omp_mapping *mapping);
void ferry_omp_table_print(const struct ferry_omp_table *table, int device, ferry_omp_location at);

/* For one that is in no table. */
ferry_status ferry_omp_mapping_free(struct ferry_omp_mapping *mapping);
/* Returns whether that changed the pointer's device value. */
bool ferry_omp_mapping_attach(struct ferry_omp_mapping *mapping, uintptr_t pointer, void *value);
/* The first attached pointer that overlaps [begin, end). */
const struct ferry_omp_attachment *
ferry_omp_mapping_attachment(const struct ferry_omp_mapping *mapping, uintptr_t begin,
                             uintptr_t end);
/* "'a[0:n]' (400 bytes at 0x1000), mapped at file.c:12:3". Free it. */
char *ferry_omp_mapping_describe(const struct ferry_omp_mapping *mapping);

static inline uintptr_t ferry_omp_mapping_end(const struct ferry_omp_mapping *mapping) {
  return mapping->host.start + mapping->host.size;
}

static inline bool ferry_omp_mapping_contains(const struct ferry_omp_mapping *mapping,
                                              uintptr_t begin, size_t size) {
  return begin >= mapping->host.start && begin + size <= ferry_omp_mapping_end(mapping);
}

/* `host` may lie outside the mapping, as a section's base does. */
static inline void *ferry_omp_translate(const struct ferry_omp_mapping *mapping, uintptr_t host) {
  return (void *)((uintptr_t)mapping->device + (host - mapping->host.start));
}
