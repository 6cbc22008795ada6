/* The block holds the header, the kernels, the symbols and a footer, by which it is found. Every
 * field starts at a multiple of four bytes. */
#include "image/outline.h"

#include "image/bytes.h"
#include "support/named.h"

enum {
  WORD = 4,
  /* The bitstream's ENTER_SUBBLOCK in 2 bits, an id that LLVM does not use in 8, and a width of
   * codes in 4. The block's length in words follows. */
  BLOCK_START = 1 | 100 << 2 | 2 << 10,
};

struct footer {
  uint32_t kernel_count, symbol_count, size, version;
  uint64_t checksum;
};

static uint64_t checksum(struct ferry_bytes contents, const struct footer *footer) {
  struct ferry_hash hash = {0};
  ferry_hash_add(&hash, footer, offsetof(struct footer, checksum));
  ferry_hash_add(&hash, contents.data, contents.size);
  return hash.low;
}

static void put_name(struct ferry_buffer *out, const char *name) {
  ferry_buffer_append(out, name, strlen(name) + 1);
  ferry_buffer_align(out, WORD);
}

void ferry_outline_append(const struct ferry_outline *outline, struct ferry_buffer *bitcode) {
  struct ferry_buffer block = {0};
  ferry_buffer_append(&block, &outline->header, sizeof outline->header);
  for (size_t i = 0; i < outline->kernels.count; i++) {
    const struct ferry_outline_kernel *kernel = &outline->kernels.items[i];
    put_name(&block, kernel->name);
    ferry_buffer_append(&block, &kernel->facts, sizeof kernel->facts);
    for (size_t j = 0; j < 2 * (size_t)kernel->facts.parameter_count; j++)
      ferry_buffer_append(&block, &kernel->parameters[j], WORD);
  }
  for (size_t i = 0; i < outline->symbols.count; i++) {
    const struct ferry_outline_symbol *symbol = &outline->symbols.items[i];
    put_name(&block, symbol->name);
    ferry_buffer_append(&block, &symbol->role, WORD);
    ferry_buffer_append(&block, &symbol->offset, WORD);
  }
  struct footer footer = {outline->kernels.count, outline->symbols.count, block.size,
                          FERRY_OUTLINE_VERSION, 0};
  footer.checksum = checksum(ferry_buffer_bytes(&block), &footer);
  ferry_buffer_append(&block, &footer, sizeof footer);

  const uint32_t start[] = {BLOCK_START, block.size / WORD};
  ferry_buffer_append(bitcode, start, sizeof start);
  ferry_buffer_append(bitcode, block.data, block.size);
  ferry_buffer_free(&block);
}

/* Moves `rest` past the next field, and returns it; null if `rest` is too short. */
static const void *take(struct ferry_bytes *rest, uint64_t size) {
  const void *field = rest->data;
  size = ferry_round_up(size, WORD);
  return size <= rest->size && ferry_bytes_slice(*rest, size, rest->size - size, rest) ? field
                                                                                       : NULL;
}

static bool take_copy(struct ferry_bytes *rest, void *out, size_t size) {
  return ferry_bytes_read(*rest, 0, out, size) && take(rest, size);
}

static const char *take_name(struct ferry_bytes *rest) {
  const char *name = ferry_bytes_string(*rest, 0);
  return name ? take(rest, strlen(name) + 1) : NULL;
}

static bool read_fields(struct ferry_bytes rest, const struct footer *footer,
                        struct ferry_outline *outline) {
  if (!take_copy(&rest, &outline->header, sizeof outline->header))
    return false;
  for (uint32_t i = 0; i < footer->kernel_count; i++) {
    struct ferry_outline_kernel kernel = {.name = take_name(&rest)};
    if (!kernel.name || !take_copy(&rest, &kernel.facts, sizeof kernel.facts))
      return false;
    kernel.parameters = take(&rest, (uint64_t)kernel.facts.parameter_count * 2 * WORD);
    if (!kernel.parameters)
      return false;
    FERRY_PUSH(&outline->kernels, kernel);
  }
  for (uint32_t i = 0; i < footer->symbol_count; i++) {
    struct ferry_outline_symbol symbol = {.name = take_name(&rest)};
    if (!symbol.name || !take_copy(&rest, &symbol.role, WORD) ||
        !take_copy(&rest, &symbol.offset, WORD))
      return false;
    FERRY_PUSH(&outline->symbols, symbol);
  }
  return true;
}

bool ferry_outline_read(struct ferry_bytes bitcode, struct ferry_outline *out_outline) {
  *out_outline = (struct ferry_outline){0};
  struct footer footer;
  struct ferry_bytes contents;
  uint64_t end = bitcode.size - sizeof footer;
  if (!ferry_bytes_read(bitcode, end, &footer, sizeof footer) ||
      footer.version != FERRY_OUTLINE_VERSION ||
      !ferry_bytes_slice(bitcode, end - footer.size, footer.size, &contents) ||
      checksum(contents, &footer) != footer.checksum)
    return false;
  /* An image need not be aligned, and the copy is. */
  out_outline->storage = memcpy(ferry_alloc(contents.size + 1, 1), contents.data, contents.size);
  contents.data = out_outline->storage;
  if (read_fields(contents, &footer, out_outline))
    return true;
  ferry_outline_free(out_outline);
  return false;
}

void ferry_outline_free(struct ferry_outline *outline) {
  free(outline->kernels.items);
  free(outline->symbols.items);
  free(outline->storage);
  *outline = (struct ferry_outline){0};
}

const struct ferry_outline_kernel *ferry_outline_kernel(const struct ferry_outline *outline,
                                                        const char *name) {
  return FERRY_FIND_BY_NAME(outline->kernels.items, outline->kernels.count, name);
}

const struct ferry_outline_symbol *ferry_outline_symbol(const struct ferry_outline *outline,
                                                        const char *name) {
  return FERRY_FIND_BY_NAME(outline->symbols.items, outline->symbols.count, name);
}
