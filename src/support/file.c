#include "support/file.h"

#include "support/alloc.h"
#include "support/clock.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static ferry_status map_open_file(int file, const char *path, struct ferry_bytes *out_bytes) {
  struct stat facts;
  if (fstat(file, &facts))
    return ferry_fail_errno("cannot read %s", path);
  if (!S_ISREG(facts.st_mode))
    return ferry_fail(FERRY_INVALID, "cannot read %s: it is %s", path,
                      S_ISDIR(facts.st_mode) ? "a folder" : "not a regular file");
  const void *data =
      facts.st_size ? mmap(NULL, facts.st_size, PROT_READ, MAP_PRIVATE, file, 0) : "";
  if (data == MAP_FAILED)
    return ferry_fail_errno("cannot map %s", path);
  *out_bytes = (struct ferry_bytes){data, facts.st_size};
  return NULL;
}

ferry_status ferry_file_map(const char *path, struct ferry_bytes *out_bytes) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return ferry_fail_errno("cannot open %s", path);
  ferry_status status = map_open_file(file, path, out_bytes);
  close(file);
  return status;
}

void ferry_file_unmap(struct ferry_bytes bytes) {
  if (bytes.size)
    munmap((void *)bytes.data, bytes.size);
}

ferry_status ferry_file_read(const char *path, struct ferry_buffer *out_contents) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return ferry_fail_errno("cannot open %s", path);
  char chunk[16384];
  ssize_t size;
  while ((size = TEMP_FAILURE_RETRY(read(file, chunk, sizeof chunk))) > 0)
    ferry_buffer_append(out_contents, chunk, size);
  ferry_status status = size < 0 ? ferry_fail_errno("cannot read %s", path) : NULL;
  close(file);
  return status;
}

/* Closes `file`. Returns false with errno set. */
static bool write_and_close(int file, const char *data, size_t size) {
  while (size) {
    ssize_t written = TEMP_FAILURE_RETRY(write(file, data, size));
    if (written < 0) {
      int error = errno;
      close(file);
      errno = error;
      return false;
    }
    data += written;
    size -= written;
  }
  return close(file) == 0;
}

ferry_status ferry_file_write(const char *path, const void *data, size_t size, mode_t mode) {
  /* Renaming over /dev/null, /dev/stdout or a pipe would replace it. */
  struct stat facts;
  if (ferry_after_prefix(path, "/dev/std") ||
      (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))) {
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool written = file >= 0 && write_and_close(file, data, size);
    return written ? NULL : ferry_fail_errno("cannot write %s", path);
  }
  FERRY_AUTO_FREE char *folder = ferry_path_directory(path);
  FERRY_AUTO_FREE char *aside =
      ferry_format("%s/.ferry-%ld-%" PRIx64 ".tmp", folder, syscall(SYS_gettid), ferry_clock_ns());
  int file = open(aside, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file >= 0 && write_and_close(file, data, size) && rename(aside, path) == 0)
    return NULL;
  ferry_status status = ferry_fail_errno("cannot write %s", path);
  unlink(aside);
  return status;
}

bool ferry_file_exists(const char *path) { return access(path, F_OK) == 0; }

ferry_status ferry_directory_create(const char *path) {
  if (mkdir(path, 0777) == 0 || errno == EEXIST)
    return NULL;
  if (errno == ENOENT && strchr(path, '/')) {
    FERRY_AUTO_FREE char *parent = ferry_path_directory(path);
    FERRY_TRY(ferry_directory_create(parent));
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
      return NULL;
  }
  return ferry_fail_errno("cannot create the folder %s", path);
}

ferry_status ferry_directory_temporary(char **out_path) {
  const char *parent = ferry_env("TMPDIR");
  /* LLVM's tools take each % in the path of an output for a place to put a random digit. */
  if (!parent || strchr(parent, '%'))
    parent = "/tmp";
  char *path = ferry_format("%s/ferry-XXXXXX", parent);
  if (!mkdtemp(path)) {
    ferry_status status =
        ferry_fail_errno("cannot create a folder in %s (TMPDIR names another place)", parent);
    free(path);
    return status;
  }
  *out_path = path;
  return NULL;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
  (void)facts, (void)type, (void)place;
  remove(path);
  return 0;
}

void ferry_directory_remove(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *ferry_path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *ferry_path_extension(const char *path) {
  return strrchr(ferry_path_name(path), '.') ?: path + strlen(path);
}

char *ferry_path_directory(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? ferry_strndup(path, slash == path ? 1 : slash - path) : ferry_strdup(".");
}

char *ferry_path_expand(const char *pattern) {
  struct ferry_buffer path = {0};
  FERRY_AUTO_FREE char *folder = pattern[0] == '/' ? NULL : get_current_dir_name();
  if (folder)
    ferry_buffer_printf(&path, "%s/", folder);
  for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + 2)
    ferry_buffer_printf(&path, "%.*s%d", (int)(mark - pattern), pattern, getpid());
  ferry_buffer_printf(&path, "%s", pattern);
  return path.data;
}

char *ferry_path_search(const char *program) {
  struct ferry_strings folders = {0};
  ferry_strings_split(&folders, ferry_env("PATH") ?: "/usr/bin:/bin", ":");
  char *found = NULL;
  for (size_t i = 0; i < folders.count && !found; i++) {
    char *path = ferry_format("%s/%s", folders.items[i], program);
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0)
      found = path;
    else
      free(path);
  }
  ferry_strings_free(&folders);
  return found;
}
