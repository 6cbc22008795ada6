#include "support/buffer.h"

#include "support/alloc.h"

#include <stdbool.h>
#include <string.h>

static char *extend(struct ferry_buffer *buffer, size_t size) {
  buffer->data = ferry_grow(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
  char *room = buffer->data + buffer->size;
  buffer->size += size;
  buffer->data[buffer->size] = '\0';
  return room;
}

void ferry_buffer_append(struct ferry_buffer *buffer, const void *data, size_t size) {
  char *room = extend(buffer, size);
  if (size)
    memcpy(room, data, size);
}

void ferry_buffer_printf(struct ferry_buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *text = ferry_vformat(format, arguments);
  va_end(arguments);
  ferry_buffer_append(buffer, text, strlen(text));
}

void ferry_buffer_align(struct ferry_buffer *buffer, size_t alignment) {
  size_t padding = ferry_round_up(buffer->size, alignment) - buffer->size;
  memset(extend(buffer, padding), 0, padding);
}

/* The length of the well-formed multi-byte sequence at `text`, or 0 (Unicode, table 3-7). */
static size_t sequence_length(const uint8_t *text) {
  uint8_t lead = text[0];
  if (lead < 0xc2 || lead > 0xf4)
    return 0;
  size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
    if (text[i] < low || text[i] > high)
      return 0;
  return length;
}

void ferry_buffer_json(struct ferry_buffer *buffer, const char *text) {
  ferry_buffer_append(buffer, "\"", 1);
  for (const uint8_t *at = (const uint8_t *)text; *at;) {
    size_t length = *at < 0x80 ? 1 : sequence_length(at);
    if (*at == '"' || *at == '\\')
      ferry_buffer_printf(buffer, "\\%c", *at);
    else if (*at < 0x20 || !length)
      ferry_buffer_printf(buffer, "\\u%04x", length ? *at : 0xfffd);
    else
      ferry_buffer_append(buffer, at, length);
    at += length ?: 1;
  }
  ferry_buffer_append(buffer, "\"", 1);
}

void ferry_buffer_truncate(struct ferry_buffer *buffer, size_t size) {
  if (size < buffer->size) {
    buffer->size = size;
    buffer->data[size] = 0;
  }
}

const char *ferry_buffer_text(const struct ferry_buffer *buffer) {
  return buffer->size ? buffer->data : "";
}

struct ferry_bytes ferry_buffer_bytes(const struct ferry_buffer *buffer) {
  return (struct ferry_bytes){(const uint8_t *)ferry_buffer_text(buffer), buffer->size};
}

void ferry_buffer_free(struct ferry_buffer *buffer) {
  free(buffer->data);
  *buffer = (struct ferry_buffer){0};
}
