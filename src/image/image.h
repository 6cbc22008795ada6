/* Device images, and bundles of them.
 *
 * A bundle is a run of LLVM offload containers, back to back. It is what `.llvm.offloading` holds
 * in an object, what a linked program embeds in FERRY_BUNDLE_SECTION, and what `--image` writes. A
 * linked bundle has each architecture's native code and its bitcode. */
#pragma once

#include "image/arch.h"
#include "support/buffer.h"

#include <stdbool.h>

#define FERRY_OBJECT_SECTION ".llvm.offloading"
#define FERRY_BUNDLE_SECTION ".ferry.images"
/* Stored under the key "ferry.format" in each container that ferry writes. */
enum { FERRY_BUNDLE_VERSION = 1 };

enum ferry_image_kind {
  FERRY_IMAGE_UNKNOWN,
  FERRY_IMAGE_BITCODE,
  FERRY_IMAGE_PTX,
  FERRY_IMAGE_CUBIN,
  FERRY_IMAGE_HSACO,
};

/* LLVM's offload kinds, as bits. */
enum { FERRY_OFFLOAD_OPENMP = 1, FERRY_OFFLOAD_CUDA = 2, FERRY_OFFLOAD_HIP = 4 };

struct ferry_image {
  enum ferry_image_kind kind;
  unsigned offload_kinds;
  struct ferry_arch arch;   /* bare bitcode may know only its vendor */
  struct ferry_bytes bytes; /* borrowed; read them through ferry_image_contents */
  bool compressed;
  /* For a cubin: the PTX that follows it in its bundle, from which it was made. Else empty. */
  struct ferry_bytes ptx;
  bool ptx_compressed;
};

/* Starts zeroed; free `items`. */
struct ferry_images {
  struct ferry_image *items;
  size_t count, capacity;
};

/* Appends the images of a bundle, or the one bare cubin, PTX, hsaco or bitcode image, that `bytes`
 * holds. A bundle costs only a walk over its headers. */
ferry_status ferry_images_parse(struct ferry_bytes bytes, struct ferry_images *out_images);

/* The image's plain bytes: borrowed, or unpacked into `storage`, which the caller frees. */
ferry_status ferry_image_contents(const struct ferry_image *image, struct ferry_buffer *storage,
                                  struct ferry_bytes *out_bytes);

/* Packs a plain image with zstd, and points it at `storage`. `level` 0 is zstd's default. */
ferry_status ferry_image_compress(struct ferry_image *image, int level,
                                  struct ferry_buffer *storage);

/* Tells a bare image's kind from its first bytes. */
enum ferry_image_kind ferry_image_kind_of(struct ferry_bytes bytes);
bool ferry_is_bundle(struct ferry_bytes bytes);

/* Appends `image` to `bundle` as one container. A NUL follows the image, for PTX's sake. */
void ferry_bundle_append(struct ferry_buffer *bundle, const struct ferry_image *image);

/* Appends a host ELF object that holds `bundle` in `.llvm.offloading`, and nothing else. */
void ferry_bundle_to_object(struct ferry_bytes bundle, struct ferry_buffer *out_object);

const char *ferry_image_kind_name(enum ferry_image_kind kind);
const char *ferry_image_kind_extension(enum ferry_image_kind kind); /* ".bc" */
