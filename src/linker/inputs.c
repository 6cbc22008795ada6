#include "linker/link.h"

#include "image/archive.h"
#include "image/bytes.h"
#include "image/elf.h"

#include <stdlib.h>

/* A compiler builds each architecture once, so a repeat starts the next unit. */
static bool starts_unit(const struct ferry_input *input, const struct ferry_image *image) {
  const struct ferry_piece *last = &input->pieces.items[input->pieces.count - 1];
  for (size_t back = 0; back < input->pieces.count && (last - back)->unit == last->unit; back++) {
    const struct ferry_image *earlier = &(last - back)->image;
    if (ferry_is_generic(&image->arch) || ferry_is_generic(&earlier->arch) ||
        (ferry_arch_equal(&earlier->arch, &image->arch) && earlier->kind == image->kind))
      return true;
  }
  return false;
}

static ferry_status add_pieces(struct ferry_input *input, struct ferry_bytes bytes) {
  struct ferry_images images = {0};
  ferry_status status = bytes.size ? ferry_images_parse(bytes, &images) : NULL;
  for (size_t i = 0; i < images.count && !status; i++) {
    struct ferry_piece piece = {.image = images.items[i], .input = input};
    if (input->pieces.count)
      piece.unit =
          input->pieces.items[input->pieces.count - 1].unit + starts_unit(input, &piece.image);
    struct ferry_buffer storage = {0}; /* lasts as long as the link */
    status = ferry_image_contents(&images.items[i], &storage, &piece.image.bytes);
    piece.image.compressed = false;
    FERRY_PUSH(&input->pieces, piece);
  }
  free(images.items);
  return status;
}

/* An object from -r or --registration-only holds a finished bundle, and calls its front doors. */
static ferry_status note_registration(struct ferry_link *link, const struct ferry_input *input) {
  struct ferry_symbols symbols = {0};
  ferry_status status = ferry_object_symbols(input->host, &symbols);
  for (size_t i = 0; i < symbols.count; i++) {
    struct ferry_bytes name = symbols.items[i].name;
    if (ferry_bytes_equal(name, "__tgt_register_lib"))
      link->doors |= FERRY_DOOR_OPENMP;
    if (ferry_bytes_equal(name, "__ferry_cuda_register"))
      link->doors |= FERRY_DOOR_CUDA;
    if (ferry_bytes_equal(name, "ferry_loader_main"))
      link->doors |= FERRY_DOOR_LOADER;
    link->registered |= ferry_bytes_equal(name, "__start_llvm_offload_entries");
  }
  free(symbols.items);
  return status;
}

static ferry_status read_object(struct ferry_link *link, struct ferry_input *input,
                                struct ferry_bytes bytes) {
  if (!ferry_is_host_object(bytes))
    return add_pieces(input, bytes);
  input->host = bytes;
  FERRY_TRY(ferry_host_object_read(bytes, &input->object));
  if (!input->object.is_relocatable)
    return NULL;
  FERRY_TRY(add_pieces(input, input->object.unlinked));
  return input->object.linked.size ? note_registration(link, input) : NULL;
}

/* Takes `name`. Files for other machines, which a library path may lead to, are passed over. */
static ferry_status load_object(struct ferry_link *link, char *name, struct ferry_bytes bytes) {
  bool is_32_bit = ferry_bytes_start_with(bytes, ELFMAG "\1");
  if (is_32_bit || !(ferry_is_elf(bytes) || ferry_is_bundle(bytes) || ferry_image_kind_of(bytes))) {
    free(name);
    return NULL;
  }
  struct ferry_input *input = ferry_alloc(1, sizeof *input);
  input->name = name;
  FERRY_PUSH(&link->inputs, input);
  return ferry_status_note(read_object(link, input, bytes), "%s", name);
}

ferry_status ferry_inputs_load(struct ferry_link *link, const char *path,
                               struct ferry_bytes bytes) {
  if (!ferry_is_archive(bytes))
    return load_object(link, ferry_strdup(path), bytes);
  struct ferry_archive archive = {0};
  ferry_status status = ferry_status_note(ferry_archive_load(path, bytes, &archive), "%s", path);
  for (size_t i = 0; i < archive.members.count && !status; i++) {
    struct ferry_archive_member *member = &archive.members.items[i];
    status = load_object(link, ferry_format("%s(%s)", path, member->name), member->bytes);
  }
  ferry_archive_free(&archive);
  return status;
}

static enum ferry_binding binding_of(const Elf64_Sym *symbol) {
  unsigned binding = ELF64_ST_BIND(symbol->st_info);
  if (binding == STB_LOCAL)
    return FERRY_BIND_LOCAL;
  if (symbol->st_shndx == SHN_UNDEF)
    return binding == STB_WEAK ? FERRY_BIND_OPTIONAL : FERRY_BIND_UNDEFINED;
  return binding == STB_GLOBAL && symbol->st_shndx != SHN_COMMON ? FERRY_BIND_STRONG
                                                                 : FERRY_BIND_WEAK;
}

ferry_status ferry_object_symbols(struct ferry_bytes bytes, struct ferry_symbols *out_symbols) {
  struct ferry_triple triple;
  if (ferry_is_bitcode(bytes))
    return ferry_bitcode_scan(bytes, &triple, out_symbols);
  if (!ferry_is_elf(bytes))
    return NULL;
  struct ferry_elf elf;
  FERRY_TRY(ferry_elf_parse(bytes, &elf));
  struct ferry_elf_symbols table =
      ferry_elf_symbols(&elf, elf.header.e_type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB);
  for (size_t i = 1; i < table.count; i++) {
    struct ferry_elf_symbol symbol = ferry_elf_symbol(&table, i);
    enum ferry_binding binding = binding_of(&symbol.entry);
    /* A version follows an @. */
    struct ferry_bytes name = {(const uint8_t *)symbol.name, strcspn(symbol.name, "@")};
    if (binding != FERRY_BIND_LOCAL && name.size)
      FERRY_PUSH(out_symbols, (struct ferry_symbol){.name = name, .binding = binding});
  }
  return NULL;
}

ferry_status ferry_piece_scan(struct ferry_piece *piece) {
  if (piece->scanned)
    return NULL;
  piece->scanned = true;
  return ferry_status_note(ferry_object_symbols(piece->image.bytes, &piece->symbols),
                           "%s: the code for %s", piece->input->name,
                           ferry_arch_name(&piece->image.arch).text);
}
