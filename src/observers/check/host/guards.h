/* Finds the host using pinned or managed memory that queued work is still using.
 *
 * Such memory is mapped twice. The program has one mapping, and kernels and copies use the other.
 * From the end of an operation until the host waits for it, the program's pages that it used are
 * protected, so the host's access faults. */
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
/* Lifts the guards of the operations that the host has waited for, or else all. */
void ferry_guards_lift(bool all);

/* For a fault in a live region. It opens the page, and gives the mark that the access races with,
 * or null if there is none at that byte. */
const struct mark *ferry_guard_fault(struct region *region, uintptr_t address);
