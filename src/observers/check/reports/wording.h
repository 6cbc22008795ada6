/* The phrases that reports share. Returned text is kept for good. */
#pragma once

#include "observers/check/reports/findings.h"

/* Whether a finding of the running thread is to be reported. In a trial it does not return. */
bool ferry_may_report(void);
/* Opens a report about the running launch, or gives null if `place` has had one for this rule. */
struct report *ferry_report_in_kernel(enum rule rule, uint32_t place, const char *subject,
                                      const char *title);

/* "atomic write" */
const char *ferry_say_access(enum access_kind kind, uint32_t site_flags);
/* "kernel scan", "cudaMemcpy" or "the host" */
const char *ferry_say_kernel(const char *symbol);
const char *ferry_say_agent(struct trail trail);
/* "4 bytes" */
const char *ferry_say_bytes(size_t count);
/* "thread 3 of block (1,2)", of the running launch */
const char *ferry_say_thread(const struct block_record *block, uint32_t thread);
/* The same, with " in kernel NAME". */
const char *ferry_say_thread_in_kernel(const struct thread *thread);
/* "shared memory" */
const char *ferry_say_memory(const struct region *region);

/* After `subject`, says where `address` lies against the region, and where that was made and freed.
 * Without a subject it leaves out the address. */
void ferry_note_region(struct report *report, const char *subject, const struct region *region,
                       uintptr_t address);

/* Says that nothing has set the region, and how to. */
void ferry_hint_at_definition(struct report *report, const struct region *region);

bool ferry_is_openmp(const char *kernel);
bool ferry_is_mapped(const struct region *region);
