/* Part of a program that is linked with -static-libferry. Before any other constructor, it loads
 * the libraries that the program carries, and gives each of the program's stubs its function.
 * linker/carry.c writes the tables and the stubs. */
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_LIBRARIES = 16, PATH_BYTES = 64, LOAD_FAILURE = 127 };

/* Each table ends in a row with no name. */
__attribute__((visibility("hidden"))) extern const struct library {
  const char *name, *start, *end;
} __ferry_carried_libraries[];

__attribute__((visibility("hidden"))) extern struct function {
  void *address;
  const char *name;
} __ferry_carried_functions[];

static _Noreturn void fail(const char *cause) {
  fprintf(stderr, "ferry: error: cannot load the libraries that this program carries: %s\n", cause);
  _exit(LOAD_FAILURE);
}

/* The file stays open, since the C library knows a loaded file by its path. That path names the
 * process by its id, so that a debugger can read the file too. */
static void make_file(const char *name, const char *data, size_t size, char out_path[PATH_BYTES]) {
  int first = memfd_create(name, MFD_CLOEXEC);
  int file = first < 0 ? -1 : fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (file < 0)
    fail(strerror(errno));
  close(first);
  while (size) {
    ssize_t written = TEMP_FAILURE_RETRY(write(file, data, size));
    if (written < 0)
      fail(strerror(errno));
    data += written;
    size -= (size_t)written;
  }
  char process[16] = "";
  if (readlink("/proc/self", process, sizeof process - 1) < 0)
    fail("/proc is not mounted");
  snprintf(out_path, PATH_BYTES, "/proc/%s/fd/%d", process, file);
}

/* A shared library that holds nothing, and needs all the others. Loaded through it, they find each
 * other's symbols as they would at a program's start. libomp relies on that to find ferry. */
struct group {
  Elf64_Ehdr header;
  Elf64_Phdr segments[3];
  Elf64_Dyn tags[MAX_LIBRARIES + 5];
  Elf64_Sym no_symbol;
  char text[PATH_MAX + MAX_LIBRARIES * PATH_BYTES + 1];
  size_t tag_count, text_size;
};

static void add_tag(struct group *group, Elf64_Sxword tag, Elf64_Xword value) {
  if (group->tag_count + 1 == sizeof group->tags / sizeof *group->tags)
    fail("there are too many");
  group->tags[group->tag_count++] = (Elf64_Dyn){tag, {value}};
}

static void add_text_tag(struct group *group, Elf64_Sxword tag, const char *text) {
  add_tag(group, tag, group->text_size);
  memcpy(group->text + group->text_size, text, strlen(text) + 1);
  group->text_size += strlen(text) + 1;
}

static void *open_group(struct group *group) {
  /* Any of the libraries has the right kind of header. */
  memcpy(&group->header, __ferry_carried_libraries[0].start, sizeof group->header);
  group->header.e_phoff = offsetof(struct group, segments);
  group->header.e_phnum = sizeof group->segments / sizeof *group->segments;
  const Elf64_Word rights = PF_R | PF_W;
  const Elf64_Off tags = offsetof(struct group, tags);
  group->segments[0] =
      (Elf64_Phdr){PT_LOAD, rights, 0, 0, 0, sizeof *group, sizeof *group, getpagesize()};
  group->segments[1] =
      (Elf64_Phdr){PT_DYNAMIC, rights, tags, tags, tags, sizeof group->tags, sizeof group->tags, 8};
  group->segments[2] = (Elf64_Phdr){.p_type = PT_GNU_STACK, .p_flags = rights};
  add_tag(group, DT_SYMTAB, offsetof(struct group, no_symbol));
  add_tag(group, DT_STRTAB, offsetof(struct group, text));
  add_tag(group, DT_STRSZ, group->text_size);
  char path[PATH_BYTES];
  make_file("ferry-libraries", (const char *)group, sizeof *group, path);
  return dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
}

/* The virtual GPU needs a compiler, and the libraries that were built with it. So an installed
 * ferry comes first, wherever a program without the option would find one. */
static void *open_installed(void) {
  void *runtime = dlopen("libferry-runtime.so.1", RTLD_LAZY);
  char folder[PATH_MAX];
  if (!runtime || dlinfo(runtime, RTLD_DI_ORIGIN, folder) != 0)
    return NULL;
  struct group group = {.text_size = 1};
  add_text_tag(&group, DT_RUNPATH, folder);
  for (const struct library *library = __ferry_carried_libraries; library->name; library++)
    add_text_tag(&group, DT_NEEDED, library->name);
  return open_group(&group);
}

/* A process must have only one of each library, so one that it has already is used as it is. */
static void *open_carried(void) {
  struct group group = {.text_size = 1};
  for (const struct library *library = __ferry_carried_libraries; library->name; library++) {
    char path[PATH_BYTES];
    bool is_loaded = dlopen(library->name, RTLD_LAZY | RTLD_NOLOAD);
    if (!is_loaded)
      make_file(library->name, library->start, (size_t)(library->end - library->start), path);
    add_text_tag(&group, DT_NEEDED, is_loaded ? library->name : path);
  }
  return open_group(&group);
}

static void load(void) {
  int saved_errno = errno;
  void *group = open_installed() ?: open_carried();
  if (!group)
    fail(dlerror());
  for (struct function *function = __ferry_carried_functions; function->name; function++)
    if (!(function->address = dlsym(group, function->name)))
      fail(dlerror());
  errno = saved_errno;
}

/* Priorities up to 100 belong to the toolchain. */
__attribute__((section(".init_array.00001"), used)) static void (*const constructor)(void) = load;
