/* The second link adds the libraries as data, and a stub for each function that the output calls in
 * them. Nothing refers to the libraries after that, so they are struck from the list of those that
 * the output needs. */
#include "linker/carry.h"

#include "image/elf.h"
#include "linker/steps.h"
#include "support/file.h"
#include "support/layout.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRIVER_API "libferry-cuda-driver.so.1"

struct library {
  const char *name;
  struct ferry_elf elf;
};

struct cargo {
  struct ferry_link *link;
  struct ferry_elf program;
  FERRY_LIST(struct library) libraries;
  struct ferry_strings functions;
};

void ferry_carry_add_word(struct ferry_strings *command, const char *word) {
  if (strcmp(word, "-lstdc++") == 0)
    FERRY_STRINGS_ADD(command, "-l:libstdc++.a");
  else if (strcmp(word, "-lgcc_s") == 0)
    FERRY_STRINGS_ADD(command, "-lgcc", "-lgcc_eh");
  else if (strcmp(word, "-latomic") == 0)
    FERRY_STRINGS_ADD(command, "--push-state", "--as-needed", word, "--pop-state");
  else
    ferry_strings_add(command, word);
}

static struct ferry_elf_section dynamic_section(const struct ferry_elf *elf) {
  return ferry_elf_section(elf, ferry_elf_find_section(elf, ".dynamic"));
}

/* False past the last. `out_text` is the entry's text if it has the tag `wanted`, or else null. */
static bool read_entry(const struct ferry_elf *elf, size_t index, Elf64_Sxword wanted,
                       const char **out_text) {
  struct ferry_elf_section entries = dynamic_section(elf);
  struct ferry_bytes text = ferry_elf_section(elf, entries.header.sh_link).bytes;
  Elf64_Dyn entry;
  if (index >= entries.bytes.size / sizeof entry)
    return false;
  memcpy(&entry, entries.bytes.data + index * sizeof entry, sizeof entry);
  size_t start = entry.d_un.d_val;
  bool has_text =
      entry.d_tag == wanted && start < text.size && memchr(text.data + start, 0, text.size - start);
  *out_text = has_text ? (const char *)text.data + start : NULL;
  return true;
}

static bool is_ferrys(const char *needed) {
  const char *rest = ferry_after_prefix(ferry_path_name(needed), "libferry");
  return rest && (*rest == '-' || *rest == '.');
}

static bool is_carried(const char *needed) {
  return needed && (is_ferrys(needed) || ferry_after_prefix(needed, "libomp.so"));
}

/* The input that has the name `needed`. */
static bool find_input(const struct ferry_link *link, const char *needed, struct ferry_elf *out) {
  for (size_t i = 0; i < link->inputs.count; i++) {
    struct ferry_bytes bytes = link->inputs.items[i]->host;
    ferry_status unreadable = ferry_elf_parse(bytes, out);
    const char *name;
    for (size_t j = 0; !unreadable && read_entry(out, j, DT_SONAME, &name); j++)
      if (name && strcmp(name, needed) == 0)
        return true;
    ferry_status_free(unreadable);
  }
  return false;
}

static ferry_status read_elf(const char *path, struct ferry_elf *out_elf) {
  struct ferry_bytes bytes;
  FERRY_TRY(ferry_file_map(path, &bytes));
  return ferry_status_note(ferry_elf_parse(bytes, out_elf), "%s", path);
}

static ferry_status refuse_if_it_compiles(const char *name) {
  static const struct {
    const char *library, *feature;
  } tools[] = {{"libferry-nvrtc", "NVRTC"},
               {"libferry-nvvm", "libNVVM"},
               {"libferry-host-check", "--check"}};
  for (size_t i = 0; i < FERRY_COUNT(tools); i++)
    if (ferry_after_prefix(name, tools[i].library))
      return ferry_fail(FERRY_UNSUPPORTED,
                        "%s needs an installed ferry where the program runs, so it cannot be used "
                        "with -static-libferry",
                        tools[i].feature);
  return NULL;
}

static ferry_status add_library(struct cargo *cargo, const char *needed) {
  /* A filter (cmake/targets.cmake) stands for the library of the same name. */
  const char *file = ferry_path_name(needed), *filter = strstr(file, "-filter.so");
  struct library library = {.name = filter ? ferry_format("%.*s.so.1", (int)(filter - file), file)
                                           : file};
  for (size_t i = 0; i < cargo->libraries.count; i++)
    if (strcmp(cargo->libraries.items[i].name, library.name) == 0)
      return NULL;
  FERRY_TRY(refuse_if_it_compiles(library.name));
  FERRY_AUTO_FREE char *relative = ferry_format("lib/%s", library.name);
  FERRY_AUTO_FREE char *path = ferry_layout_path(relative);
  if (is_ferrys(needed))
    FERRY_TRY(read_elf(path, &library.elf));
  else if (!find_input(cargo->link, needed, &library.elf))
    return ferry_fail(FERRY_NOT_FOUND, "-static-libferry cannot find %s; name its folder with -L",
                      needed);
  FERRY_PUSH(&cargo->libraries, library);
  return NULL;
}

static ferry_status add_needs(struct cargo *cargo, struct ferry_elf user) {
  const char *needed;
  for (size_t i = 0; read_entry(&user, i, DT_NEEDED, &needed); i++)
    if (is_carried(needed))
      FERRY_TRY(add_library(cargo, needed));
  return NULL;
}

static void add_functions(struct cargo *cargo) {
  struct ferry_table defined = {0};
  for (size_t i = 0; i < cargo->libraries.count; i++) {
    struct ferry_elf_symbols symbols =
        ferry_elf_symbols(&cargo->libraries.items[i].elf, SHT_DYNSYM);
    for (size_t j = 0; j < symbols.count; j++) {
      struct ferry_elf_symbol symbol = ferry_elf_symbol(&symbols, j);
      if (symbol.entry.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC)
        ferry_table_put(&defined, symbol.name, strlen(symbol.name), cargo);
    }
  }
  struct ferry_elf_symbols symbols = ferry_elf_symbols(&cargo->program, SHT_DYNSYM);
  for (size_t i = 0; i < symbols.count; i++) {
    struct ferry_elf_symbol symbol = ferry_elf_symbol(&symbols, i);
    if (symbol.entry.st_shndx == SHN_UNDEF &&
        ferry_table_get(&defined, symbol.name, strlen(symbol.name)))
      ferry_strings_add(&cargo->functions, symbol.name);
  }
  ferry_table_free(&defined);
}

/* The libraries come in the order in which the system would load them. */
static ferry_status gather(struct cargo *cargo) {
  FERRY_TRY(add_needs(cargo, cargo->program));
  for (size_t i = 0; i < cargo->libraries.count; i++)
    FERRY_TRY(add_needs(cargo, cargo->libraries.items[i].elf));
  add_functions(cargo);
  /* These calls open the driver API when they run. */
  for (size_t i = 0; i < cargo->functions.count; i++)
    if (strstr(cargo->functions.items[i], "GetDriverEntryPoint"))
      return add_library(cargo, DRIVER_API);
  return NULL;
}

/* Writes only what gets loaded, which leaves out the debug information. */
static ferry_status write_stripped(const struct ferry_elf *elf, const char *path) {
  size_t size = 0;
  for (size_t i = 0; i < elf->section_count; i++) {
    struct ferry_elf_section section = ferry_elf_section(elf, i);
    if (section.header.sh_flags & SHF_ALLOC && section.bytes.size)
      size = FERRY_MAX(size, section.header.sh_offset + section.bytes.size);
  }
  Elf64_Ehdr header = elf->header;
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  struct ferry_buffer copy = {0};
  ferry_buffer_append(&copy, elf->bytes.data, FERRY_MAX(size, sizeof header));
  memcpy(copy.data, &header, sizeof header);
  /* The last segment may end in padding. */
  ferry_buffer_align(&copy, 1 << 16);
  ferry_status status = ferry_file_write(path, copy.data, copy.size, 0600);
  ferry_buffer_free(&copy);
  return status;
}

static void print_table_start(struct ferry_buffer *text, const char *name) {
  ferry_buffer_printf(text, ".data\n.balign 8\n.globl %s\n.hidden %s\n%s:\n", name, name, name);
}

static ferry_status print_libraries(const struct cargo *cargo, struct ferry_buffer *text) {
  print_table_start(text, "__ferry_carried_libraries");
  for (size_t i = 0; i < cargo->libraries.count; i++) {
    const struct library *library = &cargo->libraries.items[i];
    FERRY_AUTO_FREE char *path = ferry_format("%s/%s", cargo->link->scratch, library->name);
    FERRY_TRY(write_stripped(&library->elf, path));
    ferry_buffer_printf(text,
                        ".quad 1f, 2f, 3f\n.section .rodata\n1: .asciz \"%s\"\n"
                        "2: .incbin \"%s\"\n3:\n.data\n",
                        library->name, library->name);
  }
  ferry_buffer_printf(text, ".quad 0, 0, 0\n");
  return NULL;
}

/* A stub jumps to the address in its row of the table, so the function sees its real caller. */
static void print_functions(const struct cargo *cargo, struct ferry_buffer *text) {
  const char *jump = cargo->program.header.e_machine == EM_AARCH64
                         ? "adrp x16, 1b\nldr x16, [x16, :lo12:1b]\nbr x16"
                         : "jmp *1b(%rip)";
  print_table_start(text, "__ferry_carried_functions");
  for (size_t i = 0; i < cargo->functions.count; i++) {
    const char *name = cargo->functions.items[i];
    ferry_buffer_printf(text, "1: .quad 0, 2f\n.section .rodata\n2: .asciz \"%s\"\n", name);
    ferry_buffer_printf(text,
                        ".text\n.globl %s\n.hidden %s\n.type %s, %%function\n%s:\n%s\n.data\n",
                        name, name, name, name, jump);
  }
  ferry_buffer_printf(text, ".quad 0, 0\n.section .note.GNU-stack, \"\", %%progbits\n");
}

static ferry_status build_object(const struct cargo *cargo, const char *object) {
  struct ferry_link *link = cargo->link;
  FERRY_AUTO_FREE char *source = ferry_step_path(link, "carried.s");
  struct ferry_buffer text = {0};
  FERRY_TRY(print_libraries(cargo, &text));
  print_functions(cargo, &text);
  ferry_status status = ferry_step_write(link, source, ferry_buffer_bytes(&text));
  ferry_buffer_free(&text);
  FERRY_TRY(status);

  FERRY_AUTO_FREE char *clang = ferry_layout_llvm_tool("clang");
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, clang, "-Qunused-arguments", "-c", source, "-I", link->scratch, "-o",
                    object);
  status = ferry_step_run(link, &command, NULL, NULL);
  ferry_strings_free(&command);
  return status;
}

static ferry_status link_again(const struct cargo *cargo, const struct ferry_strings *first) {
  FERRY_AUTO_FREE char *object = ferry_step_path(cargo->link, "carried.o");
  FERRY_AUTO_FREE char *loader = ferry_layout_path("lib/ferry/registration/carried.o");
  FERRY_TRY(build_object(cargo, object));
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, first->items[0], object, loader);
  ferry_strings_add_all(&command, (const char *const *)first->items + 1);
  /* Before glibc 2.34, dlopen has a library of its own, and threads work only in a program that
   * starts with theirs. */
  FERRY_STRINGS_ADD(&command, "-Bdynamic", "--no-as-needed", "-ldl", "-lpthread");
  ferry_status status = ferry_step_run(cargo->link, &command, NULL, NULL);
  ferry_strings_free(&command);
  return status;
}

static ferry_status strike_needs(const char *path) {
  struct ferry_elf elf;
  struct stat facts;
  FERRY_TRY(read_elf(path, &elf));
  if (stat(path, &facts) != 0)
    return ferry_fail_errno("cannot read %s", path);
  struct ferry_buffer file = {0};
  ferry_buffer_append(&file, elf.bytes.data, elf.bytes.size);
  struct ferry_elf_section entries = dynamic_section(&elf);
  char *next = file.data + entries.header.sh_offset;
  memset(next, 0, entries.bytes.size);
  const char *needed;
  for (size_t i = 0; read_entry(&elf, i, DT_NEEDED, &needed); i++)
    if (!is_carried(needed))
      next = mempcpy(next, entries.bytes.data + i * sizeof(Elf64_Dyn), sizeof(Elf64_Dyn));
  ferry_status status = ferry_file_write(path, file.data, file.size, facts.st_mode);
  ferry_buffer_free(&file);
  return status;
}

static ferry_status carry(struct cargo *cargo, const struct ferry_strings *command) {
  const char *output = cargo->link->options.output;
  FERRY_TRY(read_elf(output, &cargo->program));
  FERRY_TRY(gather(cargo));
  if (!cargo->libraries.count)
    return NULL;
  FERRY_TRY(link_again(cargo, command));
  return strike_needs(output);
}

ferry_status ferry_carry_libraries(struct ferry_link *link, const struct ferry_strings *command) {
  static struct cargo cargo;
  cargo = (struct cargo){.link = link};
  struct stat facts;
  /* A build system may try a link into /dev/null. */
  if (link->options.dry_run || stat(link->options.output, &facts) != 0 || !S_ISREG(facts.st_mode))
    return NULL;
  ferry_status status = carry(&cargo, command);
  if (status)
    unlink(link->options.output);
  return status;
}
