#include "support/symbols.h"

#include "support/alloc.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/process.h"
#include "support/text.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

/* Appends the lines that an LLVM tool prints, if it works. */
static void ask(const char *tool, const char *const *arguments, struct ferry_strings *out_lines) {
  FERRY_AUTO_FREE char *path = ferry_layout_llvm_tool(tool);
  struct ferry_strings command = {0};
  ferry_strings_add(&command, path);
  ferry_strings_add_all(&command, arguments);
  struct ferry_buffer output = {0}, errors = {0};
  ferry_status status = ferry_process_run(&(struct ferry_process){
      .argv = command.items, .output = &output, .errors = &errors, .no_input = true});
  if (!status)
    ferry_strings_split(out_lines, ferry_buffer_text(&output), "\n");
  ferry_status_free(status);
  ferry_buffer_free(&output);
  ferry_buffer_free(&errors);
  ferry_strings_free(&command);
}

char *ferry_source_of_call(const void *return_address) {
  Dl_info symbol;
  struct link_map *object;
  if (!dladdr1(return_address, &symbol, (void **)&object, RTLD_DL_LINKMAP))
    return ferry_format("%p", return_address);
  FERRY_AUTO_FREE char *file =
      realpath(object->l_name[0] ? object->l_name : "/proc/self/exe", NULL);
  FERRY_AUTO_FREE char *file_flag = ferry_format("--obj=%s", file ?: "");
  FERRY_AUTO_FREE char *offset = ferry_format("%#zx", (size_t)return_address - 1 - object->l_addr);
  /* Inlined frames come innermost first. Those in ferry's own headers are of no use to the user. */
  struct ferry_strings frames = {0};
  ask("llvm-symbolizer",
      (const char *[]){"--no-debuginfod", "--output-style=GNU", "--functions=none", file_flag,
                       offset, NULL},
      &frames);
  FERRY_AUTO_FREE char *own = ferry_layout_path("lib/ferry/");
  char *place = NULL;
  for (size_t i = 0; i < frames.count && !place; i++) {
    const char *frame = frames.items[i], *note = strstr(frame, " (discriminator");
    if (frame[0] != '?' && !ferry_after_prefix(frame, own) && !ferry_has_suffix(frame, ":0"))
      place = ferry_strndup(frame, note ? (size_t)(note - frame) : strlen(frame));
  }
  ferry_strings_free(&frames);
  return place ?: ferry_format("%s+%s", ferry_path_name(file ?: "?"), offset);
}

/* The C++ ABI's __cxa_demangle. LLVM needs this library, so it is there; a C program should not
 * have to load it at its start. */
static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);

static void find_demangler(void) {
  void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
  demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
}

char *ferry_demangle(const char *symbol) {
  /* Clang appends these, and a hash of the file, to the static names of CUDA and HIP. */
  const char *suffix = strstr(symbol, "__intern__") ?: strstr(symbol, "__static__");
  FERRY_AUTO_FREE char *stem =
      ferry_strndup(symbol, suffix ? (size_t)(suffix - symbol) : strlen(symbol));
  if (!ferry_after_prefix(stem, "_Z"))
    return ferry_strdup(stem);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_demangler);
  char *name = demangle ? demangle(stem, NULL, NULL, NULL) : NULL;
  if (name)
    return name;
  /* Clang mangles constraints and some template parameters in ways that libstdc++ 12 cannot read.
   */
  struct ferry_strings lines = {0};
  ask("llvm-cxxfilt", (const char *[]){stem, NULL}, &lines);
  name = ferry_strdup(lines.count ? lines.items[0] : stem);
  ferry_strings_free(&lines);
  return name;
}
