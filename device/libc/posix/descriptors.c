/* File descriptors, which are the host's. */
#include "libc/rpc/client.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

static int open_file(const char *path, int flags, va_list arguments) {
  mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
  int sent = (flags & ~(O_DIRECTORY | O_NOFOLLOW)) |
             (flags & O_DIRECTORY ? FERRY_RPC_O_DIRECTORY : 0) |
             (flags & O_NOFOLLOW ? FERRY_RPC_O_NOFOLLOW : 0);
  return (int)rpc_ask_about(FERRY_RPC_OPEN, path, sent, mode);
}

int open(const char *path, int flags, ...) {
  RETURN_WITH_ARGUMENTS(flags, open_file(path, flags, arguments));
}

ABI(int open64(const char *path, int flags, ...)) {
  RETURN_WITH_ARGUMENTS(flags, open_file(path, flags, arguments));
}

int creat(const char *path, mode_t mode) {
  return (int)rpc_ask_about(FERRY_RPC_OPEN, path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

ssize_t read(int descriptor, void *data, size_t size) {
  return rpc_fetch(FERRY_RPC_READ, data, MIN(size, INT_MAX), descriptor, 0, false);
}

ssize_t pread(int descriptor, void *data, size_t size, off_t offset) {
  return rpc_fetch(FERRY_RPC_READ, data, MIN(size, INT_MAX), descriptor, offset, true);
}

NOINLINE static ssize_t write_file(int descriptor, const void *data, size_t size, off_t offset,
                                   bool at_offset) {
  struct rpc_port port;
  rpc_open(&port, FERRY_RPC_WRITE);
  rpc_send(&port, data, MIN(size, INT_MAX));
  rpc_send_words(&port, descriptor, offset, at_offset, 0);
  return rpc_finish(&port);
}

ssize_t write(int descriptor, const void *data, size_t size) {
  return write_file(descriptor, data, size, 0, false);
}

ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset) {
  return write_file(descriptor, data, size, offset, true);
}

off_t lseek(int descriptor, off_t offset, int whence) {
  return rpc_ask(FERRY_RPC_LSEEK, descriptor, offset, whence);
}

int ftruncate(int descriptor, off_t size) {
  return (int)rpc_ask(FERRY_RPC_FTRUNCATE, descriptor, size, 0);
}

/* Only the commands that take an integer or nothing: the host cannot follow a pointer. */
static int control(int descriptor, int command, va_list arguments) {
  bool gets = command == F_GETFD || command == F_GETFL;
  if (!gets && command != F_SETFD && command != F_SETFL && command != F_DUPFD)
    return fail(EINVAL);
  return (int)rpc_ask(FERRY_RPC_FCNTL, descriptor, command, gets ? 0 : va_arg(arguments, int));
}

int fcntl(int descriptor, int command, ...) {
  RETURN_WITH_ARGUMENTS(command, control(descriptor, command, arguments));
}

int close(int descriptor) { return (int)rpc_ask(FERRY_RPC_CLOSE, descriptor, 0, 0); }
int fsync(int descriptor) { return (int)rpc_ask(FERRY_RPC_FSYNC, descriptor, 0, 0); }
int isatty(int descriptor) { return (int)rpc_ask(FERRY_RPC_ISATTY, descriptor, 0, 0); }
int dup(int descriptor) { return (int)rpc_ask(FERRY_RPC_FCNTL, descriptor, F_DUPFD, 0); }
int dup2(int old, int new) { return (int)rpc_ask(FERRY_RPC_DUP2, old, new, 0); }
pid_t getpid(void) { return (pid_t)rpc_ask(FERRY_RPC_GETPID, 0, 0, 0); }
