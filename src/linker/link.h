/* The offload linker. linker.c has the plan; the steps are declared here in its order.
 *
 * A link is the whole life of its process, so what it reads and builds is not freed. */
#pragma once

#include "image/bitcode.h"
#include "image/host_object.h"
#include "image/image.h"
#include "linker/options.h"
#include "request/request.h"
#include "support/table.h"

#include <pthread.h>

/* The front doors that a host program calls. */
enum ferry_door {
  FERRY_DOOR_OPENMP = 1 << 0,
  FERRY_DOOR_CUDA = 1 << 1,
  FERRY_DOOR_LOADER = 1 << 2,
  FERRY_DOOR_BLAS = 1 << 3,
  FERRY_DOOR_RAND = 1 << 4,
  FERRY_DOOR_FFT = 1 << 5,
};

struct ferry_input;

/* One image of an input. */
struct ferry_piece {
  struct ferry_image image;
  struct ferry_input *input;
  /* Counts translation units, of which an input has several after `ld -r`. The pieces of one unit
   * are the same source built for several architectures. */
  size_t unit;
  struct ferry_symbols symbols; /* see ferry_piece_scan */
  bool scanned;
};

/* An object, an archive's member, or a shared library. */
struct ferry_input {
  char *name;              /* "libm.a(sin.o)" */
  struct ferry_bytes host; /* ELF or bitcode; empty if the file is only device code */
  struct ferry_host_object object;
  FERRY_LIST(struct ferry_piece) pieces;

  bool is_named; /* linked because the command line says so, not because something needs it */
  bool is_taken; /* by the host link */
};

/* One mention of a file on the command line: an archive has many inputs. */
struct ferry_mention {
  size_t first, count; /* in `inputs` */
  bool is_lazy;
  size_t scope; /* shared by the mentions of one --start-group */
};

struct ferry_pieces {
  struct ferry_piece **items;
  size_t count, capacity;
};

/* One architecture to build. */
struct ferry_target {
  struct ferry_arch arch;
  struct ferry_pieces pieces; /* in the order of the inputs */
  unsigned offload_kinds;
  struct ferry_buffer bundle, messages;
  ferry_status status;
};

/* A step in the time trace. */
struct ferry_link_span {
  char *name;
  uint64_t thread, start, length; /* times in microseconds */
};

struct ferry_link {
  struct ferry_link_options options;
  FERRY_LIST(struct ferry_input *) inputs;
  FERRY_LIST(struct ferry_mention) mentions;
  struct ferry_strings host_arguments; /* the options' own, less files that are only device code */
  struct ferry_strings required, wrapped; /* host symbols: -u and --wrap */
  FERRY_LIST(struct ferry_target) targets;
  bool whole_program;
  bool registered; /* an input registers the device code already, after --registration-only */
  unsigned doors;

  char *scratch;        /* a temporary folder */
  pthread_mutex_t lock; /* guards `spans` and the order of lines on stderr */
  FERRY_LIST(struct ferry_link_span) spans;
};

/* Runs `ferry link`, and returns its exit status. */
int ferry_link_main(int argc, char **argv);

/* command_line.c */
ferry_status ferry_inputs_gather(struct ferry_link *link);

/* inputs.c: appends the inputs in a file. One of no known format, such as a script, has none. */
ferry_status ferry_inputs_load(struct ferry_link *link, const char *path, struct ferry_bytes bytes);
ferry_status ferry_piece_scan(struct ferry_piece *piece);
/* Appends the global symbols of a host or device object, or of a shared library. */
ferry_status ferry_object_symbols(struct ferry_bytes bytes, struct ferry_symbols *out_symbols);

/* host_resolve.c: sets `is_taken` as the host linker will. */
ferry_status ferry_host_resolve(struct ferry_link *link);

/* targets.c */
bool ferry_is_generic(const struct ferry_arch *arch); /* it names no processor */
ferry_status ferry_targets_choose(struct ferry_link *link);
/* Appends, for each unit of `input`, the piece that suits `arch` best. */
void ferry_input_pieces_for(struct ferry_input *input, const struct ferry_arch *arch,
                            struct ferry_pieces *out_pieces);

/* device_resolve.c: fills the target's pieces, and finds duplicate symbols. */
ferry_status ferry_device_resolve(struct ferry_link *link, struct ferry_target *target);

/* job.c: fills the target's bundle. Jobs run on several threads at once. */
ferry_status ferry_job_run(struct ferry_link *link, struct ferry_target *target);

/* undefined.c: words the uses that ferry-compiler gave. */
ferry_status ferry_undefined_explain(struct ferry_link *link, const struct ferry_target *target,
                                     const struct ferry_reply *reply);

/* registration.c: appends a host object that holds `bundle` and hands it to `doors`. */
ferry_status ferry_registration_build(struct ferry_link *link, unsigned doors,
                                      struct ferry_bytes bundle, struct ferry_buffer *out_object);

/* host_link.c: `registration` is the path that the object will have, or null. */
struct ferry_step;
ferry_status ferry_host_link_start(struct ferry_link *link, const char *registration,
                                   struct ferry_step *out_step);
/* Completes an output of -r that registers `bundle`. */
ferry_status ferry_host_link_seal(struct ferry_link *link, struct ferry_bytes bundle);
