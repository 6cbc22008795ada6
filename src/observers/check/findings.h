/* One function for each thing that the checker can find. Each words a report, unless its source
 * location already has one. */
#pragma once

#include "observers/check/races.h"
#include "observers/check/report.h"

enum { NULL_PAGE_SIZE = 1 << 16 };

/* An access that the running thread tries to make. */
struct attempt {
  uint32_t place;
  uintptr_t address;
  size_t size;
  bool writes;
};

/* --- Memory. A `region` is the one that was probably meant, or null. */

void ferry_found_bad_address(const struct attempt *attempt, const struct region *region);
void ferry_found_misaligned(const struct attempt *attempt, uint32_t alignment,
                            const struct region *region);
/* Waits for ferry_found_flush: a missing barrier shows as this first, and as a race only later. */
void ferry_found_undefined(uint32_t read, uint32_t use, const struct region *region);
void ferry_found_flush(void);
void ferry_found_bad_free(uintptr_t address, struct trail trail);
void ferry_found_bad_copy(uintptr_t address, size_t size, bool writes, struct trail trail,
                          const struct region *region);
/* `callers` are return addresses; the first is that of the access. */
void ferry_found_host_access(uintptr_t address, void *const *callers, size_t count);
void ferry_found_leaks(void);

/* --- Threads. */

void ferry_found_race(const struct access *access, size_t offset, cell other, bool other_atomic);
void ferry_found_divergent_barrier(const struct thread *present, const struct thread *stranger);
void ferry_found_absent_lane(const struct thread *present, const struct thread *absent);
void ferry_found_unnamed_lane(const struct thread *thread, uint64_t mask);
void ferry_found_absent_source(uint32_t shuffle, uint32_t use);
void ferry_found_deadlock(const struct thread *thread);
