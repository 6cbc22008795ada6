/* Finds reads of stale copies, for memory that OpenMP maps: the host reads data that a kernel has
 * since changed on the device, or the other way round. That needs the host's loads and stores, so
 * it is done only for programs that were built with --check. */
#pragma once

#include "observers/check/regions.h"

void ferry_mirrors_start(void);

/* A region with a `host` has been made, or is about to be freed. */
void ferry_mirror_create(struct region *region);
void ferry_mirror_unmap(struct region *region, struct trail trail);

/* These three take a region with a `mirror`. A copy has `partner` as its other side. */
void ferry_mirror_copied(const struct region *region, size_t offset, size_t size,
                         const void *partner, bool to_device);
void ferry_mirror_device_writes(const struct region *region, size_t offset, size_t size);
bool ferry_mirror_device_is_stale(const struct region *region, size_t offset, size_t size);

void ferry_mirrors_host_access(const void *address, size_t size, bool writes, const void *caller);
void ferry_mirrors_host_frees(const void *address, size_t size);
