/* What the host does to memory. These are hooks of observers/observer.h. */
#pragma once

#include "observers/observer.h"

/* memory.c */
ferry_status ferry_checked_allocate(const struct ferry_observed_device *device,
                                    enum ferry_memory_kind kind, size_t size,
                                    const struct ferry_origin *origin, void **out_address);
ferry_status ferry_checked_release(const struct ferry_observed_device *device,
                                   enum ferry_memory_kind kind, void *address,
                                   const struct ferry_origin *origin);
void ferry_checked_refused_release(void *address, const struct ferry_origin *origin);
void ferry_checked_pinned(void *address, size_t size);
void ferry_checked_unpinned(void *address);

/* transfers.c. For the last three the caller holds the checker's lock. */
void ferry_checked_queuing_copy(struct ferry_copy *copy);
ferry_status ferry_checked_copy(const struct ferry_observed_device *device,
                                const struct ferry_copy *copy);
ferry_status ferry_checked_fill(const struct ferry_observed_device *device,
                                const struct ferry_fill *fill);
ferry_status ferry_checked_work(const struct ferry_work *work);
