#include "image/unsized.h"

#include "image/image.h"
#include "support/alloc.h"

#include <elf.h>
#include <string.h>

enum { MAGIC_BYTES = 4, CONTAINER_SIZE_OFFSET = 8, END_BYTES = 16 };

/* Stops at a NUL, so that short text is not read past its end. */
static bool starts_container(const char *at) {
  return ferry_is_bundle((struct ferry_bytes){(const uint8_t *)at, strnlen(at, MAGIC_BYTES)});
}

static size_t bundle_size(const char *start) {
  size_t size = 0;
  for (uint64_t step = 1; step && starts_container(start + size); size += step)
    memcpy(&step, start + size + CONTAINER_SIZE_OFFSET, sizeof step);
  return size;
}

/* A cubin ends with its tables of sections and of segments. */
static size_t elf_size(const char *start) {
  Elf64_Ehdr header;
  memcpy(&header, start, sizeof header);
  size_t sections_end = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
  size_t segments_end = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
  return FERRY_MAX(sections_end, segments_end);
}

struct ferry_bytes ferry_unsized_image(const void *start) {
  if (starts_container(start))
    return (struct ferry_bytes){start, bundle_size(start)};
  if (strncmp(start, ELFMAG, SELFMAG) == 0)
    return (struct ferry_bytes){start, elf_size(start)};
  return (struct ferry_bytes){start, strlen(start)};
}

void ferry_unsized_end_bundle(struct ferry_buffer *bundle) {
  ferry_buffer_append(bundle, (char[END_BYTES]){0}, END_BYTES);
}
