/* Borrowed and growing runs of bytes. */
#pragma once

#include "support/status.h"

#include <stddef.h>
#include <stdint.h>

struct ferry_bytes {
  const uint8_t *data;
  size_t size;
};

/* Starts zeroed. After any append, a NUL follows the data. */
struct ferry_buffer {
  char *data;
  size_t size, capacity;
};

void ferry_buffer_append(struct ferry_buffer *buffer, const void *data, size_t size);
void ferry_buffer_printf(struct ferry_buffer *buffer, const char *format, ...) FERRY_PRINTF(2, 3);
/* Appends zeros up to a multiple of `alignment`. */
void ferry_buffer_align(struct ferry_buffer *buffer, size_t alignment);
/* Appends `text` as a JSON string, with its quotes. Invalid UTF-8 becomes U+FFFD. */
void ferry_buffer_json(struct ferry_buffer *buffer, const char *text);
/* The contents as a string; "" when empty. */
const char *ferry_buffer_text(const struct ferry_buffer *buffer);
struct ferry_bytes ferry_buffer_bytes(const struct ferry_buffer *buffer);
void ferry_buffer_truncate(struct ferry_buffer *buffer, size_t size);
void ferry_buffer_free(struct ferry_buffer *buffer);
