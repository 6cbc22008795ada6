#include "backends/virtual/zone.h"

#include "backends/virtual/observe.h"
#include "support/alloc.h"
#include "support/ranges.h"
#include "support/text.h"
#include "support/thread.h"

#include <sys/mman.h>
#include <unistd.h>

/* Linux puts programs, heaps and libraries above 2^46 or in the first gigabytes. */
#define ZONE_START ((uintptr_t)0x28 << 40)
#define ZONE_END ((uintptr_t)0x30 << 40)
#define MARGIN ((uintptr_t)4 << 40)

enum { NO_KEY = -1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_ranges mappings;
static uintptr_t cursor = ZONE_START;
static atomic_bool has_strays;
static atomic_int key = NO_KEY;
static atomic_bool is_open;

/* An observer reads device memory at times of its own. */
static void allocate_key(void) {
  if (!ferry_virtual_observer && !ferry_env_flag("FERRY_HOST_MEMORY"))
    key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
}

/* Addresses are used again only when the zone runs out, so a use of freed memory tends to fault. */
static uintptr_t choose_address(size_t size) {
  if (cursor + size > ZONE_END)
    cursor = ZONE_START;
  for (;;) {
    const struct ferry_range *last = ferry_ranges_floor(&mappings, cursor + size - 1);
    if (!last || last->start + last->size <= cursor)
      break;
    cursor = last->start + last->size;
  }
  cursor += size;
  return cursor - size;
}

static char *map_aligned(uintptr_t wanted, size_t size, bool sparse) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | (sparse ? MAP_NORESERVE : 0);
  char *start = mmap((void *)wanted, size + FERRY_HUGE_PAGE, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  size_t before = -(uintptr_t)start % FERRY_HUGE_PAGE;
  if (before)
    munmap(start, before);
  munmap(start + before + size, FERRY_HUGE_PAGE - before);
  return start + before;
}

static bool is_near_zone(uintptr_t address) {
  return address >= ZONE_START - MARGIN && address < ZONE_END + MARGIN;
}

void *ferry_zone_map(size_t size, bool device_only, bool sparse) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, allocate_key);
  pthread_mutex_lock(&lock);
  char *start = map_aligned(choose_address(size + FERRY_HUGE_PAGE), size, sparse);
  if (start) {
    struct ferry_range *mapping = ferry_alloc(1, sizeof *mapping);
    *mapping = (struct ferry_range){.start = (uintptr_t)start, .size = size};
    ferry_ranges_insert(&mappings, mapping);
    if (!is_near_zone((uintptr_t)start))
      has_strays = true;
    if (device_only && key != NO_KEY && !is_open)
      pkey_mprotect(start, size, PROT_READ | PROT_WRITE, key);
  }
  pthread_mutex_unlock(&lock);
  return start;
}

void ferry_zone_unmap(void *start) {
  pthread_mutex_lock(&lock);
  struct ferry_range *mapping = ferry_ranges_find(&mappings, (uintptr_t)start);
  ferry_ranges_remove(&mappings, mapping);
  munmap(start, mapping->size);
  pthread_mutex_unlock(&lock);
  free(mapping);
}

bool ferry_zone_excludes(const void *address) {
  return !is_near_zone((uintptr_t)address) && !has_strays;
}

int ferry_zone_enter(void) {
  if (key == NO_KEY)
    return 0;
  int rights = pkey_get(key);
  pkey_set(key, 0);
  return rights;
}

void ferry_zone_leave(int rights) {
  if (rights)
    pkey_set(key, rights);
}

void ferry_zone_open(void) {
  if (is_open)
    return;
  pthread_mutex_lock(&lock);
  const struct ferry_range *mapping = ferry_ranges_ceiling(&mappings, 0);
  for (; mapping && key != NO_KEY; mapping = ferry_ranges_ceiling(&mappings, mapping->start + 1))
    pkey_mprotect((void *)mapping->start, mapping->size, PROT_READ | PROT_WRITE, 0);
  is_open = true;
  pthread_mutex_unlock(&lock);
}

void ferry_zone_explain_fault(const siginfo_t *info) {
  static const char text[] =
      "ferry: error: host code has touched device memory; copy it to the host or use managed "
      "memory ('ferry run --check' gives the line, and FERRY_HOST_MEMORY=1 allows it)\n";
  if (info->si_code == SEGV_PKUERR && (int)info->si_pkey == key)
    (void)!write(STDERR_FILENO, text, sizeof text - 1);
}
