/* The ptxas that `ferry run` puts on the PATH, for programs that assemble PTX as they run, as
 * LLVM's offload libraries do. It makes no machine code: its cubin holds the PTX, which ferry's
 * driver loads, and the module's symbols and initial values, which such programs read from the
 * file. */
#include "api/driver/ptxas/section.h"
#include "image/arch.h"
#include "ptx/ptx.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/text.h"

#include <cuda.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

enum { CUDA_OS_ABI = 0x33, CUDA_ABI_VERSION = 7, FLAG_64_BIT_ADDRESSES = 0x400, ALIGNMENT = 8 };
enum { MAJOR = CUDA_VERSION / 1000, MINOR = CUDA_VERSION % 1000 / 10 };
enum section { NO_SECTION, STRINGS, SYMBOLS, INITIAL_VALUES, ZEROS, TEXT, SECTION_COUNT };

struct cubin {
  struct ferry_buffer contents[SECTION_COUNT];
  uint64_t zero_bytes;
};

static uint32_t add_string(struct cubin *cubin, const char *text) {
  uint32_t offset = cubin->contents[STRINGS].size;
  ferry_buffer_append(&cubin->contents[STRINGS], text, strlen(text) + 1);
  return offset;
}

static void add_symbol(struct cubin *cubin, const struct ptx_symbol *symbol) {
  Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_GLOBAL, symbol->function ? STT_FUNC : STT_OBJECT),
                     .st_size = symbol->size};
  struct ferry_buffer *values = &cubin->contents[INITIAL_VALUES];
  if (symbol->linkage == PTX_EXTERN || symbol->space == PTX_SHARED)
    return;
  if (symbol->function) {
    entry.st_shndx = TEXT;
  } else if (symbol->initial.size && symbol->size <= PTX_MAX_INITIAL_BYTES) {
    FERRY_AUTO_FREE char *whole = ferry_alloc(symbol->size, 1);
    memcpy(whole, symbol->initial.data, symbol->initial.size);
    entry.st_shndx = INITIAL_VALUES;
    entry.st_value = values->size;
    ferry_buffer_append(values, whole, symbol->size);
    ferry_buffer_align(values, ALIGNMENT);
  } else {
    entry.st_shndx = ZEROS;
    entry.st_value = cubin->zero_bytes;
    cubin->zero_bytes += ferry_round_up(symbol->size, ALIGNMENT);
  }
  entry.st_name = add_string(cubin, symbol->name);
  ferry_buffer_append(&cubin->contents[SYMBOLS], &entry, sizeof entry);
}

static void write_elf(struct cubin *cubin, unsigned sm, struct ferry_buffer *out) {
  Elf64_Shdr sections[SECTION_COUNT] = {
      [STRINGS] = {.sh_name = add_string(cubin, ".strtab"), .sh_type = SHT_STRTAB},
      [SYMBOLS] = {.sh_name = add_string(cubin, ".symtab"),
                   .sh_type = SHT_SYMTAB,
                   .sh_link = STRINGS,
                   .sh_info = 1,
                   .sh_entsize = sizeof(Elf64_Sym)},
      [INITIAL_VALUES] = {.sh_name = add_string(cubin, ".nv.global.init"),
                          .sh_type = SHT_PROGBITS,
                          .sh_flags = SHF_ALLOC | SHF_WRITE},
      [ZEROS] = {.sh_name = add_string(cubin, ".nv.global"),
                 .sh_type = SHT_NOBITS,
                 .sh_flags = SHF_ALLOC | SHF_WRITE},
      [TEXT] = {.sh_name = add_string(cubin, FERRY_PTX_SECTION), .sh_type = SHT_PROGBITS}};
  Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                   EV_CURRENT, CUDA_OS_ABI, CUDA_ABI_VERSION},
                       .e_type = ET_EXEC,
                       .e_machine = EM_CUDA,
                       .e_version = EV_CURRENT,
                       .e_flags = FLAG_64_BIT_ADDRESSES | sm,
                       .e_ehsize = sizeof header,
                       .e_shentsize = sizeof *sections,
                       .e_shnum = SECTION_COUNT,
                       .e_shstrndx = STRINGS};
  ferry_buffer_append(out, &header, sizeof header);
  for (enum section i = STRINGS; i < SECTION_COUNT; i++) {
    sections[i].sh_offset = out->size;
    sections[i].sh_size = i == ZEROS ? cubin->zero_bytes : cubin->contents[i].size;
    ferry_buffer_append(out, cubin->contents[i].data, cubin->contents[i].size);
    ferry_buffer_align(out, ALIGNMENT);
  }
  header.e_shoff = out->size;
  memcpy(out->data, &header, sizeof header);
  ferry_buffer_append(out, sections, sizeof sections);
}

/* All of this lasts until the process ends. */
static ferry_status assemble(const char *input, const char *arch_name, const char *output) {
  static struct cubin cubin;
  static struct ptx_module module;
  static struct ferry_buffer file;
  struct ferry_arch arch;
  FERRY_TRY(ferry_file_read(input, &cubin.contents[TEXT]));
  FERRY_TRY(ferry_status_note(ferry_ptx_parse(ferry_buffer_bytes(&cubin.contents[TEXT]), &module),
                              "%s", input));
  FERRY_TRY(ferry_arch_parse(ferry_vendor_triple(FERRY_NVIDIA), arch_name ?: module.target, &arch));
  add_string(&cubin, "");
  ferry_buffer_append(&cubin.contents[SYMBOLS], &(Elf64_Sym){0}, sizeof(Elf64_Sym));
  for (size_t i = 0; i < module.symbols.count; i++)
    add_symbol(&cubin, module.symbols.items[i]);
  write_elf(&cubin, ferry_arch_sm(&arch), &file);
  return ferry_file_write(output, file.data, file.size, 0666);
}

static ferry_status copy_cubin(const char *input, const char *output) {
  static struct ferry_buffer cubin;
  FERRY_TRY(ferry_file_read(input, &cubin));
  return ferry_file_write(output, cubin.data, cubin.size, 0666);
}

/* The value of the option at `*index` if it has one of these names, else null. It follows after "="
 * or as the next word, and `*index` then moves to that. */
static const char *take_value(char **argv, int *index, const char *const *names) {
  for (; *names; names++) {
    const char *rest = ferry_after_prefix(argv[*index], *names);
    if (rest && *rest == '=')
      return rest + 1;
    if (rest && !*rest && argv[*index + 1])
      return argv[++*index];
  }
  return NULL;
}

/* Programs choose their version of PTX by the release. */
static int print_version(const char *name) {
  printf("%s: ferry %s\nCuda compilation tools, release %d.%d, V%d.%d.0\n", name, ferry_version(),
         MAJOR, MINOR, MAJOR, MINOR);
  return 0;
}

/* The other options tune machine code, and are ignored. */
int main(int argc, char **argv) {
  static const char *const output_names[] = {"-o", "--output-file", NULL};
  static const char *const arch_names[] = {"-arch", "--arch", "--gpu-name", NULL};
  static const char *const others_with_values[] = {"-L",
                                                   "-O",
                                                   "--opt-level",
                                                   "-m",
                                                   "--machine",
                                                   "-e",
                                                   "--entry",
                                                   "-maxrregcount",
                                                   "--maxrregcount",
                                                   "-fmad",
                                                   "--fmad",
                                                   "-dlcm",
                                                   "--def-load-cache",
                                                   "-dscm",
                                                   "--def-store-cache",
                                                   NULL};
  const char *name = ferry_path_name(argv[0]), *input = NULL, *arch = NULL, *output = "elf.o";
  int input_count = 0;
  for (int i = 1; i < argc; i++) {
    const char *value;
    if (strcmp(argv[i], "--version") == 0 || strcmp(argv[i], "-V") == 0)
      return print_version(name);
    if ((value = take_value(argv, &i, output_names))) {
      output = value;
    } else if ((value = take_value(argv, &i, arch_names))) {
      arch = value;
    } else if (!take_value(argv, &i, others_with_values) && *argv[i] != '-') {
      input = argv[i];
      input_count++;
    }
  }
  if (input_count != 1)
    return ferry_status_report(
        ferry_fail(FERRY_INVALID, "ferry's %s takes one file, not %d; give clang -foffload-lto",
                   name, input_count));
  return ferry_status_report(strcmp(name, "nvlink") == 0 ? copy_cubin(input, output)
                                                         : assemble(input, arch, output));
}
