/* The phrases that reports share. Returned text is kept for good. */
#pragma once

#include "observers/check/findings.h"

static inline struct trail ferry_at(uint32_t place) { return (struct trail){.place = place}; }

const char *ferry_phrase(const char *format, ...) FERRY_PRINTF(1, 2);
/* "4 bytes" */
const char *ferry_say_bytes(size_t count);
/* "thread 3 of block (1,2)" */
const char *ferry_say_thread(const struct block_record *block, uint32_t thread);
/* The same, with " in kernel NAME". */
const char *ferry_say_thread_in_kernel(const struct thread *thread);
/* "shared memory" */
const char *ferry_say_memory(const struct region *region);

/* After `subject`, says where `address` lies against the region, and where that was made and freed.
 */
void ferry_note_region(struct report *report, const char *subject, const struct region *region,
                       uintptr_t address);

bool ferry_is_openmp(const struct launch *launch);
bool ferry_is_mapped(const struct region *region);
