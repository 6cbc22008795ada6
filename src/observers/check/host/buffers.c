#include "observers/check/host/buffers.h"

#include "image/elf.h"
#include "observers/check/host/guards.h"
#include "observers/check/lock.h"
#include "observers/check/reports/stacks.h"
#include "support/file.h"
#include "support/ranges.h"
#include "support/symbols.h"
#include "support/table.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

static bool is_mapped(uintptr_t start, uintptr_t end) {
  return msync((void *)start, end - start, MS_ASYNC) == 0 || errno != ENOMEM;
}

static size_t room_in_pages(uintptr_t address, size_t size) {
  size_t page = (size_t)getpagesize();
  uintptr_t first = address / page * page;
  if (is_mapped(first, address + size))
    return size;
  size_t good = 0, bad = (address + size - first + page - 1) / page;
  while (bad - good > 1) {
    size_t middle = (good + bad) / 2;
    if (is_mapped(first, first + middle * page))
      good = middle;
    else
      bad = middle;
  }
  return good ? first + good * page - address : 0;
}

/* --- The C library's heap. A block follows a header of two words. The second is the size of the
 * two together, with flags in its low bits. */

enum { HEADER = 2 * sizeof(size_t), FLAG_BITS = 7, OWN_MAPPING = 2, LEAST_CHUNK = 32 };

static size_t chunk_size(uintptr_t chunk) {
  return ((const size_t *)chunk)[1] & ~(size_t)FLAG_BITS;
}

/* Where the heap that grows by sbrk starts, or 0. */
static uintptr_t heap_start;

static void find_heap(void) {
  struct ferry_strings lines = {0};
  ferry_status_free(ferry_read_lines("/proc/self/maps", &lines));
  for (size_t i = 0; i < lines.count && !heap_start; i++)
    if (ferry_has_suffix(lines.items[i], "[heap]"))
      heap_start = strtoul(lines.items[i], NULL, 16);
  ferry_strings_free(&lines);
}

/* Any data may look like a header, so this walks the heap from its start, for at most `steps`
 * blocks. It finds nothing in the heap of another allocator. */
static size_t walk_to_block(uintptr_t address, size_t size, size_t steps) {
  uintptr_t end = (uintptr_t)sbrk(0);
  for (uintptr_t chunk = heap_start; steps-- && chunk + HEADER <= address;) {
    size_t whole = chunk_size(chunk);
    if (whole < LEAST_CHUNK || whole % HEADER || whole >= end - chunk)
      break;
    chunk += whole;
    /* A block in use also has the first word of the next header. */
    if (address < chunk + sizeof(size_t))
      return FERRY_MIN(size, chunk + sizeof(size_t) - address);
  }
  return size;
}

static size_t room_in_heap(uintptr_t address, size_t size) {
  /* A heap may have millions of blocks, and the walk should not take much longer than the copy. */
  enum { LEAST_STEPS = 4096, BYTES_FOR_STEP = 16 };
  size_t steps = LEAST_STEPS + size / BYTES_FOR_STEP;
  bool seems_short = address % HEADER == 0 && chunk_size(address - HEADER) >= LEAST_CHUNK &&
                     chunk_size(address - HEADER) - sizeof(size_t) < size;
  size_t room = walk_to_block(address, size, seems_short ? SIZE_MAX : steps);
  /* Another thread may have changed the heap under the walk. */
  return room < size && room == walk_to_block(address, size, SIZE_MAX) ? room : size;
}

/* A large block has a mapping of its own, which starts with the header. */
static size_t room_in_own_mapping(uintptr_t address, size_t size) {
  size_t page = (size_t)getpagesize();
  if (address % page != HEADER)
    return size;
  const size_t *header = (const size_t *)(address - HEADER);
  size_t whole = chunk_size(address - HEADER);
  bool is_block = !header[0] && header[1] % page == OWN_MAPPING && whole;
  return is_block ? FERRY_MIN(size, whole - HEADER) : size;
}

static size_t read_headers(uintptr_t address, size_t size) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_heap);
  if (address >= (uintptr_t)sbrk(0))
    return room_in_own_mapping(address, size);
  return heap_start && address >= heap_start + HEADER ? room_in_heap(address, size) : size;
}

static size_t room_in_block(uintptr_t address, size_t size) {
  if (!ferry_guards_have_registered)
    return read_headers(address, size);
  ferry_checker_lock();
  ferry_guards_suspend();
  size_t room = read_headers(address, size);
  ferry_guards_resume();
  ferry_checker_unlock();
  return room;
}

/* --- Variables. */

static void add_variables(const char *path, struct ferry_ranges *variables) {
  struct ferry_bytes bytes = {0};
  struct ferry_elf elf;
  ferry_status status = ferry_file_map(path, &bytes) ?: ferry_elf_parse(bytes, &elf);
  struct ferry_elf_symbols symbols = {0};
  if (!status)
    symbols = ferry_elf_symbols(&elf, SHT_SYMTAB);
  for (size_t i = 0; i < symbols.count; i++) {
    Elf64_Sym symbol = ferry_elf_symbol(&symbols, i).entry;
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || !symbol.st_size)
      continue;
    /* Of two that overlap, such as an array and its alias, the first stays. */
    const struct ferry_range *last =
        ferry_ranges_floor(variables, symbol.st_value + symbol.st_size - 1);
    if (last && last->start + last->size > symbol.st_value)
      continue;
    struct ferry_range *range = ferry_alloc(1, sizeof *range);
    *range = (struct ferry_range){.start = symbol.st_value, .size = symbol.st_size};
    ferry_ranges_insert(variables, range);
  }
  ferry_status_free(status);
  ferry_file_unmap(bytes);
}

static size_t room_in_variable(uintptr_t address, size_t size) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static struct ferry_table files;
  uintptr_t in_file;
  FERRY_AUTO_FREE char *path = ferry_file_of_code((const void *)address, &in_file);
  if (!path)
    return size;
  pthread_mutex_lock(&lock);
  struct ferry_ranges *variables = ferry_table_get(&files, path, strlen(path));
  if (!variables) {
    variables = ferry_alloc(1, sizeof *variables);
    add_variables(path, variables);
    ferry_table_put(&files, path, strlen(path), variables);
  }
  const struct ferry_range *variable = ferry_ranges_find(variables, in_file);
  pthread_mutex_unlock(&lock);
  return variable ? FERRY_MIN(size, variable->start + variable->size - in_file) : size;
}

/* --- The stack. No variable reaches from one frame into the next. */

/* Loaded when first needed, so that programs which are not checked start without it. */
static typeof(_Unwind_Backtrace) *walk_frames;
static typeof(_Unwind_GetCFA) *boundary_of;

static void load_unwinder(void) {
  void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library && (boundary_of = dlsym(library, "_Unwind_GetCFA")))
    walk_frames = dlsym(library, "_Unwind_Backtrace");
}

struct frame_search {
  uintptr_t address, below, above;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument) {
  struct frame_search *search = argument;
  uintptr_t boundary = boundary_of(context);
  if (boundary <= search->address) {
    search->below = boundary;
    return _URC_NO_REASON;
  }
  search->above = boundary;
  return _URC_END_OF_STACK;
}

static size_t room_in_frame(uintptr_t address, size_t size) {
  struct frame_search search = {.address = address};
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_unwinder);
  if (walk_frames && address > (uintptr_t)&search)
    walk_frames(visit_frame, &search);
  return search.below && search.above ? FERRY_MIN(size, search.above - address) : size;
}

struct host_buffer ferry_host_buffer(const void *address, size_t size) {
  static const struct {
    size_t (*room)(uintptr_t address, size_t size);
    const char *kind;
  } tests[] = {{room_in_pages, "the mapped memory"},
               {room_in_block, "a block from malloc or new"},
               {room_in_variable, "a variable"},
               {room_in_frame, "a stack frame"}};
  struct host_buffer buffer = {.room = size};
  for (size_t i = 0; i < FERRY_COUNT(tests) && buffer.room; i++) {
    size_t room = tests[i].room((uintptr_t)address, buffer.room);
    if (room < buffer.room)
      buffer = (struct host_buffer){room, tests[i].kind};
  }
  return buffer;
}
