/* CUDA's calls take an image by its address alone. */
#pragma once

#include "support/buffer.h"

/* Finds where a bundle, a cubin or PTX ends. Anything else is taken for text up to a NUL. */
struct ferry_bytes ferry_unsized_image(const void *start);
/* Ends a bundle so that finding its size reads nothing past it. */
void ferry_unsized_end_bundle(struct ferry_buffer *bundle);
