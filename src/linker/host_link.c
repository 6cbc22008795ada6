#include "linker/link.h"

#include "linker/carry.h"
#include "linker/steps.h"
#include "support/file.h"
#include "support/layout.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRIES "llvm_offload_entries"

static const struct {
  enum ferry_door door;
  const char *library;
  const char *replaces[4]; /* what clang or a Makefile names for the same interface */
} front_doors[] = {
    {FERRY_DOOR_OPENMP, "ferry-omp", {"-lomptarget"}},
    {FERRY_DOOR_CUDA, "ferry-cuda", {"-lcudart", "-lcudart_static", "-lamdhip64"}},
    {FERRY_DOOR_BLAS, "ferry-blas", {"-lcublas", "-lcublasLt", "-lhipblas"}},
    {FERRY_DOOR_RAND, "ferry-rand", {"-lcurand", "-lhiprand"}},
    {FERRY_DOOR_FFT, "ferry-fft", {"-lcufft", "-lhipfft"}},
    {FERRY_DOOR_LOADER, "ferry-loader", {0}},
};

static unsigned door_replacing(const char *word) {
  for (size_t i = 0; i < FERRY_COUNT(front_doors); i++)
    for (const char *const *name = front_doors[i].replaces; *name; name++)
      if (strcmp(word, *name) == 0)
        return front_doors[i].door;
  return 0;
}

/* They come last, so that libomp's omp_* functions come first and forward to ferry's. */
static ferry_status add_front_doors(const struct ferry_link *link, unsigned doors,
                                    struct ferry_strings *command) {
  if (!doors || link->options.relocatable)
    return NULL;
  if (ferry_strings_has(command, "-static"))
    return ferry_fail(FERRY_UNSUPPORTED, "-static cannot be used with device code, because GPU "
                                         "drivers are shared libraries; use -static-libferry");
  FERRY_AUTO_FREE char *folder = ferry_layout_path("lib");
  FERRY_STRINGS_ADD(command, "-rpath", folder, "-Bdynamic", "--no-as-needed");
  for (size_t i = 0; i < FERRY_COUNT(front_doors); i++)
    if (doors & front_doors[i].door)
      ferry_strings_addf(command, "%s/lib%s.so", folder, front_doors[i].library);
  return NULL;
}

static void remove_output(const char *path) {
  struct stat facts;
  if (lstat(path, &facts) == 0 && S_ISREG(facts.st_mode))
    unlink(path);
}

/* The output of -r registers its own bundle. So a later link must not find its device code again,
 * nor add its entries to those of another bundle. */
ferry_status ferry_host_link_seal(struct ferry_link *link, struct ferry_bytes bundle) {
  struct ferry_hash hash = {0};
  ferry_hash_add(&hash, bundle.data, bundle.size);
  struct ferry_hash_text id = ferry_hash_text(hash);
  FERRY_AUTO_FREE char *objcopy = ferry_layout_llvm_tool("llvm-objcopy");
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, objcopy, link->options.output,
                    "--remove-section=" FERRY_OBJECT_SECTION);
  ferry_strings_addf(&command, "--rename-section=" ENTRIES "=ferry_entries_%s", id.text);
  ferry_strings_addf(&command, "--redefine-sym=__start_" ENTRIES "=__start_ferry_entries_%s",
                     id.text);
  ferry_strings_addf(&command, "--redefine-sym=__stop_" ENTRIES "=__stop_ferry_entries_%s",
                     id.text);
  ferry_status status = ferry_step_run(link, &command, NULL, NULL);
  ferry_strings_free(&command);
  if (status)
    remove_output(link->options.output);
  return status;
}

ferry_status ferry_host_link_start(struct ferry_link *link, const char *registration,
                                   struct ferry_step *out_step) {
  const struct ferry_link_options *options = &link->options;
  struct ferry_strings *command = &out_step->command;
  FERRY_STRINGS_ADD(command, options->linker, "-o", options->output);
  if (options->relocatable)
    ferry_strings_add(command, "-r");
  if (registration)
    ferry_strings_add(command, registration);
  unsigned doors = link->doors;
  for (size_t i = 0; i < link->host_arguments.count; i++) {
    unsigned door = door_replacing(link->host_arguments.items[i]);
    if (!door && options->static_libferry)
      ferry_carry_add_word(command, link->host_arguments.items[i]);
    else if (!door)
      ferry_strings_add(command, link->host_arguments.items[i]);
    doors |= door;
  }
  /* Only their bounds refer to the entries, and by default that does not make lld keep them. */
  if (doors && options->flavour == FERRY_LLD)
    FERRY_STRINGS_ADD(command, "-z", "nostart-stop-gc");

  FERRY_TRY(add_front_doors(link, doors, command));
  if (registration && options->flavour == FERRY_LLD)
    ferry_step_start_early(link, out_step);
  return NULL;
}
