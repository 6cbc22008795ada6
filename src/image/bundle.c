/* The container is that of llvm/Object/OffloadBinary.h. Offsets count from its own start. */
#include "image/bytes.h"
#include "image/formats.h"

#include <stdio.h>
#include <stdlib.h>

#define MAGIC "\x10\xff\x10\xad"
#define FORMAT_KEY "ferry.format"
#define COMPRESSION_KEY "ferry.compression"

enum { CONTAINER_VERSION = 1, ALIGNMENT = 16, MAX_STRINGS = 1024 };
enum stored_kind { STORED_OBJECT = 1, STORED_BITCODE, STORED_CUBIN, STORED_FATBIN, STORED_PTX };

struct header {
  char magic[4];
  uint32_t version;
  uint64_t size, entry_offset, entry_size;
};

struct entry {
  uint16_t image_kind, offload_kind;
  uint32_t flags;
  uint64_t strings_offset, string_count, image_offset, image_size;
};

struct string_pair {
  uint64_t key, value;
};

struct strings {
  const char *triple, *arch, *format, *compression;
};

bool ferry_is_bundle(struct ferry_bytes bytes) { return ferry_bytes_start_with(bytes, MAGIC); }

static bool read_strings(struct ferry_bytes container, const struct entry *entry,
                         struct strings *out) {
  if (entry->string_count > MAX_STRINGS)
    return false;
  for (uint64_t i = 0; i < entry->string_count; i++) {
    struct string_pair pair;
    if (!ferry_bytes_read(container, entry->strings_offset + i * sizeof pair, &pair, sizeof pair))
      return false;
    const char *key = ferry_bytes_string(container, pair.key);
    const char *value = ferry_bytes_string(container, pair.value);
    if (!key || !value)
      return false;
    if (strcmp(key, "triple") == 0)
      out->triple = value;
    else if (strcmp(key, "arch") == 0)
      out->arch = value;
    else if (strcmp(key, FORMAT_KEY) == 0)
      out->format = value;
    else if (strcmp(key, COMPRESSION_KEY) == 0)
      out->compression = value;
  }
  return out->triple != NULL;
}

static enum ferry_image_kind kind_of_stored(enum stored_kind kind, enum ferry_vendor vendor) {
  if (kind == STORED_OBJECT || kind == STORED_CUBIN)
    return vendor == FERRY_AMD ? FERRY_IMAGE_HSACO : FERRY_IMAGE_CUBIN;
  return kind == STORED_BITCODE ? FERRY_IMAGE_BITCODE
         : kind == STORED_PTX   ? FERRY_IMAGE_PTX
                                : FERRY_IMAGE_UNKNOWN;
}

static ferry_status parse_container(struct ferry_bytes container, const struct header *header,
                                    struct ferry_image *out) {
  struct entry entry;
  struct strings strings = {.arch = ""};
  if (!ferry_bytes_read(container, header->entry_offset, &entry, sizeof entry) ||
      !read_strings(container, &entry, &strings) ||
      !ferry_bytes_slice(container, entry.image_offset, entry.image_size, &out->bytes))
    return ferry_fail(FERRY_MALFORMED, "damaged offload container");
  if ((strings.format && strtoul(strings.format, NULL, 10) > FERRY_BUNDLE_VERSION) ||
      (strings.compression && strcmp(strings.compression, "zstd") != 0))
    return ferry_fail(FERRY_UNSUPPORTED, "an image from a newer ferry; upgrade, or rebuild it");
  if (ferry_vendor_of_triple(strings.triple) == FERRY_VENDOR_NONE)
    return ferry_fail(FERRY_UNSUPPORTED,
                      "device code for '%.64s'; ferry takes only nvptx64 and amdgcn",
                      strings.triple);
  FERRY_TRY(ferry_arch_parse(strings.triple, strings.arch, &out->arch));
  out->offload_kinds = entry.offload_kind;
  out->compressed = strings.compression != NULL;
  /* clang stores a kind that it guesses from a temporary file's name, so the bytes know better. */
  out->kind = out->compressed || strings.format ? kind_of_stored(entry.image_kind, out->arch.vendor)
                                                : ferry_image_kind_of(out->bytes);
  if (out->kind == FERRY_IMAGE_UNKNOWN)
    return ferry_fail(FERRY_MALFORMED, "the image for %s is not bitcode, PTX, a cubin or an hsaco",
                      ferry_arch_name(&out->arch).text);
  return NULL;
}

static void pair_with_cubin(struct ferry_image *previous, const struct ferry_image *image) {
  if (previous->kind == FERRY_IMAGE_CUBIN && image->kind == FERRY_IMAGE_PTX &&
      ferry_arch_equal(&previous->arch, &image->arch)) {
    previous->ptx = image->bytes;
    previous->ptx_compressed = image->compressed;
  }
}

ferry_status ferry_images_parse(struct ferry_bytes bytes, struct ferry_images *out_images) {
  struct ferry_image image = {0};
  size_t first = out_images->count;
  if (!ferry_is_bundle(bytes)) {
    FERRY_TRY(ferry_image_identify(bytes, &image));
    FERRY_PUSH(out_images, image);
    return NULL;
  }
  for (size_t at = 0; at < bytes.size;) {
    if (!bytes.data[at]) { /* a linker's padding */
      at++;
      continue;
    }
    struct header header;
    struct ferry_bytes container;
    if (!ferry_bytes_read(bytes, at, &header, sizeof header) || memcmp(header.magic, MAGIC, 4) != 0)
      return ferry_fail(FERRY_MALFORMED, "truncated or damaged bundle: no container at offset %zu",
                        at);
    if (header.version != CONTAINER_VERSION)
      return ferry_fail(FERRY_UNSUPPORTED,
                        "an offload container of version %u; rebuild with clang 22",
                        header.version);
    if (header.size < sizeof header || !ferry_bytes_slice(bytes, at, header.size, &container))
      return ferry_fail(FERRY_MALFORMED,
                        "truncated bundle: the container at offset %zu runs past its end", at);
    FERRY_TRY(parse_container(container, &header, &image));
    if (out_images->count > first)
      pair_with_cubin(&out_images->items[out_images->count - 1], &image);
    FERRY_PUSH(out_images, image);
    at += header.size;
  }
  return NULL;
}

void ferry_bundle_append(struct ferry_buffer *bundle, const struct ferry_image *image) {
  static const uint16_t stored_kinds[] = {[FERRY_IMAGE_BITCODE] = STORED_BITCODE,
                                          [FERRY_IMAGE_PTX] = STORED_PTX,
                                          [FERRY_IMAGE_CUBIN] = STORED_OBJECT,
                                          [FERRY_IMAGE_HSACO] = STORED_OBJECT};
  char format[16];
  snprintf(format, sizeof format, "%d", FERRY_BUNDLE_VERSION);
  struct ferry_arch_name arch = ferry_arch_name(&image->arch);
  const char *texts[] = {"triple",        ferry_vendor_triple(image->arch.vendor),
                         "arch",          arch.text,
                         FORMAT_KEY,      format,
                         COMPRESSION_KEY, "zstd"};
  size_t text_count = FERRY_COUNT(texts) - (image->compressed ? 0 : 2);

  uint64_t offsets[FERRY_COUNT(texts)];
  size_t table = sizeof(struct header) + sizeof(struct entry);
  size_t end = table + text_count * sizeof offsets[0];
  for (size_t i = 0; i < text_count; i++) {
    offsets[i] = end;
    end += strlen(texts[i]) + 1;
  }
  struct entry entry = {.image_kind = stored_kinds[image->kind],
                        .offload_kind = (uint16_t)image->offload_kinds,
                        .strings_offset = table,
                        .string_count = text_count / 2,
                        .image_offset = ferry_round_up(end, ALIGNMENT),
                        .image_size = image->bytes.size};
  struct header header = {.version = CONTAINER_VERSION,
                          .size =
                              ferry_round_up(entry.image_offset + entry.image_size + 1, ALIGNMENT),
                          .entry_offset = sizeof header,
                          .entry_size = sizeof entry};
  memcpy(header.magic, MAGIC, sizeof header.magic);

  ferry_buffer_align(bundle, ALIGNMENT);
  ferry_buffer_append(bundle, &header, sizeof header);
  ferry_buffer_append(bundle, &entry, sizeof entry);
  ferry_buffer_append(bundle, offsets, text_count * sizeof offsets[0]);
  for (size_t i = 0; i < text_count; i++)
    ferry_buffer_append(bundle, texts[i], strlen(texts[i]) + 1);
  ferry_buffer_align(bundle, ALIGNMENT);
  ferry_buffer_append(bundle, image->bytes.data, image->bytes.size);
  ferry_buffer_append(bundle, "", 1);
  ferry_buffer_align(bundle, ALIGNMENT);
}
