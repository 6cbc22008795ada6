/* The `ferry` command: picks a subcommand by its first argument, or by the name it was run under.
 */
#include "support/alloc.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/text.h"
#include "tool/command.h"

#include <stdio.h>
#include <string.h>

static const struct ferry_command *const commands[] = {
    &ferry_cc_command,      &ferry_cxx_command,     &ferry_nvcc_command,  &ferry_hipcc_command,
    &ferry_fortran_command, &ferry_run_command,     &ferry_debug_command, &ferry_link_command,
    &ferry_inspect_command, &ferry_devices_command, &ferry_cache_command};

static void print_overview(FILE *stream) {
  fputs("Usage: ferry COMMAND [ARGUMENTS]\n\n"
        "Takes C, C++, Fortran, OpenMP, CUDA and HIP code to a GPU, or a virtual GPU, and runs "
        "it.\n\n"
        "Commands:\n",
        stream);
  for (size_t i = 0; i < FERRY_COUNT(commands); i++)
    fprintf(stream, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
  fputs("\nOptions:\n"
        "  --help     show this text; 'ferry COMMAND --help' explains one command\n"
        "  --version  show ferry's version\n\n"
        "Examples:\n"
        "  ferry run --threads 128 --blocks 6 prog.c\n"
        "  ferry cc -fopenmp -O2 prog.c -o prog\n"
        "  ferry c++ prog.cu -o prog && ferry run --check ./prog\n",
        stream);
}

static const struct ferry_command *find(const char *name) {
  for (size_t i = 0; i < FERRY_COUNT(commands); i++)
    if (strcmp(commands[i]->name, name) == 0)
      return commands[i];
  return NULL;
}

static const struct ferry_command *find_by_program(const char *name) {
  if (strcmp(name, "clang-linker-wrapper") == 0)
    return &ferry_link_command;
  if (strcmp(name, "nvcc") == 0)
    return &ferry_nvcc_command;
  const char *suffix = ferry_after_prefix(name, "ferry-");
  return suffix ? find(suffix) : NULL;
}

static ferry_status unknown(const char *kind, const char *word, const char *const *known,
                            const char *help) {
  FERRY_AUTO_FREE char *name = ferry_strndup(word, strcspn(word, "="));
  const char *meant = ferry_closest(name, known);
  return meant
             ? ferry_fail(FERRY_INVALID, "unknown %s '%s'; did you mean '%s'?", kind, word, meant)
             : ferry_fail(FERRY_INVALID, "unknown %s '%s'; see 'ferry %s--help'", kind, word, help);
}

ferry_status ferry_unknown_option(const struct ferry_command *command, const char *option,
                                  const char *const *known) {
  FERRY_AUTO_FREE char *help = ferry_format("%s ", command->name);
  return unknown(option[0] == '-' ? "option" : "argument", option, known, help);
}

static int unknown_command(const char *word) {
  const char *known[FERRY_COUNT(commands) + 3] = {"--help", "--version"};
  for (size_t i = 0; i < FERRY_COUNT(commands); i++)
    known[i + 2] = commands[i]->name;
  return ferry_status_report(unknown(word[0] == '-' ? "option" : "command", word, known, ""));
}

static bool asks_for_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run(const struct ferry_command *command, int argc, char **argv) {
  if (argc && asks_for_help(argv[0]))
    return fputs(command->help, stdout) < 0;
  return command->run(argc, argv);
}

int main(int argc, char **argv) {
  const struct ferry_command *command = argc ? find_by_program(ferry_path_name(argv[0])) : NULL;
  if (command)
    return run(command, argc - 1, argv + 1);
  if (argc < 2) {
    print_overview(stderr);
    return 1;
  }
  if (strcmp(argv[1], "--version") == 0)
    return printf("ferry %s\n", ferry_version()) < 0;
  if (asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0) {
    if (argc > 2)
      return (command = find(argv[2])) ? fputs(command->help, stdout) < 0
                                       : unknown_command(argv[2]);
    print_overview(stdout);
    return 0;
  }
  return (command = find(argv[1])) ? run(command, argc - 2, argv + 2) : unknown_command(argv[1]);
}
