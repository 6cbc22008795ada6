/* The parts of a path. Both functions may write into it. */
#include <libgen.h>
#include <string.h>

/* The length without the slashes at the end, of which the root keeps one. */
static size_t trimmed(const char *path, size_t length) {
  while (length > 1 && path[length - 1] == '/')
    length--;
  return length;
}

static size_t start_of_name(const char *path, size_t length) {
  while (length && path[length - 1] != '/')
    length--;
  return length;
}

char *basename(char *path) {
  if (!path || !*path)
    return ".";
  size_t length = trimmed(path, strlen(path)), start = start_of_name(path, length);
  if (path[length])
    path[length] = 0;
  return start == length ? path : path + start;
}

char *dirname(char *path) {
  size_t length = path ? start_of_name(path, trimmed(path, strlen(path))) : 0;
  if (!length)
    return ".";
  path[trimmed(path, length)] = 0;
  return path;
}
