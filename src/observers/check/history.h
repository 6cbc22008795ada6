/* Finds races between whole operations: launches, copies, fills and the work of libraries.
 *
 * An operation leaves marks on the chunks that it has used. The runtime's vector clocks then tell
 * whether a later operation is ordered after it. A mark goes when a later one takes its place. */
#pragma once

#include "observers/check/regions.h"

enum access_kind { PLAIN_WRITE, PLAIN_READ, ATOMIC_WRITE, ATOMIC_READ };

static inline bool ferry_kind_writes(enum access_kind kind) {
  return kind == PLAIN_WRITE || kind == ATOMIC_WRITE;
}
static inline bool ferry_kind_is_atomic(enum access_kind kind) { return kind >= ATOMIC_WRITE; }

struct operation {
  _Atomic size_t references;
  const struct ferry_order *order; /* while it runs; null for ferry's own operations */
  uint32_t queue;
  uint64_t position;
  uint64_t serial; /* counts all operations, as they begin */
  struct trail trail;
  const char *kernel; /* null unless it is a launch */
  /* Whether its threads may have waited for another operation through a variable, and whether they
   * have released one. Kernels that run at the same time can order their accesses in that way. */
  _Atomic bool waits, releases;
  bool talks_to_host; /* through an atomic or volatile access to pinned or managed memory */
};

/* Remembers the calling thread's stack for the operation that will have this order. */
void ferry_operation_queued(const struct ferry_order *order);
struct operation *ferry_operation_begin(const struct ferry_origin *origin,
                                        const struct ferry_order *order);
void ferry_operation_end(struct operation *operation);
struct operation *ferry_operation_retain(struct operation *operation);
void ferry_operation_release(struct operation *operation);

/* How many operations have begun. */
uint64_t ferry_operation_count(void);
/* For a launch that is ending, and that may have waited for other operations through memory. What
 * follows it then follows those too. */
void ferry_operation_has_waited(struct operation *operation);
/* Whether `later`, which is running, follows such a launch that may have waited for `earlier`. */
bool ferry_operation_follows_waiter(const struct operation *later, const struct operation *earlier);

/* The host may have learnt through memory that the operations before this serial are done. */
void ferry_history_host_told(uint64_t serial);
bool ferry_operation_may_be_known_done(const struct operation *operation);
void ferry_history_host_waited(const struct ferry_order *order);
bool ferry_operation_is_awaited(const struct operation *operation);

enum { CHUNK_WORDS = CHUNK_SIZE / 64 };

/* The bytes of one chunk that one instruction has used, with a bit for each. */
struct usage {
  uint32_t place;
  enum access_kind kind;
  uint64_t bits[CHUNK_WORDS];
};

struct mark {
  struct mark *next;
  struct operation *operation;
  uint32_t place;
  uint8_t kind;
  bool whole; /* it covers all of the chunk, and has no `bits` */
  uint64_t bits[];
};

struct chunk_history {
  struct mark *past;
  struct mark *fresh;        /* of a launch that is ending, or of a trial */
  struct saved_chunk *saved; /* of kernel/trial.c */
};

struct chunk_name {
  struct region *region;
  size_t index;
};
typedef FERRY_LIST(struct chunk_name) chunk_list;

static inline uint64_t ferry_mark_word(const struct mark *mark, size_t index) {
  return mark->whole ? UINT64_MAX : mark->bits[index];
}

/* Gives the region its `history`. It is safe in a trial. */
void ferry_history_prepare(struct region *region);
void ferry_history_forget(struct region *region);
/* OpenMP gives the same host memory a new region each time that it is mapped. These two pass the
 * history on from one such region to the next. */
void ferry_history_bequeath(struct region *region);
void ferry_history_inherit(struct region *region);

/* Whether the usage races with a fresh mark of the chunk. */
bool ferry_history_clashes(struct chunk_name chunk, const struct usage *usage);
void ferry_history_add_fresh(struct chunk_name chunk, struct operation *operation,
                             const struct usage *usage);
void ferry_history_drop_fresh(struct chunk_name chunk);

/* A race of a fresh mark with a past one, at `offset` in the region. */
struct clash {
  const struct region *region;
  size_t offset;
  const struct mark *fresh, *past;
};
/* `other` may be null. Else it has the chunk's bytes before the operation, if the region has them
 * after it, or the other way round. Two writes do not race if the second changes nothing. */
bool ferry_history_find_race(struct chunk_name chunk, const char *other, struct clash *out_clash);
/* Turns the fresh marks into past ones. */
void ferry_history_commit(struct chunk_name chunk);

/* Does all of the above, reports and guards, for an access by an operation that is no launch.
 * `bytes` are those that it is about to write, or null. */
void ferry_history_use_range(struct operation *operation, struct region *region, size_t offset,
                             size_t size, bool writes, const char *bytes);

/* Whether the byte has been written by an operation that `operation` does not follow. */
bool ferry_history_has_news(const struct operation *operation, const struct region *region,
                            size_t offset);
/* A mark on the byte by an operation that the host has not waited for, or null. */
const struct mark *ferry_history_pending(const struct region *region, size_t offset,
                                         bool only_writes);
