#include "image/manifest.h"

#include "image/bitcode.h"
#include "image/formats.h"
#include "support/table.h"

#include <stdlib.h>
#include <string.h>

enum { SHARED_ADDRESS_SPACE = 3, LEAST_OVER_ALIGNMENT = 32 };

static ferry_status read_bitcode(struct ferry_bytes bytes, struct ferry_manifest *manifest) {
  struct ferry_triple triple;
  struct ferry_symbols symbols = {0};
  ferry_status status = ferry_bitcode_scan(bytes, &triple, &symbols);
  for (size_t i = 0; !status && i < symbols.count; i++) {
    const struct ferry_symbol *symbol = &symbols.items[i];
    bool is_global = symbol->is_variable && symbol->address_space != SHARED_ADDRESS_SPACE;
    if (symbol->binding < FERRY_BIND_WEAK || !(symbol->is_kernel || is_global))
      continue;
    char *name = ferry_strndup((const char *)symbol->name.data, symbol->name.size);
    if (symbol->is_kernel)
      FERRY_PUSH(&manifest->kernels, (struct ferry_manifest_kernel){.name = name});
    else
      FERRY_PUSH(&manifest->globals, (struct ferry_manifest_global){.name = name});
  }
  free(symbols.items);
  return status;
}

static void read_elf_globals(const struct ferry_elf *elf, struct ferry_manifest *manifest) {
  enum { STT_CUDA_OBJECT = 13 }; /* in relocatable cubins */
  struct ferry_elf_symbols symbols =
      ferry_elf_symbols(elf, elf->header.e_type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB);
  for (size_t i = 1; i < symbols.count; i++) {
    struct ferry_elf_symbol symbol = ferry_elf_symbol(&symbols, i);
    unsigned type = ELF64_ST_TYPE(symbol.entry.st_info);
    const char *suffix = strrchr(symbol.name, '.');
    bool is_kernel_descriptor = suffix && strcmp(suffix, ".kd") == 0;
    if ((type == STT_OBJECT || type == STT_CUDA_OBJECT) && symbol.entry.st_shndx != SHN_UNDEF &&
        ELF64_ST_BIND(symbol.entry.st_info) != STB_LOCAL && !is_kernel_descriptor)
      FERRY_PUSH(&manifest->globals,
                 (struct ferry_manifest_global){ferry_strdup(symbol.name), symbol.entry.st_size});
  }
}

static ferry_status read_plain(enum ferry_image_kind kind, struct ferry_bytes bytes,
                               struct ferry_manifest *manifest) {
  if (kind == FERRY_IMAGE_BITCODE)
    return read_bitcode(bytes, manifest);
  if (kind == FERRY_IMAGE_PTX)
    return ferry_ptx_read(bytes, manifest);
  struct ferry_elf elf;
  FERRY_TRY(ferry_elf_parse(bytes, &elf));
  read_elf_globals(&elf, manifest);
  return kind == FERRY_IMAGE_CUBIN ? ferry_cubin_read_kernels(&elf, manifest)
                                   : ferry_hsaco_read_kernels(&elf, manifest);
}

static ferry_status read_image(const struct ferry_image *image, struct ferry_manifest *manifest) {
  struct ferry_buffer storage = {0};
  struct ferry_bytes bytes;
  ferry_status status = ferry_image_contents(image, &storage, &bytes);
  if (!status)
    status = read_plain(image->kind, bytes, manifest);
  ferry_buffer_free(&storage);
  return status;
}

/* A cubin aligns parameters by their address in constant memory, where they start at a multiple of
 * only 16. So its offsets are not those of a C struct if a parameter is aligned to more. The cubin
 * does not record alignments, but a type's size is a multiple of its alignment. */
static bool may_have_over_aligned_parameter(const struct ferry_manifest *manifest) {
  for (size_t i = 0; i < manifest->kernels.count; i++) {
    const struct ferry_manifest_kernel *kernel = &manifest->kernels.items[i];
    for (size_t j = 0; j < kernel->arguments.count; j++)
      if (kernel->arguments.items[j].size % LEAST_OVER_ALIGNMENT == 0)
        return true;
  }
  return false;
}

/* Takes from a cubin's PTX the two things that the cubin cannot tell: which kernels may recurse,
 * and where their parameters lie in a C struct. */
static void complete_from_ptx(struct ferry_manifest *cubin, struct ferry_manifest *ptx) {
  struct ferry_table sources = {0};
  bool any_dynamic = false;
  for (size_t i = 0; i < ptx->kernels.count; i++) {
    struct ferry_manifest_kernel *source = &ptx->kernels.items[i];
    any_dynamic |= source->dynamic_stack;
    ferry_table_put(&sources, source->name, strlen(source->name), source);
  }
  bool all_found = true;
  for (size_t i = 0; i < cubin->kernels.count; i++) {
    struct ferry_manifest_kernel *kernel = &cubin->kernels.items[i];
    const struct ferry_manifest_kernel *source =
        ferry_table_get(&sources, kernel->name, strlen(kernel->name));
    if (!source || source->arguments.count != kernel->arguments.count) {
      all_found = false;
      continue;
    }
    kernel->dynamic_stack |= source->dynamic_stack;
    /* Where ptxas suspects recursion it counts only the kernel's own frame. It suspects that of any
     * kernel that takes a function's address, if some such function recurses. */
    if (any_dynamic && source->stack_bytes > kernel->stack_bytes) {
      kernel->stack_bytes = source->stack_bytes;
      kernel->dynamic_stack = true;
    }
    for (size_t j = 0; j < kernel->arguments.count; j++)
      kernel->arguments.items[j].offset = source->arguments.items[j].offset;
  }
  if (all_found)
    cubin->may_hide_recursion = false;
  ferry_table_free(&sources);
}

ferry_status ferry_manifest_read(const struct ferry_image *image,
                                 struct ferry_manifest *out_manifest) {
  ferry_status status = read_image(image, out_manifest);
  if (!status && image->ptx.size &&
      (out_manifest->may_hide_recursion || may_have_over_aligned_parameter(out_manifest))) {
    struct ferry_image ptx = {
        .kind = FERRY_IMAGE_PTX, .bytes = image->ptx, .compressed = image->ptx_compressed};
    struct ferry_manifest source = {0};
    status = read_image(&ptx, &source);
    if (!status)
      complete_from_ptx(out_manifest, &source);
    ferry_manifest_free(&source);
  }
  for (size_t i = 0; i < out_manifest->kernels.count; i++) {
    struct ferry_manifest_kernel *kernel = &out_manifest->kernels.items[i];
    for (size_t j = 0; j < kernel->arguments.count; j++) {
      const struct ferry_manifest_argument *argument = &kernel->arguments.items[j];
      if (!argument->hidden_kind)
        kernel->parameter_bytes =
            FERRY_MAX(kernel->parameter_bytes, argument->offset + argument->size);
    }
  }
  return status;
}

const struct ferry_manifest_kernel *ferry_manifest_kernel(const struct ferry_manifest *manifest,
                                                          const char *name) {
  for (size_t i = 0; i < manifest->kernels.count; i++)
    if (strcmp(manifest->kernels.items[i].name, name) == 0)
      return &manifest->kernels.items[i];
  return NULL;
}

void ferry_manifest_free(struct ferry_manifest *manifest) {
  for (size_t i = 0; i < manifest->kernels.count; i++) {
    struct ferry_manifest_kernel *kernel = &manifest->kernels.items[i];
    for (size_t j = 0; j < kernel->arguments.count; j++)
      free(kernel->arguments.items[j].hidden_kind);
    free(kernel->arguments.items);
    free(kernel->name);
  }
  for (size_t i = 0; i < manifest->globals.count; i++)
    free(manifest->globals.items[i].name);
  free(manifest->kernels.items);
  free(manifest->globals.items);
  *manifest = (struct ferry_manifest){0};
}
