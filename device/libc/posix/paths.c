/* Files and folders by name. */
#include "libc/rpc/client.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int ask(enum ferry_rpc_opcode opcode, const char *path, uint64_t word) {
  return (int)rpc_ask_about(opcode, path, word, 0);
}

NOINLINE static int fetch(enum ferry_rpc_opcode opcode, const char *path, void *data, size_t size,
                          uint64_t a, uint64_t b) {
  struct rpc_port port;
  rpc_open(&port, opcode);
  rpc_send_text(&port, path);
  rpc_send_words(&port, size, a, b, 0);
  rpc_receive(&port, data);
  return (int)rpc_finish(&port);
}

int access(const char *path, int mode) { return ask(FERRY_RPC_ACCESS, path, mode); }
int chmod(const char *path, mode_t mode) { return ask(FERRY_RPC_CHMOD, path, mode); }
int mkdir(const char *path, mode_t mode) { return ask(FERRY_RPC_MKDIR, path, mode); }
int chdir(const char *path) { return ask(FERRY_RPC_CHDIR, path, 0); }
int unlink(const char *path) { return ask(FERRY_RPC_UNLINK, path, false); }
int rmdir(const char *path) { return ask(FERRY_RPC_UNLINK, path, true); }

NOINLINE int remove(const char *path) {
  struct rpc_port port;
  rpc_open(&port, FERRY_RPC_REMOVE);
  rpc_send_text(&port, path);
  return (int)rpc_finish(&port);
}

NOINLINE int rename(const char *old, const char *new) {
  struct rpc_port port;
  rpc_open(&port, FERRY_RPC_RENAME);
  rpc_send_text(&port, old);
  rpc_send_text(&port, new);
  return (int)rpc_finish(&port);
}

static int describe(int folder, const char *path, struct stat *out_facts, int flags) {
  struct ferry_rpc_stat sent;
  if (fetch(FERRY_RPC_STAT, path, &sent, sizeof sent, folder, flags) < 0)
    return -1;
  *out_facts = (struct stat){.st_dev = sent.device,
                             .st_ino = sent.inode,
                             .st_mode = sent.mode,
                             .st_nlink = sent.links,
                             .st_uid = sent.user,
                             .st_gid = sent.group,
                             .st_rdev = sent.special_device,
                             .st_size = sent.size,
                             .st_blksize = sent.block_size,
                             .st_blocks = sent.blocks,
                             .st_atim = {sent.accessed.seconds, sent.accessed.nanoseconds},
                             .st_mtim = {sent.modified.seconds, sent.modified.nanoseconds},
                             .st_ctim = {sent.changed.seconds, sent.changed.nanoseconds}};
  return 0;
}

int stat(const char *path, struct stat *out) { return describe(AT_FDCWD, path, out, 0); }

int lstat(const char *path, struct stat *out) {
  return describe(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);
}

int fstat(int descriptor, struct stat *out) {
  return descriptor < 0 ? fail(EBADF) : describe(descriptor, "", out, AT_EMPTY_PATH);
}

static char *resolve(const char *path, char *room, size_t size) {
  char *resolved = room ? room : malloc(size);
  if (resolved && !fetch(FERRY_RPC_REALPATH, path, resolved, size, 0, 0))
    return resolved;
  if (!room)
    free(resolved);
  return NULL;
}

char *realpath(const char *path, char *room) { return resolve(path, room, PATH_MAX); }

char *getcwd(char *room, size_t size) {
  return room && !size ? fail_null(EINVAL) : resolve(".", room, size ? size : PATH_MAX);
}

static int make_temporary(char *pattern) {
  return fetch(FERRY_RPC_MKSTEMP, pattern, pattern, strlen(pattern), 0, 0);
}

int mkstemp(char *pattern) { return make_temporary(pattern); }

char *tmpnam(char *name) {
  static char shared_name[L_tmpnam];
  name = strcpy(name ? name : shared_name, P_tmpdir "/fileXXXXXX");
  int descriptor = make_temporary(name);
  if (descriptor < 0)
    return NULL;
  rpc_ask(FERRY_RPC_CLOSE, descriptor, 0, 0);
  return remove(name) ? NULL : name;
}

struct __dirstream {
  uint64_t handle;
  struct dirent entry;
};

DIR *opendir(const char *path) {
  DIR *folder = malloc(sizeof *folder);
  if (folder && (folder->handle = rpc_ask_about(FERRY_RPC_OPENDIR, path, 0, 0)))
    return folder;
  free(folder);
  return NULL;
}

struct dirent *readdir(DIR *folder) {
  struct dirent *entry = &folder->entry;
  return rpc_fetch(FERRY_RPC_READDIR, entry, sizeof *entry, folder->handle, 0, 0) ? NULL : entry;
}

int closedir(DIR *folder) {
  uint64_t handle = folder->handle;
  free(folder);
  return (int)rpc_ask(FERRY_RPC_CLOSEDIR, handle, 0, 0);
}
