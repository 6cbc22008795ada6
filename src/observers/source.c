#include "observers/source.h"

#include "support/alloc.h"
#include "support/file.h"
#include "support/symbols.h"
#include "support/table.h"

#include <ctype.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_table kept;

const void *ferry_keep_bytes(const void *data, size_t size) {
  pthread_mutex_lock(&lock);
  void *copy = ferry_table_get(&kept, data, size);
  if (!copy) {
    copy = memcpy(ferry_alloc(1, size), data, size);
    ferry_table_put(&kept, data, size, copy);
  }
  pthread_mutex_unlock(&lock);
  return copy;
}

const char *ferry_keep_text(const char *text) {
  return text ? ferry_keep_bytes(text, strlen(text) + 1) : NULL;
}

const struct ferry_source_frame *ferry_keep_frame(const struct ferry_source_frame *frame) {
  if (!frame)
    return NULL;
  struct ferry_source_frame copy = {ferry_keep_text(frame->function), ferry_keep_text(frame->file),
                                    frame->line, frame->column,
                                    ferry_keep_frame(frame->inlined_at)};
  return ferry_keep_bytes(&copy, sizeof copy);
}

const char *ferry_phrase(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *text = ferry_vformat(format, arguments);
  va_end(arguments);
  return ferry_keep_text(text);
}

const char *ferry_plain_name(const char *symbol) {
  FERRY_AUTO_FREE char *name = ferry_source_name(symbol);
  return ferry_keep_text(name);
}

const char *ferry_short_name(const char *name) {
  name = ferry_after_prefix(name, "void ") ?: name;
  name = ferry_after_prefix(name, "(anonymous namespace)::") ?: name;
  if (ferry_after_prefix(name, FERRY_REGION_NAME))
    return name;
  return ferry_phrase("%.*s", (int)strcspn(name, "<( "), name);
}

bool ferry_matches_function(const char *pattern, const char *name) {
  if (fnmatch(pattern, name, 0) == 0)
    return true;
  const char *bare = ferry_short_name(ferry_after_prefix(name, FERRY_REGION_NAME) ?: name);
  const char *last = strrchr(bare, ':');
  return fnmatch(pattern, bare, 0) == 0 || (last && fnmatch(pattern, last + 1, 0) == 0);
}

bool ferry_is_system_header(const char *file) {
  return file && (strstr(file, "/lib/ferry/") || strstr(file, "/lib/clang/") ||
                  strstr(file, "/include/c++/") || ferry_after_prefix(file, "/usr/include/"));
}

const char *ferry_short_path(const char *path) {
  static char *directory;
  pthread_mutex_lock(&lock);
  if (!directory)
    directory = getcwd(NULL, 0);
  const char *rest = directory ? ferry_after_prefix(path, directory) : NULL;
  pthread_mutex_unlock(&lock);
  return rest && *rest == '/' ? rest + 1 : path;
}

ferry_status ferry_read_lines(const char *path, struct ferry_strings *out_lines) {
  struct ferry_buffer contents = {0};
  ferry_status status = ferry_file_read(path, &contents);
  const char *text = ferry_buffer_text(&contents);
  for (const char *line = ferry_after_prefix(text, "\xef\xbb\xbf") ?: text; *line && !status;) {
    size_t length = strcspn(line, "\r\n");
    ferry_strings_addf(out_lines, "%.*s", (int)length, line);
    line += length;
    line += *line == '\r';
    line += *line == '\n';
  }
  ferry_buffer_free(&contents);
  return status;
}

void ferry_blank_controls(char *text) {
  for (; *text; text++)
    if ((unsigned char)*text < ' ')
      *text = ' ';
}
