/* `ferry run`. Its options become variables, which the program's own runtime reads. */
#include "abi/program.h"
#include "image/elf.h"
#include "support/alloc.h"
#include "support/file.h"
#include "tool/command.h"
#include "tool/cuda_clients.h"
#include "tool/prepare.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct request {
  uint64_t threads[3], blocks[3];
  bool shaped, alone;
  struct ferry_strings build_flags;
};

/* An option that becomes an environment variable. */
struct setting {
  const char *option, *variable;
  bool is_flag;
  const char *implied; /* a variable that it also turns on */
  bool given;
  const char *value;
};

enum { AXES = 3, SIZE_OPTIONS = 2 * (1 + AXES) };

static ferry_status apply_setting(const struct setting *setting) {
  if (setting->value && !*setting->value)
    return ferry_fail(FERRY_INVALID, "%s needs a value", setting->option);
  if (!setting->value && !setting->given)
    return NULL;
  setenv(setting->variable, setting->value ?: "1", true);
  if (setting->implied)
    setenv(setting->implied, "1", true);
  return NULL;
}

/* Gives the program's place in `argv`. */
static ferry_status parse(int argc, char **argv, struct request *request, int *out_at) {
  struct setting settings[] = {
      {.option = "--device", .variable = "FERRY_DEVICE"},
      {.option = "--trace", .variable = "FERRY_TRACE"},
      {.option = "--print-resource-usage", .variable = "FERRY_RESOURCE_USAGE", .is_flag = true},
      {.option = "--check", .variable = "FERRY_CHECK", .is_flag = true},
      {.option = "--check-report", .variable = "FERRY_CHECK_REPORT", .implied = "FERRY_CHECK"},
      {.option = "--check-suppress", .variable = "FERRY_CHECK_SUPPRESS", .implied = "FERRY_CHECK"},
      {.option = "--check-kernels", .variable = "FERRY_CHECK_KERNELS", .implied = "FERRY_CHECK"},
      {.option = "--profile", .variable = "FERRY_PROFILE", .is_flag = true},
      {.option = "--profile-report",
       .variable = "FERRY_PROFILE_REPORT",
       .implied = "FERRY_PROFILE"},
      {.option = "--coverage", .variable = "FERRY_COVERAGE"},
  };
  struct {
    const char *option;
    uint64_t *size;
    const char *text;
  } sizes[SIZE_OPTIONS] = {
      {.option = "--threads", .size = &request->threads[0]},
      {.option = "--threads-x", .size = &request->threads[0]},
      {.option = "--threads-y", .size = &request->threads[1]},
      {.option = "--threads-z", .size = &request->threads[2]},
      {.option = "--blocks", .size = &request->blocks[0]},
      {.option = "--blocks-x", .size = &request->blocks[0]},
      {.option = "--blocks-y", .size = &request->blocks[1]},
      {.option = "--blocks-z", .size = &request->blocks[2]},
  };
  struct ferry_option options[FERRY_COUNT(settings) + SIZE_OPTIONS + 2] = {
      {"--no-parallelism", .flag = &request->alone}};
  struct ferry_option *next = options + 1;
  for (struct setting *each = settings; each < settings + FERRY_COUNT(settings); each++)
    *next++ = each->is_flag ? (struct ferry_option){each->option, .flag = &each->given}
                            : (struct ferry_option){each->option, .value = &each->value};
  for (size_t i = 0; i < SIZE_OPTIONS; i++)
    *next++ = (struct ferry_option){sizes[i].option, .value = &sizes[i].text};
  FERRY_TRY(
      ferry_find_program(&ferry_run_command, options, argc, argv, &request->build_flags, out_at));

  for (size_t i = 0; i < FERRY_COUNT(settings); i++)
    FERRY_TRY(apply_setting(&settings[i]));
  for (size_t i = 0; i < SIZE_OPTIONS; i++) {
    request->shaped |= sizes[i].text != NULL;
    if (sizes[i].text)
      FERRY_TRY(ferry_parse_number(sizes[i].option, sizes[i].text, 1, INT32_MAX, sizes[i].size));
  }
  return NULL;
}

static void set_shape(const char *variable, const uint64_t sizes[3]) {
  FERRY_AUTO_FREE char *text =
      ferry_format("%zu,%zu,%zu", (size_t)sizes[0], (size_t)sizes[1], (size_t)sizes[2]);
  setenv(variable, text, true);
}

/* Waits until no other such run is going. The lock passes to the program, and ends with it. */
static ferry_status wait_for_turn(void) {
  FERRY_AUTO_FREE char *tool = realpath("/proc/self/exe", NULL);
  FERRY_AUTO_FREE char *folder = ferry_path_directory(tool ?: "/");
  int file = open(folder, O_RDONLY);
  return file < 0 || flock(file, LOCK_EX)
             ? ferry_fail_errno("cannot lock %s for --no-parallelism", folder)
             : NULL;
}

static bool imports(const struct ferry_elf *elf, const char *name) {
  struct ferry_elf_symbols symbols = ferry_elf_symbols(elf, SHT_DYNSYM);
  for (size_t i = 0; i < symbols.count; i++)
    if (!strcmp(ferry_elf_symbol(&symbols, i).name, name))
      return true;
  return false;
}

/* Only a program that the loader starts has threads and blocks to set. */
static ferry_status check_takes_shape(const char *executable, const char *name) {
  struct ferry_bytes contents;
  FERRY_TRY(ferry_file_map(executable, &contents));
  struct ferry_elf elf;
  bool is_script = !ferry_is_elf(contents);
  ferry_status status = is_script ? NULL : ferry_elf_parse(contents, &elf);
  if (!is_script && !status && !imports(&elf, "ferry_loader_main"))
    status = ferry_fail(FERRY_INVALID,
                        "%s was not built with --gpu, so --threads and --blocks do not apply: it "
                        "launches its own kernels",
                        name);
  ferry_file_unmap(contents);
  return status;
}

static int start(const struct request *request, const struct ferry_runnable *runnable, int argc,
                 char **argv) {
  if (request->build_flags.count && !runnable->built)
    return ferry_status_report(ferry_fail(FERRY_INVALID,
                                          "%s is for the compiler, but %s is already built",
                                          request->build_flags.items[0], argv[0]));
  if (request->shaped) {
    if (runnable->executable &&
        ferry_status_report(check_takes_shape(runnable->executable, argv[0])))
      return 1;
    set_shape("FERRY_THREADS", request->threads);
    set_shape("FERRY_BLOCKS", request->blocks);
  }
  if (request->alone && ferry_status_report(wait_for_turn()))
    return 1;
  if (runnable->executable) {
    if (!runnable->built)
      ferry_serve_cuda_clients();
    execv(runnable->executable, argv);
    return ferry_status_report(ferry_fail_errno("cannot run %s", argv[0]));
  }
  struct ferry_offload_image image = {.start = runnable->image.data,
                                      .end = runnable->image.data + runnable->image.size};
  return ferry_loader_main(argc, argv, environ,
                           &(struct ferry_offload_descriptor){.image_count = 1, .images = &image});
}

static int run(int argc, char **argv) {
  struct request request = {.threads = {1, 1, 1}, .blocks = {1, 1, 1}};
  int at;
  ferry_status status = parse(argc, argv, &request, &at);
  struct ferry_runnable runnable = {0};
  FERRY_AUTO_FREE char *tool = status ? NULL : ferry_find_cuda_tool(argv[at]);
  int exit_status = ferry_status_report(status)
                        ?: ferry_prepare(tool ?: argv[at], &request.build_flags, &runnable)
                        ?: start(&request, &runnable, argc - at, argv + at);
  ferry_strings_free(&request.build_flags);
  free(runnable.executable);
  return exit_status;
}

const struct ferry_command ferry_run_command = {
    .name = "run",
    .summary = "run a program, a source file or a device image",
    .help =
        "Usage: ferry run [OPTIONS] PROGRAM [ARGUMENTS]\n\n"
        "PROGRAM is a built program, a source file, or a bare image (cubin, PTX, hsaco, bitcode).\n"
        "A source file is built first, at -O2 (-O0 to check): as CUDA or HIP by its name, as "
        "OpenMP\n"
        "if it has a target region, and else as a whole program for the GPU. Flags such as -g,\n"
        "-DNAME and -IDIR go to the compiler. In a whole program every thread runs main, and\n"
        "the exit status is the OR of their results.\n\n"
        "Options:\n"
        "  --device NAME           cuda:0, hsa:1, virtual, ...; see 'ferry devices'\n"
        "  --threads N             threads in a block; also --threads-x, --threads-y, --threads-z\n"
        "  --blocks N              blocks in the grid; also --blocks-x, --blocks-y, --blocks-z\n"
        "  --check                 find memory errors, races and wrong maps, on the virtual GPU\n"
        "  --check-report FILE     check, and also write the findings as SARIF\n"
        "  --check-suppress FILE   check, but leave out the reports that FILE lists\n"
        "  --check-kernels NAMES   check only these kernels, such as 'scan,reduce*'\n"
        "  --profile               count sectors, bank conflicts and idle lanes for each line\n"
        "  --profile-report FILE   profile, and also write a page (FILE.html) or JSON\n"
        "  --coverage FILE         write lcov data for device code\n"
        "  --trace FILE            write a timeline for Perfetto, and print a summary\n"
        "  --print-resource-usage  print the registers, shared memory and stack of a whole "
        "program\n"
        "  --no-parallelism        wait until no other run with this option is going\n\n"
        "Examples:\n"
        "  ferry run --threads 128 --blocks 6 prog.c\n"
        "  ferry run --device virtual --check ./prog input.txt\n"
        "  ferry run --profile-report profile.html transpose.cu\n"
        "  ferry run --trace timeline.json saxpy.cu\n",
    .run = run};
