/* What entering, leaving and updating have in common: the lock, pins and copies. */
#pragma once

#include "api/openmp/construct.h"

/* Runs `plan` with the table locked and none of the items' mappings busy, then makes its copies. */
ferry_status ferry_omp_run_step(struct ferry_omp_construct *construct,
                                ferry_status (*plan)(struct ferry_omp_construct *));

/* The rest is for a plan. */

/* Keeps other threads from the mapping until the copies are done, and then removes it if asked. */
void ferry_omp_claim(struct ferry_omp_construct *construct, struct ferry_omp_mapping *mapping,
                     bool remove);

/* Copies the part of the range that lies within the mapping. */
void ferry_omp_plan_copy(struct ferry_omp_construct *construct, struct ferry_omp_transfer transfer);
/* The same for the bytes that an item names. */
void ferry_omp_plan_item_copy(struct ferry_omp_construct *construct,
                              const struct ferry_omp_item *item, struct ferry_omp_mapping *mapping,
                              bool to_device, const char *action);

/* The error for a `present` modifier that does not hold. */
ferry_status ferry_omp_fail_absent(const struct ferry_omp_construct *construct,
                                   const struct ferry_omp_item *item);

/* Whether the item stands for memory that is to be looked up in the table, and counted. */
static inline bool ferry_omp_item_maps(const struct ferry_omp_item *item) {
  return !(item->type & (MAP_LITERAL | MAP_FIRSTPRIVATE | MAP_ATTACH)) && !item->only_address;
}
