/* Fills a compiled copy of registration/register.c. The bundle is appended to the file, and the
 * header of its section is pointed there; no symbol or relocation has to change. */
#include "linker/link.h"

#include "image/elf.h"
#include "linker/steps.h"
#include "support/file.h"
#include "support/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define FOLDER "lib/ferry/registration"
#define SIZE_SECTION ".rodata.ferry.size"

static ferry_status compile(struct ferry_link *link, unsigned doors, const char *const *ending,
                            struct ferry_buffer *output) {
  FERRY_AUTO_FREE char *clang = ferry_layout_llvm_tool("clang");
  FERRY_AUTO_FREE char *source = ferry_layout_path(FOLDER "/register.c");
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, clang, "-O2", "-fPIC", "-ffreestanding", source);
  ferry_strings_addf(&command, "-DDOORS=%u", doors);
  if (link->options.host_triple)
    ferry_strings_addf(&command, "--target=%s", link->options.host_triple);
  ferry_strings_add_all(&command, ending);
  ferry_status status = ferry_step_run(link, &command, output, NULL);
  ferry_strings_free(&command);
  return status;
}

static ferry_status print_module(struct ferry_link *link, unsigned doors) {
  struct ferry_buffer text = {0};
  ferry_status status =
      compile(link, doors, (const char *[]){"-S", "-emit-llvm", "-o", "-", NULL}, &text);
  fputs(ferry_buffer_text(&text), stderr);
  ferry_buffer_free(&text);
  return status;
}

static bool is_this_host(const char *triple) {
  struct utsname host;
  return !triple || (uname(&host) == 0 && ferry_after_prefix(triple, host.machine));
}

static ferry_status fill(struct ferry_buffer *object, struct ferry_bytes bundle) {
  struct ferry_elf elf;
  FERRY_TRY(ferry_elf_parse(ferry_buffer_bytes(object), &elf));
  size_t index = ferry_elf_find_section(&elf, FERRY_BUNDLE_SECTION);
  struct ferry_elf_section size =
      ferry_elf_section(&elf, ferry_elf_find_section(&elf, SIZE_SECTION));
  uint64_t bytes = bundle.size;
  if (!index || size.bytes.size != sizeof bytes)
    return ferry_fail(FERRY_MALFORMED, "its sections are missing; install ferry again");
  Elf64_Shdr header = ferry_elf_section(&elf, index).header;
  memcpy(object->data + size.header.sh_offset, &bytes, sizeof bytes);
  ferry_buffer_align(object, 16);
  header.sh_offset = object->size;
  header.sh_size = bundle.size;
  memcpy(object->data + elf.header.e_shoff + index * sizeof header, &header, sizeof header);
  ferry_buffer_append(object, bundle.data, bundle.size);
  return NULL;
}

ferry_status ferry_registration_build(struct ferry_link *link, unsigned doors,
                                      struct ferry_bytes bundle, struct ferry_buffer *out_object) {
  if (link->options.print_wrapped_module)
    FERRY_TRY(print_module(link, doors));
  bool prebuilt = is_this_host(link->options.host_triple);
  FERRY_AUTO_FREE char *relative = ferry_format(FOLDER "/%u.o", doors);
  FERRY_AUTO_FREE char *path =
      prebuilt ? ferry_layout_path(relative) : ferry_step_path(link, "register.o");
  if (!prebuilt)
    FERRY_TRY(compile(link, doors, (const char *[]){"-c", "-o", path, NULL}, NULL));
  if (link->options.dry_run)
    return NULL;
  FERRY_TRY(ferry_file_read(path, out_object));
  return ferry_status_note(fill(out_object, bundle), "%s", path);
}
