/* A load or a store on its way to vector code. */
#pragma once

#include "compiler/lanes/emitter.h"

enum { WORD_BYTES = 4, LINE_BYTES = 64 };

struct access {
  LLVMValueRef ir, pointer;
  LLVMValueRef stored; /* null for a load */
  LLVMTypeRef type, vector_type;
  int64_t size;
  bool local;
  bool compact;              /* local, and the whole gang's elements are close together */
  struct lanes_parts values; /* to store, or loaded */
};

/* memory.c */
/* Whether the CPU can mask accesses of this size. */
bool lanes_can_mask(const struct lanes_emitter *emitter, const struct access *access);
/* One of LLVM's masked intrinsics, for the active lanes of a part. Other lanes read 0. */
LLVMValueRef lanes_masked_read(struct lanes_emitter *emitter, const char *intrinsic,
                               const struct access *access, LLVMValueRef from, unsigned part);
void lanes_masked_write(struct lanes_emitter *emitter, const char *intrinsic,
                        const struct access *access, LLVMValueRef to, unsigned part);
void lanes_access_one_by_one(struct lanes_emitter *emitter, struct access *access);
bool lanes_reads_part_of_word(const struct access *access);
/* Each part's lanes are `stride` apart from `starts`: the size of the access, or else a word. */
void lanes_access_neighbours(struct lanes_emitter *emitter, struct access *access,
                             const struct lanes_parts *starts, int64_t stride);

/* bypass.c: if it is worth it, makes a store of runs from `starts` go round the caches wherever
 * they fill whole lines. The caller then builds the ordinary store, and ends it with a jump to the
 * block that this returns. Otherwise this builds nothing, and returns null. */
LLVMBasicBlockRef lanes_bypass_caches(struct lanes_emitter *emitter, const struct access *access,
                                      const struct lanes_parts *starts);

/* gathers.c */
/* The lanes are a constant distance apart, and only some are active. */
void lanes_access_masked_stride(struct lanes_emitter *emitter, struct access *access,
                                int64_t stride);
/* Nothing is known of the address. */
void lanes_access_varying(struct lanes_emitter *emitter, struct access *access);
