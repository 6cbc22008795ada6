#include "backends/virtual/host_pointers.h"

#include "abi/binary.h"
#include "backends/virtual/observe.h"
#include "backends/virtual/zone.h"
#include "support/alloc.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* With these bits an address is in the kernel's half, and a fault there still tells the address. */
#ifdef __aarch64__
#define SPOILED (~(uintptr_t)0 << 48)
#else
#define SPOILED (~(uintptr_t)0 << 47)
#endif

/* A program may pass a pointer from just outside registered memory, as when it counts from 1. */
enum { SLACK_BYTES = 4096 };

static bool is_checked(void) {
  return ferry_virtual_observer && ferry_virtual_observer->capabilities & FERRY_CAP_CHECKED;
}

/* The program or shared library that is mapped at `address`. */
struct loaded_file {
  const void *address;
  const char *name; /* empty for the program */
  uintptr_t start, end;
};

#if __GLIBC_PREREQ(2, 35)
static bool find_loaded_file(struct loaded_file *file) {
  struct dl_find_object object;
  if (_dl_find_object((void *)file->address, &object) != 0)
    return false;
  file->name = object.dlfo_link_map->l_name;
  file->start = (uintptr_t)object.dlfo_map_start;
  file->end = (uintptr_t)object.dlfo_map_end;
  return true;
}
#else
static int try_file(struct dl_phdr_info *object, size_t size, void *opaque) {
  (void)size;
  struct loaded_file *file = opaque;
  *file = (struct loaded_file){file->address, object->dlpi_name, .start = UINTPTR_MAX};
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD)
      continue;
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    file->start = FERRY_MIN(file->start, start);
    file->end = FERRY_MAX(file->end, start + segment->p_memsz);
  }
  return (uintptr_t)file->address >= file->start && (uintptr_t)file->address < file->end;
}

static bool find_loaded_file(struct loaded_file *file) { return dl_iterate_phdr(try_file, file); }
#endif

bool ferry_virtual_identify(void *device, const void *address, enum ferry_memory_kind *out_kind,
                            void **out_base, size_t *out_size) {
  (void)device;
  struct loaded_file file = {.address = address};
  if (is_checked() || !find_loaded_file(&file) || !*file.name)
    return false;
  void *handle = dlopen(file.name, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle)
    return false;
  bool is_device_code = dlsym(handle, FERRY_BINARY_SYMBOL);
  dlclose(handle);
  *out_kind = FERRY_MEMORY_DEVICE;
  *out_base = (void *)file.start;
  *out_size = file.end - file.start;
  return is_device_code;
}

static bool is_mapped(const void *address) {
  uintptr_t page = (uintptr_t)address & -(uintptr_t)getpagesize();
  return mincore((void *)page, 1, &(unsigned char){0}) == 0;
}

static bool is_plain_host_memory(const struct ferry_virtual_device *device, const char *address) {
  if (!address || !ferry_zone_excludes(address) || !device->host.has_memory_near)
    return false;
  /* The end of a range must go with its start, even where the mapping ends there too. */
  return !device->host.has_memory_near(address, SLACK_BYTES) &&
         (is_mapped(address) || is_mapped(address - 1));
}

void ferry_host_pointers_spoil(const struct ferry_virtual_device *device,
                               const struct ferry_launch *launch, const char *pure_addresses,
                               void *arguments) {
  if (launch->uses_host_memory)
    ferry_zone_open();
  /* The checker sees every access, and gives a fuller report. */
  if (launch->uses_host_memory || !pure_addresses || is_checked())
    return;
  uintptr_t *words = arguments;
  for (size_t i = 0; pure_addresses[i]; i++)
    if (pure_addresses[i] == FERRY_PURE_ADDRESS && is_plain_host_memory(device, (void *)words[i]))
      words[i] |= SPOILED;
}

void *ferry_host_pointer_unspoiled(const void *address) {
  void *original = (void *)((uintptr_t)address & ~SPOILED);
  return ((uintptr_t)address & SPOILED) == SPOILED && is_mapped(original) ? original : NULL;
}

ferry_status ferry_virtual_work(void *opened, void *stream, const struct ferry_work *work) {
  const struct ferry_virtual_device *device = opened;
  for (size_t i = 0; i < work->access_count && !device->host.shares_memory; i++) {
    const struct ferry_access *access = &work->accesses[i];
    if (access->size && is_plain_host_memory(device, access->address))
      return ferry_fail(FERRY_BAD_ACCESS,
                        "bad access to host memory at %p, as %s of %s; " FERRY_HOST_MEMORY_ADVICE,
                        access->address, access->name,
                        work->origin ? work->origin->action : "a library's call");
  }
  /* A library has threads of its own, which cannot be given the key. */
  ferry_zone_open();
  return ferry_work_run(work, stream);
}
