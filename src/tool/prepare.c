#include "tool/prepare.h"

#include "driver/driver.h"
#include "image/bitcode.h"
#include "image/elf.h"
#include "image/image.h"
#include "support/alloc.h"
#include "support/cache.h"
#include "support/file.h"
#include "support/interrupt.h"

#include <regex.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_build_flag(const char *option) {
  static const char *const prefixes[] = {"-O",
                                         "-g",
                                         "-D",
                                         "-U",
                                         "-I",
                                         "-L",
                                         "-l",
                                         "-W",
                                         "-R",
                                         "-f",
                                         "-std=",
                                         "--gpu",
                                         "--offload-arch=",
                                         NULL};
  return ferry_has_any_prefix(option, prefixes);
}

/* Whether the word is one of the long options with only one dash. */
static bool lacks_dash(const struct ferry_option *options, const char *word) {
  for (; options->name; options++) {
    const char *rest = ferry_after_prefix(word, options->name + 1);
    if (options->name[1] == '-' && rest && (!*rest || *rest == '='))
      return true;
  }
  return false;
}

ferry_status ferry_find_program(const struct ferry_command *command,
                                const struct ferry_option *options, int argc, char **argv,
                                struct ferry_strings *out_build_flags, int *out_at) {
  /* The options' values point into these. */
  static struct ferry_strings respelled;
  int at = 0;
  while (at < argc && argv[at][0] == '-' && strcmp(argv[at], "--") != 0) {
    if (lacks_dash(options, argv[at])) {
      ferry_strings_addf(&respelled, "-%s", argv[at]);
      argv[at] = respelled.items[respelled.count - 1];
    }
    if (is_build_flag(argv[at]))
      ferry_strings_add(out_build_flags, argv[at++]);
    else
      FERRY_TRY(ferry_options_parse_one(options, argc, argv, &at));
  }
  *out_at = at + (at < argc && strcmp(argv[at], "--") == 0);
  if (*out_at < argc)
    return NULL;
  return ferry_fail(FERRY_INVALID, "no program to %s; see 'ferry %s --help'", command->name,
                    command->name);
}

static bool has_target_region(struct ferry_bytes source) {
  regex_t pragma;
  if (regcomp(&pragma, "^[ \t]*#[ \t]*pragma[ \t]+omp[ \t]+target|_Pragma\\(\"omp target",
              REG_EXTENDED | REG_NEWLINE | REG_NOSUB))
    return false;
  regmatch_t whole = {0, (regoff_t)FERRY_MIN(source.size, INT32_MAX)};
  bool found = regexec(&pragma, (const char *)source.data, 0, &whole, REG_STARTEND) == 0;
  regfree(&pragma);
  return found;
}

/* The program must outlive this process, which becomes it, and leave nothing behind. So it goes in
 * the cache, or failing that in a file in memory. */
static ferry_status keep(struct ferry_bytes program, char **out_path) {
  struct ferry_hash key = {0};
  ferry_hash_add(&key, program.data, program.size);
  char *path = ferry_cache_find(key, "program") ?: ferry_cache_store(key, "program", program);
  if (path && access(path, X_OK) == 0) {
    *out_path = path;
    return NULL;
  }
  free(path);
  int file = memfd_create("ferry-program", 0);
  if (file < 0 || write(file, program.data, program.size) != (ssize_t)program.size)
    return ferry_fail_errno("cannot keep the built program in the cache or in memory");
  *out_path = ferry_format("/proc/self/fd/%d", file);
  return NULL;
}

/* Clang cannot combine another sanitiser with the one that --check borrows. */
static bool sanitises(const struct ferry_strings *flags) {
  for (size_t i = 0; i < flags->count; i++)
    if (ferry_after_prefix(flags->items[i], "-fsanitize="))
      return true;
  return false;
}

static int build(const char *path, struct ferry_bytes contents, const struct ferry_strings *flags,
                 char **out_executable) {
  FERRY_AUTO_FREE char *folder = NULL;
  if (ferry_status_report(ferry_directory_temporary(&folder)))
    return 1;
  ferry_interrupts_defer();
  FERRY_AUTO_FREE char *output = ferry_format("%s/program", folder);
  const char *extension = ferry_path_extension(path);
  struct ferry_strings command = {0};
  /* Optimisation would remove some of the bugs, and some of the lines. */
  bool checking = ferry_env_flag("FERRY_CHECK"),
       as_written = checking || ferry_env("FERRY_COVERAGE");
  FERRY_STRINGS_ADD(&command, as_written ? "-O0" : "-O2", "-o", output);
  if (as_written || ferry_env_flag("FERRY_PROFILE") || ferry_env("FERRY_TRACE"))
    ferry_strings_add(&command, "-g");
  struct ferry_images images = {0};
  if (!ferry_driver_is_source(path))
    ferry_status_free(ferry_images_parse(contents, &images));
  if (images.count)
    FERRY_STRINGS_ADD(&command, "-target", ferry_vendor_triple(images.items[0].arch.vendor), "-x",
                      "ir");
  else if (ferry_strings_has(flags, "-fopenmp") || has_target_region(contents))
    ferry_strings_add(&command, "-fopenmp");
  else if (strcasecmp(extension, ".cu") != 0 && strcasecmp(extension, ".hip") != 0)
    ferry_strings_add(&command, "--gpu");
  if (checking && ferry_strings_has(&command, "-fopenmp") && !sanitises(flags))
    ferry_strings_add(&command, "--check");
  ferry_strings_add(&command, path);
  ferry_strings_extend(&command, flags);
  ferry_strings_add(&command, "-lm");
  struct ferry_bytes program = {0};
  int exit_status =
      ferry_driver_main(strcmp(extension, ".c") != 0, (int)command.count, command.items)
          ?: ferry_status_report(ferry_file_map(output, &program) ?: keep(program, out_executable));
  unsetenv("FERRY_LINK_OPTIONS");
  ferry_file_unmap(program);
  ferry_directory_remove(folder);
  ferry_interrupts_resume();
  ferry_strings_free(&command);
  free(images.items);
  return exit_status;
}

/* Bitcode straight from a compiler: it has main, but no start-up code. */
static bool is_unlinked_bitcode(struct ferry_bytes contents) {
  struct ferry_symbols symbols = {0};
  if (ferry_is_bitcode(contents))
    ferry_status_free(ferry_bitcode_scan(contents, &(struct ferry_triple){0}, &symbols));
  bool unlinked =
      ferry_symbols_define(&symbols, "main") && !ferry_symbols_define(&symbols, "_start");
  free(symbols.items);
  return unlinked;
}

int ferry_prepare(const char *program, const struct ferry_strings *flags,
                  struct ferry_runnable *out_runnable) {
  FERRY_AUTO_FREE char *found =
      strchr(program, '/') || ferry_file_exists(program) ? NULL : ferry_path_search(program);
  const char *path = found ?: program;
  struct ferry_bytes contents;
  if (ferry_status_report(ferry_file_map(path, &contents)))
    return 1;
  /* Parsing refuses a truncated program, which would crash the system's loader. */
  struct ferry_elf elf = {0};
  if (ferry_is_elf(contents) &&
      ferry_status_report(ferry_status_note(ferry_elf_parse(contents, &elf), "%s", path)))
    return 1;
  bool for_host = elf.header.e_machine == ferry_elf_host_machine();
  out_runnable->built = ferry_driver_is_source(path) || (for_host && elf.header.e_type == ET_REL) ||
                        is_unlinked_bitcode(contents);
  if (out_runnable->built)
    return build(path, contents, flags, &out_runnable->executable);
  if (for_host || (contents.size > 2 && memcmp(contents.data, "#!", 2) == 0))
    out_runnable->executable = ferry_strdup(path);
  else
    out_runnable->image = contents;
  return 0;
}
