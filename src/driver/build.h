/* One command of the driver, parsed. Each source is compiled by itself, by the mode that fits it,
 * and then the objects are linked through `ferry link`. */
#pragma once

#include "image/arch.h"
#include "support/alloc.h"
#include "support/buffer.h"
#include "support/text.h"

/* Lets device code use every builtin of NVIDIA's that clang has. The link then chooses the oldest
 * version of PTX that the code needs. */
#define FERRY_NEWEST_PTX "--cuda-feature=+ptx90"

/* Where the command stops. */
enum ferry_stage {
  FERRY_STAGE_PREPROCESS, /* -E, -M, -MM */
  FERRY_STAGE_SYNTAX,     /* -fsyntax-only */
  FERRY_STAGE_ASSEMBLY,   /* -S */
  FERRY_STAGE_OBJECT,     /* -c, or on the way to a link */
};

struct ferry_source {
  const char *path;
  const char *language; /* as for clang's -x */
  size_t link_word;     /* its place in `link_words`, unless it is a header */
};

struct ferry_build {
  bool cxx;
  bool whole_program; /* --gpu */
  bool image;         /* --image */
  bool openmp;
  bool emit_llvm, debug, verbose, dry_run;
  bool has_device_code; /* the source that is being compiled has some */
  bool links;           /* no flag stops the command early */
  enum ferry_stage stage;
  const char *output; /* null without -o */

  /* What to build for: named by flags, or after ferry_build_choose_archs, never empty. */
  FERRY_LIST(struct ferry_arch) archs;
  bool archs_named;
  unsigned vendors; /* 1 << vendor, for each that a triple names */
  bool any_vendor;  /* --gpu may name architectures beyond those */

  FERRY_LIST(struct ferry_source) sources;
  size_t link_input_count; /* sources but for headers, objects and libraries */
  /* The user's flags for compiling, without those that this struct has members for. */
  struct ferry_strings compile_flags;
  struct ferry_strings dependency_flags; /* -MD and its kin */
  struct ferry_strings link_words;       /* flags and inputs, in order */

  struct ferry_strings arguments; /* owns what the members above point to */
  char *scratch;
  unsigned scratch_files;
};

/* options.c */
ferry_status ferry_build_parse(struct ferry_build *build, int argc, char **argv);
/* The language of a file by its name, or null for an input of the linker. */
const char *ferry_source_language(const char *path, bool cxx);
bool ferry_source_is_header(const struct ferry_source *source);

/* driver.c */
/* Prints a failure, unless a tool already has. Returns an exit status. */
int ferry_build_report(ferry_status status);
/* Also removes the scratch folder. */
void ferry_build_free(struct ferry_build *build);

/* archs.c */
/* Adds a comma-separated list of architectures; "native" means the GPUs present. */
ferry_status ferry_build_add_archs(struct ferry_build *build, const char *names);
/* Where flags named none: the GPUs present, or else portable PTX. */
ferry_status ferry_build_choose_archs(struct ferry_build *build);

/* steps.c: what the modes share. */
/* Starts a command with clang or clang++, and the flags that every use of it gets. */
void ferry_build_clang(const struct ferry_build *build, struct ferry_strings *command);
/* For clang or flang. Host code gets it too, since it is what device code is compared with. */
void ferry_build_add_pass_plugin(struct ferry_strings *command);
/* Asks for line tables at least, which put link errors and faults at their source line. */
void ferry_build_add_device_debug_flags(const struct ferry_build *build,
                                        struct ferry_strings *command);
/* Adds the flag for the stage, the source, and `-o output` unless that is null. */
void ferry_build_add_job(const struct ferry_build *build, const struct ferry_source *source,
                         const char *output, struct ferry_strings *command);
/* A new path, to free, in a folder that is removed when the driver ends. */
ferry_status ferry_build_scratch(struct ferry_build *build, const char *name, char **out_path);
/* Runs a command, and frees it. It prints the command for -v, and only prints it for -###. */
ferry_status ferry_build_run(const struct ferry_build *build, struct ferry_strings *command);
/* The file that clang would write for `source` with no -o, such as "name.o". Free it. */
char *ferry_source_output(const struct ferry_source *source, const char *extension);
char *ferry_with_extension(const char *path, const char *extension);
/* Adds to what clang has written to `path`, which is null or "-" for standard output. */
ferry_status ferry_build_append(const char *path, const struct ferry_buffer *text);

/* dependencies.c */
bool ferry_build_writes_rules(const struct ferry_build *build);
/* Where those of `source` go, or "-" for standard output. Free it. */
char *ferry_build_rules_path(const struct ferry_build *build, const struct ferry_source *source);
/* Adds the user's dependency flags, with the file and target that they imply for `source`. */
void ferry_build_add_dependency_flags(const struct ferry_build *build,
                                      const struct ferry_source *source,
                                      struct ferry_strings *command);

/* mode_*.c. Each compiles one source, as far as `build->stage`, to `output`; null leaves that to
 * clang. `link` may be null; it adds to a link of any inputs. */
struct ferry_mode {
  bool (*takes)(const struct ferry_build *build, const struct ferry_source *source);
  ferry_status (*compile)(struct ferry_build *build, const struct ferry_source *source,
                          const char *output);
  void (*link)(const struct ferry_build *build, struct ferry_strings *command);
};
extern const struct ferry_mode ferry_cuda_mode, ferry_gpu_mode, ferry_openmp_mode, ferry_host_mode;
