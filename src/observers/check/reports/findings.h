/* One function for each thing that the checker can find. Each words a report, unless its source
 * location already has one. Those for a running thread end its trial, if it is in one. */
#pragma once

#include "observers/check/host/buffers.h"
#include "observers/check/kernel/mbarriers.h"
#include "observers/check/kernel/races.h"
#include "observers/check/reports/report.h"

enum { NULL_PAGE_SIZE = 1 << 16 };

/* An access that the running thread tries to make. */
struct attempt {
  uint32_t place;
  uintptr_t address;
  size_t size;
  bool writes;
};

/* What a report tells of mapped data, whose region may be gone. */
struct mapping_story {
  const char *name;
  struct trail mapped, unmapped;
  bool reported;
};

/* Whether OpenMP did it to begin or to end a mapping. */
bool ferry_is_map(const struct ferry_origin *origin);

/* --- Memory. A `region` is the one that was probably meant, or null. */

void ferry_found_bad_address(const struct attempt *attempt, const struct region *region);
/* For shared memory of another block of the cluster, which is not running. */
void ferry_found_absent_block(const struct attempt *attempt);
void ferry_found_misaligned(const struct attempt *attempt, uint32_t alignment,
                            const struct region *region);
/* Waits for ferry_found_flush: a missing barrier shows as this first, and as a race only later. */
void ferry_found_undefined(uint32_t read, uint32_t use);
void ferry_found_flush(void);
void ferry_found_stale_device(const struct access *read);
void ferry_found_bad_free(uintptr_t address, struct trail trail);
void ferry_found_leaks(void);

/* --- Threads. */

void ferry_found_race(const struct access *access, size_t offset, cell other, bool other_atomic,
                      enum race_cause cause);
void ferry_found_divergent_barrier(const struct thread *present, const struct thread *stranger);
void ferry_found_absent_lane(const struct thread *present, const struct thread *absent);
void ferry_found_unnamed_lane(const struct thread *thread, uint64_t mask);
void ferry_found_absent_source(uint32_t shuffle, uint32_t use);
void ferry_found_deadlock(const struct thread *thread);
void ferry_found_long_wait(const struct thread *thread, unsigned seconds);
void ferry_found_early_access(const struct access *access, const struct thread *owner,
                              const struct async_copy *copy);
/* `barrier` is null if there has been none at that address. */
void ferry_found_bad_mbarrier(const struct access *access, const struct mbarrier *barrier,
                              enum mbarrier_misuse misuse);

/* --- The host, and whole operations. */

void ferry_found_clash(const struct clash *clash);
void ferry_found_host_race(const struct region *region, uintptr_t address, const struct mark *mark,
                           struct trail trail);
/* For an address in the arena that the host cannot use. */
void ferry_found_host_access(uintptr_t address, struct trail trail);
void ferry_found_stale_host(const struct mapping_story *story, size_t offset, size_t size,
                            struct trail trail);
void ferry_found_bad_copy(uintptr_t address, size_t size, bool writes, struct trail trail,
                          const struct region *region);
void ferry_found_host_overrun(struct trail trail, size_t size, struct host_buffer buffer);
void ferry_found_undefined_input(struct trail trail, const struct region *region, size_t offset);
void ferry_found_wrong_direction(struct trail trail, const char *stated, const char *actual);
/* Gives false if the user has suppressed it. */
bool ferry_found_unread_error(struct trail trail, const char *error, bool has_result);
