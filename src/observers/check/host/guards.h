/* Finds the host using pinned or managed memory that queued work is still using.
 *
 * Such memory is mapped twice. The program has one mapping, and kernels and copies use the other.
 * From the end of an operation until the host waits for it, the program's pages that it used are
 * protected, so the host's access faults.
 *
 * Memory that the program has registered has only its one mapping. So its pages are protected only
 * while no operation is running. */
#pragma once

#include "observers/check/history.h"

/* A new region that is mapped in that way, or null if that cannot be had. */
struct region *ferry_guardable_create(enum region_kind kind, size_t size);
/* Unmaps it. The host faults on its addresses from now on. */
void ferry_guardable_destroy(struct region *region);

/* The operation has used all bytes from `start` to `end`. */
void ferry_guard_range(struct operation *operation, struct region *region, size_t start, size_t end,
                       bool writes);
/* Guards what the fresh marks of these chunks, which are in order, show to have been used. */
void ferry_guard_chunks(struct operation *operation, const chunk_list *chunks);
/* Lifts the guards of the operations that the host may know to be done; and those of a region. */
void ferry_guards_lift(void);
void ferry_guards_remove(const struct region *region);

/* Whether registered memory has ever had a guard. Reading this needs no lock. */
extern _Atomic bool ferry_guards_have_registered;
/* Registered memory is open from the first of these calls to the second. They nest. */
void ferry_guards_suspend(void);
void ferry_guards_resume(void);

/* For a fault. Returns whether a guard may have caused it, and then opens the page. It also gives
 * the mark that the access races with, if there is one at that byte. */
bool ferry_guard_fault(struct region *region, uintptr_t address, const struct mark **out_mark);
