/* Damage to PTX that often leaves it nearly right. */
#pragma once

#include "check.h"
#include "support/buffer.h"

/* Replaces a few pieces of `text`, each by another piece of it or by a random byte. */
static inline struct ferry_buffer mutated(uint64_t *seed, const struct ferry_buffer *text) {
  static const char separators[] = " \n,;.[]{}()";
  struct ferry_buffer result = {0};
  size_t done = 0;
  for (uint64_t changes = 1 + random_below(seed, 2); changes && done < text->size; changes--) {
    size_t cut = done + random_below(seed, text->size - done);
    size_t from = random_below(seed, text->size);
    cut += strcspn(text->data + cut, separators);
    from += strcspn(text->data + from, separators);
    if (cut == text->size || from == text->size)
      break;
    ferry_buffer_append(&result, text->data + done, cut - done);
    if (random_below(seed, 8))
      ferry_buffer_append(&result, text->data + from,
                          1 + strcspn(text->data + from + 1, separators));
    else
      ferry_buffer_append(&result, &(char){(char)random_next(seed)}, 1);
    done = cut + 1 + strcspn(text->data + cut + 1, separators);
  }
  ferry_buffer_append(&result, text->data + done, text->size - done);
  return result;
}
