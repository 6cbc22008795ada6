/* One execution of a target, target data or target update directive.
 *
 * Each step (enter, exit, update) changes the table at once under its lock, and notes the copies
 * that follow from that. It makes them with the lock released, so other threads go on meanwhile. A
 * step waits for busy mappings only before it has changed anything, so steps cannot deadlock. */
#pragma once

#include "api/openmp/device.h"
#include "support/alloc.h"

/* A list item, or a part of one that its mapper named. */
struct ferry_omp_item {
  uintptr_t base, begin;
  size_t size;
  uint64_t type;
  const char *name;
  int32_t clause;                    /* its index in the clauses, or -1 for a mapper's part */
  const struct ferry_omp_gaps *gaps; /* the bytes of its range that it names, or null for all */
  bool only_address;                 /* it maps nothing itself; a mapper's parts may */
  bool has_members;
  bool is_descriptor; /* of a Fortran array */
  bool unmapped;      /* entering found nothing for it, so leaving has nothing to undo */
  struct ferry_omp_mapping *mapping; /* valid within a step; for firstprivate, until the end */
  /* Where the part starts that it made do with, if that is past its own start; else 0. By the end,
   * another mapping may lie before that. */
  uintptr_t counted_at;
  void *device_base; /* set by entering */
};

struct ferry_omp_transfer {
  struct ferry_omp_mapping *mapping;
  uintptr_t host;
  size_t size;
  bool to_device;
  const char *action, *name;
  char *staging; /* stands in for the host memory where that has attached pointers */
};

struct ferry_omp_pin {
  struct ferry_omp_mapping *mapping;
  bool made_busy, remove;
};

/* Finished constructs are kept, with their queue and their memory, for the device's next one. */
struct ferry_omp_construct {
  struct ferry_omp_device *device;
  struct ferry_queue *queue;
  ferry_omp_location at;
  const void *caller;
  uint64_t step; /* tells this step's marks on mappings from older ones */
  FERRY_LIST(struct ferry_omp_item) items;
  FERRY_LIST(struct ferry_omp_transfer) transfers;
  FERRY_LIST(struct ferry_omp_pin) pins;
  FERRY_LIST(void *) arguments;
  /* Device memory: a launch environment, with room for a reduction's records after it. */
  void *launch_environment;
  size_t record_bytes;
  uint64_t mapper_modifiers;
  struct ferry_omp_construct *next_spare;
};

/* `clauses` may be null. */
ferry_status ferry_omp_construct_begin(struct ferry_omp_device *device, ferry_omp_location at,
                                       const void *caller, const struct ferry_omp_clauses *clauses,
                                       struct ferry_omp_construct **out_construct);
void ferry_omp_construct_end(struct ferry_omp_construct *construct);
/* Gives back what the finished constructs hold of the devices. */
ferry_status ferry_omp_constructs_release(void);

/* items.c */
struct ferry_omp_item ferry_omp_clause_item(const struct ferry_omp_clauses *clauses, int32_t index);
ferry_status ferry_omp_construct_add_clauses(struct ferry_omp_construct *construct,
                                             const struct ferry_omp_clauses *clauses);
/* Lets items that lie in each other's gaps share a mapping. They must then end together. */
void ferry_omp_construct_join_gaps(struct ferry_omp_construct *construct);
/* Adds the item, and the parts that its mapper names. `mapper` may be null. */
ferry_status ferry_omp_construct_add(struct ferry_omp_construct *construct,
                                     struct ferry_omp_item item, ferry_omp_mapper *mapper);
/* For a mapper, whose handle is the construct. */
void ferry_omp_construct_add_part(struct ferry_omp_construct *construct, void *base, void *begin,
                                  int64_t size, uint64_t type, const char *name);

/* An origin with room for its texts, which are filled in only where somebody reads them. */
struct ferry_omp_origin {
  struct ferry_origin origin;
  struct ferry_omp_text variable, location;
};
const struct ferry_origin *ferry_omp_origin(const struct ferry_omp_construct *construct,
                                            const char *action, const char *name,
                                            struct ferry_omp_origin *storage);

/* The steps. */
ferry_status ferry_omp_enter(struct ferry_omp_construct *construct);
/* After a target region's own entry, `present` is not checked again. */
ferry_status ferry_omp_exit(struct ferry_omp_construct *construct, bool after_entry);
/* This one adds the items itself. */
ferry_status ferry_omp_update(struct ferry_omp_construct *construct,
                              const struct ferry_omp_clauses *clauses);
ferry_status ferry_omp_launch(struct ferry_omp_construct *construct, const void *region,
                              const struct ferry_omp_kernel_arguments *arguments);
