/* `ferry run`. Its options become variables, which the program's own runtime reads. */
#include "abi/program.h"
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

static const char *const options[] = {"--threads",
                                      "--threads-x",
                                      "--threads-y",
                                      "--threads-z",
                                      "--blocks",
                                      "--blocks-x",
                                      "--blocks-y",
                                      "--blocks-z",
                                      "--device",
                                      "--trace",
                                      "--check-report",
                                      "--check",
                                      "--print-resource-usage",
                                      "--no-parallelism",
                                      NULL};

/* `name` has no dashes in front. Returns the size that it sets, if it is such an option. */
static uint64_t *size_option(struct request *request, const char *name) {
  const char *axis = ferry_after_prefix(name, "threads");
  uint64_t *sizes = axis ? request->threads : request->blocks;
  if (!axis && !(axis = ferry_after_prefix(name, "blocks")))
    return NULL;
  if (!*axis)
    return sizes;
  return axis[0] == '-' && axis[1] >= 'x' && axis[1] <= 'z' && !axis[2] ? &sizes[axis[1] - 'x']
                                                                        : NULL;
}

/* Parses the option at `argv[*at]`, and steps past it. As with LLVM's tools, one dash is as good as
 * two, and a value follows `=` or is the next word. */
__attribute__((nonnull)) static ferry_status parse_option(void *context, char **argv, int *at) {
  struct request *request = context;
  const char *option = argv[(*at)++], *bare = option + 1 + (option[1] == '-');
  FERRY_AUTO_FREE char *name = ferry_strndup(bare, strcspn(bare, "="));
  uint64_t *size = size_option(request, name);
  const char *variable = strcmp(name, "device") == 0         ? "FERRY_DEVICE"
                         : strcmp(name, "trace") == 0        ? "FERRY_TRACE"
                         : strcmp(name, "check-report") == 0 ? "FERRY_CHECK_REPORT"
                                                             : NULL;
  if (size || variable) {
    const char *value = bare[strlen(name)] ? bare + strlen(name) + 1 : argv[(*at)++];
    if (!value || !*value)
      return ferry_fail(FERRY_INVALID, "the option '--%s' needs a value", name);
    request->shaped |= size != NULL;
    if (size)
      return ferry_parse_number(option, value, 1, INT32_MAX, size);
    setenv(variable, value, true);
  }
  if (strcmp(name, "check-report") == 0 || strcmp(bare, "check") == 0)
    setenv("FERRY_CHECK", "1", true);
  else if (strcmp(bare, "print-resource-usage") == 0)
    setenv("FERRY_RESOURCE_USAGE", "1", true);
  else if (strcmp(bare, "no-parallelism") == 0)
    request->alone = true;
  else if (ferry_is_build_flag(option))
    ferry_strings_add(&request->build_flags, option);
  else if (!variable)
    return ferry_unknown_option(&ferry_run_command, option, options);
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

/* Only a program that the loader starts has threads and blocks to set. */
static ferry_status check_takes_shape(const char *executable, const char *name) {
  static const char entry[] = "ferry_loader_main";
  struct ferry_bytes contents;
  FERRY_TRY(ferry_file_map(executable, &contents));
  bool whole = contents.data[0] == '#' || memmem(contents.data, contents.size, entry, sizeof entry);
  ferry_file_unmap(contents);
  return whole ? NULL
               : ferry_fail(FERRY_INVALID,
                            "%s was not built with --gpu, so --threads and --blocks do not "
                            "apply: it launches its own kernels",
                            name);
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
  ferry_status status = ferry_find_program(&ferry_run_command, argv, parse_option, &request, &at);
  struct ferry_runnable runnable = {0};
  int exit_status = ferry_status_report(status)
                        ?: ferry_prepare(argv[at], &request.build_flags, &runnable)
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
        "  --trace FILE            write a timeline for Perfetto, and print a summary\n"
        "  --print-resource-usage  print the registers, shared memory and stack of a whole "
        "program\n"
        "  --no-parallelism        wait until no other run with this option is going\n\n"
        "Examples:\n"
        "  ferry run --threads 128 --blocks 6 prog.c\n"
        "  ferry run --device virtual --check ./prog input.txt\n"
        "  ferry run --trace timeline.json saxpy.cu\n",
    .run = run};
