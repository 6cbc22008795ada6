/* What the stand-ins for NVIDIA's and AMD's drivers share.
 *
 * A stand-in is a test fixture. It checks each call against the vendor's documented rules, and ends
 * the process with status 99 at the first breach. It checks the native image that it is given, but
 * runs its twin, which is the PTX of a cubin or the bitcode of an hsaco, on a private virtual GPU.
 *
 *   STANDIN_FAULT=KIND:FUNCTION:N  at the Nth call of FUNCTION: `error` fails that call, `memory`
 *                                  fails every allocation from then on, `lost` loses the device
 *   STANDIN_CALLS=FILE             appends the name of each call that can fail
 *   STANDIN_EXPECT_CLEAN=1         anything left at exit is a breach
 *   STANDIN_DEVICES=N              1 by default
 *   STANDIN_ARCH=NAME              the GPU to model
 *   STANDIN_BUNDLES=FILE:...       where else to look for twins (see twin.c)
 */
#pragma once

#include "image/manifest.h"
#include "runtime/backend.h"
#include "support/ranges.h"

enum { STANDIN_MAX_DEVICES = 4, STANDIN_UNITS = 2 };
#define STANDIN_MEMORY_BYTES ((size_t)8 << 30)

/* --- One lock guards all state. It is not held while a kernel or a copy runs. */

void standin_lock(void);
void standin_unlock(void);
/* Sleeps until standin_changed is called, at most `timeout_ns` unless that is 0. */
void standin_wait(uint64_t timeout_ns);
void standin_changed(void);
void standin_start_thread(void *(*body)(void *), void *argument);

static inline void standin_unlock_at_scope_end(int *unused) {
  (void)unused;
  standin_unlock();
}
#define LOCK_SCOPE()                                                                               \
  __attribute__((cleanup(standin_unlock_at_scope_end), unused)) int locked_ = (standin_lock(), 0)

/* --- Rules and faults. */

__attribute__((noreturn)) void standin_breach(const char *function, const char *format, ...)
    FERRY_PRINTF(2, 3);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : standin_breach(__func__, __VA_ARGS__))

enum standin_fault { STANDIN_WELL, STANDIN_ERROR, STANDIN_NO_MEMORY, STANDIN_LOST };
/* Counts a call, and tells how it must fail. STANDIN_LOST is given once. */
enum standin_fault standin_count_call(const char *function, bool allocates);
unsigned standin_setting(const char *variable, unsigned fallback);
unsigned standin_device_count(void);
struct ferry_arch standin_arch(const char *fallback);

/* --- Handles. `kind` is a noun, such as "stream". */

__attribute__((returns_nonnull)) void *standin_create(const char *kind, size_t size);
/* Makes the handle invalid. The caller frees it, once its own work no longer needs it. */
void standin_retire(void *object);
__attribute__((returns_nonnull)) void *standin_check(const char *function, const char *kind,
                                                     const void *object);
#define HANDLE(kind, object) standin_check(__func__, kind, (const void *)(object))
/* A live object of that kind, or of any if `kind` is null; or null. Start with `*cursor` 0. */
void *standin_next(const char *kind, size_t *cursor);

/* --- Memory. */

enum standin_memory {
  STANDIN_DEVICE_MEMORY,
  STANDIN_PINNED_MEMORY,
  STANDIN_MANAGED_MEMORY,
  STANDIN_REGISTERED_MEMORY,
  STANDIN_GLOBAL_VARIABLE,
};

struct standin_block {
  struct ferry_range range;
  enum standin_memory kind;
  unsigned device;
  unsigned reachable_by; /* a bit for each device */
  unsigned users;        /* copies that have not finished */
  bool for_arguments;
};

/* Null when the device is full. The contents are not zero. */
struct standin_block *standin_allocate(enum standin_memory kind, unsigned device, size_t size);
/* Records memory that exists already. Null if it overlaps a block. */
struct standin_block *standin_adopt(enum standin_memory kind, unsigned device, const void *address,
                                    size_t size);
void standin_release(struct standin_block *block);
/* The block that holds `address`, or null for pageable memory. Running past its end is a breach. */
struct standin_block *standin_find(const char *function, const void *address, size_t size);
size_t standin_free_bytes(unsigned device);

/* --- Programs. */

struct standin_kernel {
  struct standin_program *program;
  const struct ferry_manifest_kernel *record; /* of the native image */
  void *twin;
  bool recurses; /* by the PTX, for a cubin */
};

struct standin_program {
  unsigned device;
  struct ferry_buffer native, bitcode;
  struct ferry_image image, twin;
  struct ferry_manifest manifest;
  struct standin_kernel *kernels;
  FERRY_LIST(struct standin_block *) globals;
  void *module;
  unsigned running; /* launches that have not finished */
};

/* Copies and reads a bare native image. Null if it is malformed. */
struct standin_program *standin_program_read(const void *data, size_t size);
/* Loads the twin. */
void standin_program_start(struct standin_program *program, unsigned device);
void standin_program_destroy(struct standin_program *program);
/* Both give null unless the native image has the symbol. */
struct standin_kernel *standin_program_kernel(struct standin_program *program, const char *name);
struct standin_block *standin_program_global(struct standin_program *program, const char *name);
/* Runs a kernel to its end, without the lock, and gives the code of its fault. */
enum ferry_code standin_run(struct standin_kernel *kernel, const struct ferry_launch *launch);

/* Fills in the program's twin, and which of its kernels recurse. */
void standin_find_twin(struct standin_program *program);

extern const struct ferry_backend ferry_virtual_backend;
void *standin_engine(void);
