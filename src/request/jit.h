/* Links device code while a program runs. The results are cached. */
#pragma once

#include "image/image.h"
#include "support/text.h"

/* Starts zeroed. */
struct ferry_jit {
  struct ferry_buffer inputs; /* a bundle */
  struct ferry_strings names;
  struct ferry_arch arch; /* the newest that an input names */
  bool unoptimised;       /* PTX then also checks the alignment of each access */
  bool is_for_driver;     /* leaves vprintf, malloc and the like to whoever loads the PTX */
  bool is_relocatable;    /* a later link may call its functions, and define what it lacks */
  bool keeps_lines;       /* in the PTX that it writes */
  struct ferry_strings nvvm_options; /* as in a link request */
};

/* Links for at least this architecture. */
void ferry_jit_raise_arch(struct ferry_jit *jit, const struct ferry_arch *arch);
/* Copies an image of PTX or of nvptx64 bitcode, which may also be NVVM IR as text. `name` is for
 * messages. */
ferry_status ferry_jit_add(struct ferry_jit *jit, const struct ferry_image *image,
                           const char *name);
/* Links the inputs with each other and with ferry's device libraries, into the bitcode that
 * the virtual GPU runs, and unless `out_ptx` is null into PTX. Both buffers start empty. Malformed
 * PTX is FERRY_MALFORMED, and a symbol that nothing defines is FERRY_COMPILE. */
ferry_status ferry_jit_link(const struct ferry_jit *jit, struct ferry_buffer *out_bitcode,
                            struct ferry_buffer *out_ptx);
/* The same, into an empty bundle. */
ferry_status ferry_jit_link_bundle(const struct ferry_jit *jit, bool with_ptx,
                                   struct ferry_buffer *out_bundle);
void ferry_jit_free(struct ferry_jit *jit);

/* Finds the device code of an object from `ferry-nvcc -dc`. */
ferry_status ferry_jit_bundle_of_object(struct ferry_bytes object, const char *name,
                                        struct ferry_bytes *out_bundle);

/* Makes a PTX `image` the bitcode that it links to alone. That lives in `storage`, as the PTX may
 * have. */
ferry_status ferry_jit_to_bitcode(struct ferry_image *image, const char *name, bool unoptimised,
                                  struct ferry_buffer *storage);
