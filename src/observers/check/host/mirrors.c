/* Only the host's own code is seen, and not that of its libraries. So a read is reported only if
 * the two copies really differ, and the host's still has the value that it had at the last
 * transfer. */
#include "observers/check/host/mirrors.h"

#include "observers/check/lock.h"
#include "observers/check/reports/findings.h"

#include <pthread.h>

/* What is known of each byte. */
enum state {
  UNRELATED,
  TRANSFERRED, /* the device has not written it since the two were made the same */
  DEVICE_NEWER,
};

struct mirror {
  struct ferry_range range; /* of the host's memory */
  struct region *region;    /* null once it is unmapped */
  uint8_t *states;
  char *transferred; /* the host's bytes, as they were at the last transfer */
  /* The device's bytes. Once it is unmapped, they are the mirror's own. */
  char *device;
  size_t stale_bytes; /* once it is unmapped */
  bool listed;
  struct mapping_story story;
};

static bool started;
/* Every access by the host looks here, so this has a lock of its own, and bounds that need none. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_ranges mirrors;
static _Atomic uintptr_t lowest = UINTPTR_MAX, highest;

void ferry_mirrors_start(void) { started = true; }

static const char *host_bytes(const struct mirror *mirror) {
  return (const char *)mirror->range.start;
}

static void destroy(struct mirror *mirror) {
  free(mirror->states);
  free(mirror->transferred);
  if (!mirror->region)
    free(mirror->device);
  free(mirror);
}

/* The host's memory is put to another use. */
static void retire(struct mirror *mirror) {
  ferry_ranges_remove(&mirrors, &mirror->range);
  mirror->listed = false;
  if (mirror->region)
    memset(mirror->states, UNRELATED, mirror->range.size);
  else
    destroy(mirror);
}

/* The last mirror that overlaps the range, or null. */
static struct mirror *find_last(uintptr_t start, size_t size) {
  struct ferry_range *last = size ? ferry_ranges_floor(&mirrors, start + size - 1) : NULL;
  return last && last->start + last->size > start ? (struct mirror *)last : NULL;
}

void ferry_mirrors_host_frees(const void *address, size_t size) {
  pthread_mutex_lock(&lock);
  for (struct mirror *mirror; (mirror = find_last((uintptr_t)address, size));)
    retire(mirror);
  pthread_mutex_unlock(&lock);
}

void ferry_mirror_create(struct region *region) {
  size_t size = region->range.size;
  if (!started)
    return;
  ferry_mirrors_host_frees(region->host, size);
  struct mirror *mirror = ferry_alloc(1, sizeof *mirror);
  *mirror = (struct mirror){.range = {.start = (uintptr_t)region->host, .size = size},
                            .region = region,
                            .states = ferry_alloc(size, 1),
                            .transferred = memcpy(ferry_alloc(size, 1), region->host, size),
                            .device = ferry_region_bytes(region),
                            .listed = true,
                            .story = {.name = region->name, .mapped = region->allocation}};
  region->mirror = mirror;
  pthread_mutex_lock(&lock);
  ferry_ranges_insert(&mirrors, &mirror->range);
  lowest = FERRY_MIN(lowest, mirror->range.start);
  highest = FERRY_MAX(highest, mirror->range.start + size);
  pthread_mutex_unlock(&lock);
}

void ferry_mirror_unmap(struct region *region, struct trail trail) {
  struct mirror *mirror = region->mirror;
  if (!mirror)
    return;
  region->mirror = NULL;
  pthread_mutex_lock(&lock);
  for (size_t i = 0; mirror->listed && i < mirror->range.size; i++)
    mirror->stale_bytes += mirror->states[i] == DEVICE_NEWER;
  if (mirror->stale_bytes) {
    mirror->region = NULL;
    mirror->device = memcpy(ferry_alloc(mirror->range.size, 1), mirror->device, mirror->range.size);
    mirror->story.unmapped = trail;
  } else {
    if (mirror->listed)
      ferry_ranges_remove(&mirrors, &mirror->range);
    destroy(mirror);
  }
  pthread_mutex_unlock(&lock);
}

void ferry_mirror_copied(const struct region *region, size_t offset, size_t size,
                         const void *partner, bool to_device) {
  struct mirror *mirror = region->mirror;
  pthread_mutex_lock(&lock);
  if (mirror->listed && partner == host_bytes(mirror) + offset) {
    memset(mirror->states + offset, TRANSFERRED, size);
    memcpy(mirror->transferred + offset, partner, size);
  } else if (to_device || !ferry_arena_holds((uintptr_t)partner)) {
    /* OpenMP copies a struct with attached pointers by way of other memory. */
    memset(mirror->states + offset, UNRELATED, size);
  }
  pthread_mutex_unlock(&lock);
}

void ferry_mirror_device_writes(const struct region *region, size_t offset, size_t size) {
  memset(region->mirror->states + offset, DEVICE_NEWER, size);
}

static bool all_are(const struct mirror *mirror, size_t offset, size_t size, enum state state) {
  for (size_t i = offset; i < offset + size; i++)
    if (mirror->states[i] != state)
      return false;
  return true;
}

bool ferry_mirror_device_is_stale(const struct region *region, size_t offset, size_t size) {
  const struct mirror *mirror = region->mirror;
  return all_are(mirror, offset, size, TRANSFERRED) &&
         memcmp(mirror->device + offset, host_bytes(mirror) + offset, size) != 0;
}

static bool host_is_stale(const struct mirror *mirror, size_t offset, size_t size) {
  if (memcmp(host_bytes(mirror) + offset, mirror->transferred + offset, size) != 0)
    return false;
  for (size_t i = offset; i < offset + size; i++)
    if (mirror->states[i] == DEVICE_NEWER && mirror->device[i] != mirror->transferred[i])
      return true;
  return false;
}

static void host_writes(struct mirror *mirror, size_t offset, size_t size) {
  for (size_t i = offset; i < offset + size; i++)
    if (mirror->states[i] == DEVICE_NEWER) {
      mirror->states[i] = UNRELATED;
      mirror->stale_bytes -= !mirror->region;
    }
  if (!mirror->region && !mirror->stale_bytes)
    retire(mirror);
}

void ferry_mirrors_host_access(const void *address, size_t size, bool writes, const void *caller) {
  uintptr_t start = (uintptr_t)address, end = start + size;
  if (end <= lowest || start >= highest)
    return;
  struct mapping_story story;
  size_t stale_at = SIZE_MAX;
  pthread_mutex_lock(&lock);
  for (struct mirror *mirror; start < end && (mirror = find_last(start, end - start));) {
    uintptr_t base = mirror->range.start;
    size_t offset = FERRY_MAX(start, base) - base;
    size_t count = FERRY_MIN(end - base, mirror->range.size) - offset;
    end = base;
    if (writes) {
      host_writes(mirror, offset, count);
    } else if (!mirror->story.reported && host_is_stale(mirror, offset, count)) {
      mirror->story.reported = true;
      story = mirror->story;
      stale_at = offset;
    }
  }
  pthread_mutex_unlock(&lock);
  if (stale_at == SIZE_MAX)
    return;
  ferry_checker_lock();
  ferry_found_stale_host(&story, stale_at, size,
                         ferry_trail_here(&(struct ferry_origin){.caller = caller}));
  ferry_checker_unlock();
}
