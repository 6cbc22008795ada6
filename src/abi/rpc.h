/* Calls from the device to the host, in LLVM 22's wire format. Both sides include this file.
 *
 * A zeroed buffer holds N ports: N words that the server writes, N words that the client writes, N
 * headers, and N packets of one 64-byte slot per lane. The client owns a port while its two words
 * are equal, and an owner hands the port over by flipping its own word. One warp uses a port for
 * one exchange, which is a fixed sequence of these steps, named from the server's side:
 *
 *   r, s   receive or send one slot of 64-bit words
 *   R, S   receive or send a frame: its length, then its bytes, over as many packets as the longest
 *          lane needs
 *
 * Two things go beyond LLVM, in places that it leaves unused: the header's flags, and the upper
 * words of a reply. */
#pragma once

#include <stdint.h>

enum { FERRY_RPC_MAX_PORTS = 4096, FERRY_RPC_SLOT_WORDS = 8, FERRY_RPC_SLOT_BYTES = 64 };

/* The device global FERRY_RPC_SYMBOL. */
struct ferry_rpc_client {
  uint32_t port_count;
  uint32_t *inbox, *outbox;
  struct ferry_rpc_header *headers;
  uint64_t *packets;
  uint32_t locks[FERRY_RPC_MAX_PORTS / 32];
};
_Static_assert(sizeof(struct ferry_rpc_client) == 552, "LLVM 22's rpc::Client");

struct ferry_rpc_header {
  uint64_t lanes;
  uint32_t opcode;
  uint32_t flags;
};

enum {
  /* The client is ferry's libc, which knows all of enum ferry_rpc_printf_word. */
  FERRY_RPC_EXTENDED = 1 << 0,
  /* There is one lane, and the whole packet is its slot. */
  FERRY_RPC_WIDE = 1 << 1,
  /* Each of printf's arguments has 8 bytes, whatever the opcode says. */
  FERRY_RPC_SLOTTED = 1 << 2,
};

/* In a reply, word 0 is the result, and this word is errno or 0. */
enum { FERRY_RPC_ERRNO = 7 };

/* A stream is a host FILE pointer, or one of these. */
enum { FERRY_RPC_STDIN = 1, FERRY_RPC_STDOUT, FERRY_RPC_STDERR };

/* After the format (R), the size of the arguments (s) and the arguments (R), printf repeats a
 * request (s) and its answer (R) until no lane is given an address. */
enum ferry_rpc_printf_word {
  FERRY_RPC_PRINTF_RESULT,
  FERRY_RPC_PRINTF_ADDRESS, /* of the string to send */
  FERRY_RPC_PRINTF_UNIT,    /* bytes per character; 0 to store VALUE there instead, for %n */
  FERRY_RPC_PRINTF_LIMIT,   /* the most characters to send, or the bytes to store */
  FERRY_RPC_PRINTF_VALUE,
};

enum ferry_rpc_opcode {
  FERRY_RPC_NOTHING = 'c' << 24, /* r */
  FERRY_RPC_EXIT,                /* r s r(status) */
  FERRY_RPC_WRITE_STDOUT,        /* R s */
  FERRY_RPC_WRITE_STDERR,        /* R s */
  FERRY_RPC_FWRITE,              /* r(stream) R s(count, whether later writes may wait) */
  FERRY_RPC_PUTS,                /* R s */
  FERRY_RPC_FREAD,               /* r(size, stream) S s */
  FERRY_RPC_FGETS,               /* r(size, stream) S */
  FERRY_RPC_FOPEN,               /* R(path) r(mode as text) s */
  FERRY_RPC_FCLOSE,              /* r(stream) s */
  FERRY_RPC_MALLOC,              /* r(size) s */
  FERRY_RPC_FREE,                /* r(address) */
  FERRY_RPC_CALL_ADDRESS,        /* R(data) r(host function) s */
  FERRY_RPC_ABORT,               /* r s r */
  FERRY_RPC_FEOF,                /* r(stream) s */
  FERRY_RPC_FERROR,              /* r(stream) s */
  FERRY_RPC_CLEARERR,            /* r(stream) s */
  FERRY_RPC_FSEEK,               /* r(stream, offset, whence) s */
  FERRY_RPC_FTELL,               /* r(stream) s */
  FERRY_RPC_FFLUSH,              /* r(stream) s */
  FERRY_RPC_UNGETC,              /* r(character, stream) s */
  FERRY_RPC_PRINTF_STDOUT,
  FERRY_RPC_PRINTF_STDERR,
  FERRY_RPC_FPRINTF,              /* r(stream) first */
  FERRY_RPC_PRINTF_STDOUT_PACKED, /* as the last three, with AMD's unpadded arguments */
  FERRY_RPC_PRINTF_STDERR_PACKED,
  FERRY_RPC_FPRINTF_PACKED,
  FERRY_RPC_REMOVE, /* R s */
  FERRY_RPC_RENAME, /* R R s */
  FERRY_RPC_SYSTEM, /* R s */

  /* ferry's own. Stored programs use these numbers, so new ones go last. */
  FERRY_RPC_ASSERT = 'f' << 24, /* as FERRY_RPC_PRINTF_STDERR; the client then traps */
  FERRY_RPC_ASSERT_PACKED,
  FERRY_RPC_CALL_NAME,  /* R(name) R(input) r(output size) S s(result, whether it is registered) */
  FERRY_RPC_PEEK,       /* r(size, stream, bytes to skip first) S s: reads and leaves unread */
  FERRY_RPC_FREOPEN,    /* R(path) R(mode) r(stream) s */
  FERRY_RPC_FDOPEN,     /* R(mode) r(descriptor) s */
  FERRY_RPC_FILENO,     /* r(stream) s */
  FERRY_RPC_SETVBUF,    /* r(stream, mode) s */
  FERRY_RPC_TMPFILE,    /* r s */
  FERRY_RPC_POPEN,      /* R(command) R(mode) r s */
  FERRY_RPC_PCLOSE,     /* r(stream) s */
  FERRY_RPC_STRERROR,   /* r(size, number) S s */
  FERRY_RPC_OPEN,       /* R(path) r(flags, mode) s */
  FERRY_RPC_CLOSE,      /* r(descriptor) s */
  FERRY_RPC_READ,       /* r(size, descriptor, offset, whether to use it) S s */
  FERRY_RPC_WRITE,      /* R(data) r(descriptor, offset, whether to use it) s */
  FERRY_RPC_LSEEK,      /* r(descriptor, offset, whence) s */
  FERRY_RPC_FTRUNCATE,  /* r(descriptor, size) s */
  FERRY_RPC_FSYNC,      /* r(descriptor) s */
  FERRY_RPC_FCNTL,      /* r(descriptor, command, integer) s */
  FERRY_RPC_DUP2,       /* r(old, new) s */
  FERRY_RPC_ISATTY,     /* r(descriptor) s */
  FERRY_RPC_STAT,       /* R(path) r(size, descriptor, AT_ flags) S(struct ferry_rpc_stat) s */
  FERRY_RPC_ACCESS,     /* R(path) r(mode) s */
  FERRY_RPC_CHMOD,      /* R(path) r(mode) s */
  FERRY_RPC_MKDIR,      /* R(path) r(mode) s */
  FERRY_RPC_UNLINK,     /* R(path) r(whether it is a folder) s */
  FERRY_RPC_CHDIR,      /* R(path) r s */
  FERRY_RPC_REALPATH,   /* R(path) r(size) S s */
  FERRY_RPC_MKSTEMP,    /* R(pattern) r(size) S s */
  FERRY_RPC_OPENDIR,    /* R(path) r s */
  FERRY_RPC_READDIR,    /* r(size, folder) S(struct dirent) s */
  FERRY_RPC_CLOSEDIR,   /* r(folder) s */
  FERRY_RPC_GETPID,     /* r s */
  FERRY_RPC_RAISE,      /* r(signal) s */
  FERRY_RPC_SETENV,     /* R("NAME=value", or "NAME" to unset) r s */
  FERRY_RPC_CLOCK,      /* r(clock) s(nanoseconds) */
  FERRY_RPC_SLEEP,      /* r(nanoseconds) s */
  FERRY_RPC_SPLIT_TIME, /* r(size, time, whether local) S(struct ferry_rpc_time) s */
  FERRY_RPC_JOIN_TIME,  /* R(struct ferry_rpc_time) r(size, whether local) S(the same) s */
  FERRY_RPC_STRFTIME,   /* R(format) R(struct ferry_rpc_time) r(size) S s */
};

/* open's flags have x86-64 Linux's values. These are the ones that differ on other hosts. */
enum { FERRY_RPC_O_DIRECTORY = 0200000, FERRY_RPC_O_NOFOLLOW = 0400000 };

/* x86-64 Linux's struct stat. */
struct ferry_rpc_stat {
  uint64_t device, inode, links;
  uint32_t mode, user, group, padding;
  uint64_t special_device;
  int64_t size, block_size, blocks;
  struct {
    int64_t seconds, nanoseconds;
  } accessed, modified, changed;
  int64_t reserved[3];
};

/* A struct tm up to its pointer to the zone's name, and then that name. */
struct ferry_rpc_time {
  int32_t fields[10];
  int64_t utc_offset;
  char zone[8];
};
