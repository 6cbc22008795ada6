#include "support/symbols.h"

#include "support/alloc.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/process.h"
#include "support/text.h"

#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

char *ferry_file_of_code(const void *code, uintptr_t *out_address) {
  Dl_info symbol;
  struct link_map *object;
  if (!dladdr1(code, &symbol, (void **)&object, RTLD_DL_LINKMAP))
    return NULL;
  *out_address = (uintptr_t)code - object->l_addr;
  return realpath(object->l_name[0] ? object->l_name : "/proc/self/exe", NULL);
}

void ferry_ask_llvm_tool(const char *tool, const struct ferry_strings *arguments,
                         struct ferry_strings *out_lines) {
  FERRY_AUTO_FREE char *path = ferry_layout_llvm_tool(tool);
  struct ferry_strings command = {0};
  ferry_strings_add(&command, path);
  ferry_strings_extend(&command, arguments);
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
  uintptr_t address;
  FERRY_AUTO_FREE char *file = ferry_file_of_code(return_address, &address);
  if (!file)
    return ferry_format("%p", return_address);
  FERRY_AUTO_FREE char *offset = ferry_format("%#zx", (size_t)address - 1);
  /* Inlined frames come innermost first. Those in ferry's own headers are of no use to the user. */
  struct ferry_strings arguments = {0}, frames = {0};
  FERRY_STRINGS_ADD(&arguments, "--no-debuginfod", "--output-style=GNU", "--functions=none",
                    offset);
  ferry_strings_addf(&arguments, "--obj=%s", file);
  ferry_ask_llvm_tool("llvm-symbolizer", &arguments, &frames);
  ferry_strings_free(&arguments);
  FERRY_AUTO_FREE char *own = ferry_layout_path("lib/ferry/");
  char *place = NULL;
  for (size_t i = 0; i < frames.count && !place; i++) {
    const char *frame = frames.items[i], *note = strstr(frame, " (discriminator");
    if (frame[0] != '?' && !ferry_after_prefix(frame, own) && !ferry_has_suffix(frame, ":0"))
      place = ferry_strndup(frame, note ? (size_t)(note - frame) : strlen(frame));
  }
  ferry_strings_free(&frames);
  return place ?: ferry_format("%s+%s", ferry_path_name(file), offset);
}

/* The C++ ABI's __cxa_demangle. LLVM needs this library, so it is there; a C program should not
 * have to load it at its start. */
static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);

static void find_demangler(void) {
  void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
  demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
}

/* ABI tags are in no source, and Numba's are over a hundred characters long. That of libstdc++
 * stays, as it may be all that tells an undefined symbol from a defined one. */
static char *without_abi_tags(char *name) {
  for (char *tag = name, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
    if (ferry_after_prefix(tag, "[abi:cxx11]"))
      tag = end;
    else
      memmove(tag, end + 1, strlen(end + 1) + 1);
  return name;
}

/* After _Q, flang writes each enclosing module, submodule and function, and then a procedure or an
 * entity. Each is a capital letter and a name in lower case. Gives null for any other symbol. */
static char *demangle_fortran(const char *symbol) {
  if (!strcmp(symbol, "_QQmain"))
    return ferry_strdup("the main program");
  const char *at = ferry_after_prefix(symbol, "_Q");
  struct ferry_buffer name = {0};
  while (at && *at && strchr("MSFPE", *at)) {
    int length = (int)strspn(++at, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (length)
      ferry_buffer_printf(&name, "%s%.*s", name.size ? "::" : "", length, at);
    at += length;
  }
  if (at && *at)
    ferry_buffer_free(&name);
  return name.data;
}

char *ferry_demangle(const char *symbol) {
  /* Clang appends these, and a hash of the file, to the static names of CUDA and HIP. */
  const char *suffix = strstr(symbol, "__intern__") ?: strstr(symbol, "__static__");
  FERRY_AUTO_FREE char *stem =
      ferry_strndup(symbol, suffix ? (size_t)(suffix - symbol) : strlen(symbol));
  if (!ferry_after_prefix(stem, "_Z"))
    return demangle_fortran(stem) ?: ferry_strdup(stem);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_demangler);
  char *name = demangle ? demangle(stem, NULL, NULL, NULL) : NULL;
  if (name)
    return without_abi_tags(name);
  /* Clang mangles constraints and some template parameters in ways that libstdc++ 12 cannot read.
   */
  struct ferry_strings arguments = {0}, lines = {0};
  ferry_strings_add(&arguments, stem);
  ferry_ask_llvm_tool("llvm-cxxfilt", &arguments, &lines);
  ferry_strings_free(&arguments);
  name = ferry_strdup(lines.count ? lines.items[0] : stem);
  ferry_strings_free(&lines);
  return without_abi_tags(name);
}

/* Clang names a target region PREFIX DEVICE_FILE_FUNCTION_lLINE, and its parts with more after
 * that. Gives null for any other symbol. */
static char *describe_region(const char *symbol) {
  const char *rest = ferry_after_prefix(symbol, FERRY_OPENMP_PREFIX), *line = NULL;
  int skipped = 0;
  if (rest)
    sscanf(rest, "%*x_%*x_%n", &skipped);
  if (!skipped)
    return NULL;
  rest += skipped;
  for (const char *at = rest; (at = strstr(at, "_l")); at++)
    if (isdigit((unsigned char)at[2]))
      line = at;
  if (!line)
    return NULL;
  FERRY_AUTO_FREE char *function = ferry_strndup(rest, line - rest);
  FERRY_AUTO_FREE char *plain = ferry_demangle(function);
  return ferry_format(FERRY_REGION_NAME "%s on line %lu", plain, strtoul(line + 2, NULL, 10));
}

char *ferry_source_name(const char *symbol) {
  return describe_region(symbol) ?: ferry_demangle(symbol);
}
