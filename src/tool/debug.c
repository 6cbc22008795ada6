/* `ferry debug`. Device code has no symbols until the program loads it, so gdb first runs to there.
 */
#include "support/alloc.h"
#include "support/file.h"
#include "support/layout.h"
#include "tool/command.h"
#include "tool/prepare.h"

#include <string.h>
#include <unistd.h>

/* The names under which the virtual GPU loads code: a cache entry, or a file in memory. */
static const char catch_device_code[] = "tcatch load [0-9a-f]\\{32\\}\\.so$\\|^/proc/[0-9]*/fd/";

static const char greeting[] =
    "echo \\nferry: the device code is loaded. Set breakpoints, then type 'continue'.\\n"
    "threadIdx, blockIdx, blockDim and gridDim tell which thread has stopped, as in:\\n"
    "  break kernel.cu:12 if blockIdx.x == 2 && threadIdx.x == 5\\n"
    "'gpu threads' lists the others, and 'gpu thread X' shows one.\\n";

struct request {
  struct ferry_strings commands, build_flags;
  bool batch;
};

static void set_or_clear(const char *variable, const char *value) {
  if (value)
    setenv(variable, value, true);
  else
    unsetenv(variable);
}

/* Gives the program's place in `argv`. */
static ferry_status parse(int argc, char **argv, struct request *request, int *out_at) {
  const char *threads = ferry_env("FERRY_THREADS"), *blocks = ferry_env("FERRY_BLOCKS");
  bool check = false;
  const struct ferry_option options[] = {{"--threads", .value = &threads},
                                         {"--blocks", .value = &blocks},
                                         {"--check", .flag = &check},
                                         {"--batch", .flag = &request->batch},
                                         {"-ex", .list = &request->commands},
                                         {"-x", .list = &request->commands},
                                         {0}};
  FERRY_TRY(
      ferry_find_program(&ferry_debug_command, options, argc, argv, &request->build_flags, out_at));
  set_or_clear("FERRY_THREADS", threads);
  set_or_clear("FERRY_BLOCKS", blocks);
  set_or_clear("FERRY_CHECK", check ? "1" : NULL);
  return NULL;
}

/* gdb runs commands and files in the order in which they were given. */
static void add_users_commands(struct ferry_strings *command, const struct request *request,
                               char **options, int count) {
  size_t next = 0;
  for (int i = 0; i < count && next < request->commands.count; i++) {
    bool is_file = ferry_after_prefix(options[i], "-x");
    if (is_file || ferry_after_prefix(options[i], "-ex"))
      FERRY_STRINGS_ADD(command, is_file ? "-x" : "-ex", request->commands.items[next++]);
  }
}

static ferry_status start_gdb(const struct request *request, const struct ferry_runnable *runnable,
                              char **arguments, int at) {
  char **argv = arguments + at;
  const char *device = ferry_env("FERRY_DEVICE");
  if (!device || !ferry_after_prefix(device, "virtual"))
    setenv("FERRY_DEVICE", "virtual", true);
  setenv("FERRY_VIRTUAL_DEBUG", "1", true);

  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, "gdb", "-q", "-ex", "set breakpoint pending on", "-ex",
                    "set print thread-events off", "-ex", "set print inferior-events off");
  FERRY_AUTO_FREE char *script = ferry_layout_path("lib/ferry/gdb.py");
  FERRY_STRINGS_ADD(&command, "-x", script);
  FERRY_STRINGS_ADD(&command, "-ex", catch_device_code, "-ex",
                    "with print frame-info short-location -- run", "-ex",
                    "set print inferior-events on", "-ex", greeting);
  add_users_commands(&command, request, arguments, at);
  if (request->batch)
    ferry_strings_add(&command, "--batch");
  ferry_strings_add(&command, "--args");
  FERRY_AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
  if (runnable->executable)
    ferry_strings_add(&command, runnable->executable);
  else
    FERRY_STRINGS_ADD(&command, self ? self : "ferry", "run", argv[0]);
  ferry_strings_add_all(&command, (const char *const *)argv + 1);
  execvp("gdb", command.items);
  ferry_strings_free(&command);
  return ferry_fail_errno("cannot run gdb");
}

static int run(int argc, char **argv) {
  struct request request = {0};
  FERRY_STRINGS_ADD(&request.build_flags, "-O0", "-g");
  int at;
  ferry_status status = parse(argc, argv, &request, &at);
  FERRY_AUTO_FREE char *gdb = ferry_path_search("gdb");
  if (!status && !gdb)
    status = ferry_fail(FERRY_UNAVAILABLE, "there is no gdb on the PATH; install it first");
  struct ferry_runnable runnable = {0};
  int exit_status = ferry_status_report(status)
                        ?: ferry_prepare(argv[at], &request.build_flags, &runnable)
                        ?: ferry_status_report(start_gdb( &request, &runnable, argv, at));
  ferry_strings_free(&request.commands);
  ferry_strings_free(&request.build_flags);
  free(runnable.executable);
  return exit_status;
}

const struct ferry_command ferry_debug_command = {
    .name = "debug",
    .summary = "debug a program's kernels with gdb, on the virtual GPU",
    .help =
        "Usage: ferry debug [OPTIONS] PROGRAM [ARGUMENTS]\n\n"
        "Starts PROGRAM under gdb, and stops when its device code has been loaded. Breakpoints,\n"
        "stepping, backtraces and variables then work in kernels. threadIdx, blockIdx,\n"
        "blockDim and gridDim tell which thread has stopped, also in a condition. Build with\n"
        "-g -O0; a source file is built that way first. 'gpu threads' lists the GPU threads with\n"
        "where each waits, and 'gpu thread X[,Y[,Z]] [block X[,Y[,Z]]]' shows one.\n\n"
        "Options:\n"
        "  --threads X[,Y[,Z]]  threads in a block, for a whole program\n"
        "  --blocks X[,Y[,Z]]   blocks in the grid, for a whole program\n"
        "  --check              run the checker too, and stop at each report\n"
        "  -ex COMMAND          a gdb command to run once the device code is loaded\n"
        "  -x FILE              a file of such commands\n"
        "  --batch              leave gdb after those commands\n\n"
        "Examples:\n"
        "  ferry debug ./prog input.txt\n"
        "  ferry debug -ex 'break scan.cu:12 if threadIdx.x == 5' -ex continue scan.cu\n",
    .run = run};
