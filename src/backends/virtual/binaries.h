/* Gets the binaries of abi/binary.h from the cache, or from ferry-compiler. */
#pragma once

#include "abi/binary.h"
#include "image/image.h"
#include "image/outline.h"
#include "request/request.h"

/* What a module's binaries are made from. */
struct ferry_binary_source {
  struct ferry_arch_name arch;
  struct ferry_bytes bitcode; /* with an outline */
  struct ferry_outline outline;
  struct ferry_hash key;       /* of all that shapes a binary, but for its code and its tier */
  struct ferry_buffer storage; /* of the bitcode, if the image had no outline */
};

struct ferry_open_binary {
  const struct ferry_binary *binary; /* null if nothing is open */
  void *handle;
  int copy; /* a file in memory that it was opened from, or -1 */
};

ferry_status ferry_source_open(const struct ferry_image *image,
                               struct ferry_binary_source *out_source);
void ferry_source_close(struct ferry_binary_source *source);

/* Opens nothing on a miss. The binary has data of its own if `is_private`, even if the same file is
 * open already. */
ferry_status ferry_binary_find(struct ferry_hash key, bool is_private,
                               struct ferry_open_binary *out_binary);
bool ferry_binary_is_cached(struct ferry_hash key);
/* As ferry_binary_find, but a miss compiles it. For a kernel that the lane tier declines, this
 * opens nothing and sets `*out_reason`, to free. `subject` names the code in a line of progress. */
ferry_status ferry_binary_open(const struct ferry_binary_source *source, struct ferry_hash key,
                               const struct ferry_lower_request *request, const char *subject,
                               struct ferry_open_binary *out_binary, char **out_reason);
bool ferry_binary_holds(const struct ferry_open_binary *open, const void *address);
void ferry_binary_close(struct ferry_open_binary *open);
