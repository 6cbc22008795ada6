/* Loads and stores whose lanes are not known to be neighbours. A gather costs as much as a dozen
 * loads, so where the lanes are likely to be neighbours all the same, the code tests for that. */
#include "compiler/lanes/access.h"

static void note_scattered(struct lanes_emitter *emitter, const struct access *access) {
  if (emitter->kernel->gang_size > 1)
    lanes_note(emitter, access->ir, access->stored ? "a scatter" : "a gather");
}

/* `address` may be null. */
static LLVMValueRef pointers(struct lanes_emitter *emitter, const struct access *access,
                             const struct lanes_address *address, unsigned part) {
  return address ? lanes_element(emitter, LLVMArrayType2(emitter->i8, address->scale),
                                 address->base.at[part], address->index.at[part])
                 : lanes_vector(emitter, access->pointer, part);
}

/* A gather takes as long with no active lane as with all. */
static LLVMValueRef gather(struct lanes_emitter *emitter, const struct access *access,
                           const struct lanes_address *address, unsigned part) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMBasicBlockRef before = LLVMGetInsertBlock(builder), done = NULL;
  if (emitter->masked && emitter->kernel->parts > 1) {
    done = lanes_block(emitter, "gathered");
    lanes_leave_if(emitter, lanes_part_any(emitter, emitter->mask.at[part]), false, done);
  }
  LLVMValueRef result = lanes_masked_read(emitter, "llvm.masked.gather", access,
                                          pointers(emitter, access, address, part), part);
  if (!done)
    return result;
  LLVMBasicBlockRef from[] = {before, LLVMGetInsertBlock(builder)};
  LLVMBuildBr(builder, done);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMValueRef phi = LLVMBuildPhi(builder, access->vector_type, "");
  LLVMAddIncoming(phi, (LLVMValueRef[]){LLVMConstNull(access->vector_type), result}, from, 2);
  return phi;
}

static void access_scattered(struct lanes_emitter *emitter, struct access *access,
                             const struct lanes_address *address) {
  if (access->size < 4 || (access->stored && !emitter->kernel->mask_registers)) {
    lanes_access_one_by_one(emitter, access);
    return;
  }
  LANES_EACH_PART(part, emitter) {
    if (access->stored)
      lanes_masked_write(emitter, "llvm.masked.scatter", access,
                         pointers(emitter, access, address, part), part);
    else
      access->values.at[part] = gather(emitter, access, address, part);
  }
}

/* The stride for lanes_access_neighbours that a varying address is likely to have, or 0. */
static int64_t likely_stride(const struct lanes_emitter *emitter, const struct access *access) {
  if (lanes_is_likely_stride(emitter->kernel, access->pointer, access->size))
    return access->size;
  bool in_words = lanes_reads_part_of_word(access) &&
                  lanes_is_likely_stride(emitter->kernel, access->pointer, WORD_BYTES);
  return in_words ? WORD_BYTES : 0;
}

/* The run in which lane `anchor` of a part lies, if its lanes are `stride` apart. */
struct run {
  LLVMValueRef start;   /* the address for the part's first lane */
  LLVMValueRef members; /* the mask of the lanes that are where the run puts them */
};

static struct run find_run(struct lanes_emitter *emitter, const struct access *access,
                           const struct lanes_address *address, int64_t stride, unsigned part,
                           LLVMValueRef anchor) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef starts, start, pointer;
  if (address) {
    LLVMValueRef steps = lanes_steps(emitter, emitter->i32, stride / address->scale);
    starts =
        LLVMBuildSub(builder, LLVMBuildFreeze(builder, address->index.at[part], ""), steps, "");
    /* The bound keeps a run from wrapping round. */
    start = ferry_build_intrinsic(builder, "llvm.smin", emitter->i32, NULL,
                                  FERRY_VALUES(LLVMBuildExtractElement(builder, starts, anchor, ""),
                                               lanes_number(emitter->i32, INT32_MAX - 1024)));
    pointer = lanes_element(emitter, LLVMArrayType2(emitter->i8, address->scale),
                            address->base.at[part], start);
  } else {
    /* Accesses at constant distances from one pointer then share their test. */
    int64_t offset = 0;
    LLVMValueRef base = lanes_strip_offset_here(emitter, access->pointer, &offset);
    LLVMValueRef all = LLVMBuildFreeze(builder, lanes_vector(emitter, base, part), "");
    starts = lanes_element(emitter, emitter->i8, all, lanes_steps(emitter, emitter->i64, -stride));
    start = LLVMBuildExtractElement(builder, starts, anchor, "");
    pointer = lanes_offset(emitter, start, offset);
  }
  LLVMValueRef members = LLVMBuildICmp(builder, LLVMIntEQ, starts, lanes_splat(emitter, start), "");
  return (struct run){pointer, lanes_hold(emitter, members)};
}

/* Ends two paths in `done`. A load's values come from `other` along the first, and from `access`
 * along the current one. */
static void join_paths(struct lanes_emitter *emitter, struct access *access,
                       const struct lanes_parts *other, LLVMBasicBlockRef other_end,
                       LLVMBasicBlockRef done) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMBasicBlockRef from[] = {other_end, LLVMGetInsertBlock(builder)};
  LLVMBuildBr(builder, done);
  LLVMPositionBuilderAtEnd(builder, done);
  if (!access->stored)
    LANES_EACH_PART(part, emitter) {
      LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(other->at[part]), "");
      LLVMAddIncoming(phi, (LLVMValueRef[]){other->at[part], access->values.at[part]}, from, 2);
      access->values.at[part] = phi;
    }
}

/* Loads the run of a part's first active lane into `so_far`, and takes its lanes out of the mask.
 */
static LLVMValueRef load_next_run(struct lanes_emitter *emitter, const struct access *access,
                                  const struct lanes_address *address, unsigned part,
                                  LLVMValueRef so_far) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef *mask = &emitter->mask.at[part], before = *mask;
  struct run run =
      find_run(emitter, access, address, access->size, part, lanes_part_first(emitter, before));
  *mask = LLVMBuildAnd(builder, before, run.members, "");
  LLVMValueRef loaded = lanes_masked_read(emitter, "llvm.masked.load", access, run.start, part);
  loaded = lanes_choose(emitter, *mask, loaded, so_far);
  *mask = LLVMBuildXor(builder, before, *mask, "");
  return loaded;
}

/* At the end of a row, or where an index is clamped or wraps, the lanes make two runs. Only what
 * is left after those is gathered. */
static void load_two_runs(struct lanes_emitter *emitter, struct access *access,
                          const struct lanes_address *address) {
  struct lanes_parts mask = emitter->mask, runs = {0};
  bool masked = emitter->masked;
  emitter->masked = true;
  LANES_EACH_PART(part, emitter) {
    runs.at[part] = LLVMConstNull(access->vector_type);
    for (int i = 0; i < 2; i++)
      runs.at[part] = load_next_run(emitter, access, address, part, runs.at[part]);
  }
  LLVMBasicBlockRef runs_end = LLVMGetInsertBlock(emitter->builder),
                    done = lanes_block(emitter, "");
  lanes_leave_if(emitter, lanes_any(emitter, &emitter->mask), false, done);
  access_scattered(emitter, access, address);
  LANES_EACH_PART(part, emitter) {
    access->values.at[part] =
        lanes_choose(emitter, emitter->mask.at[part], access->values.at[part], runs.at[part]);
  }
  join_paths(emitter, access, &runs, runs_end, done);
  emitter->mask = mask;
  emitter->masked = masked;
}

static void resize_loaded(struct lanes_emitter *emitter, struct access *access, LLVMTypeRef type) {
  LANES_EACH_PART(part, emitter) {
    access->values.at[part] =
        LLVMBuildIntCast2(emitter->builder, access->values.at[part], type, false, "");
  }
}

/* Looks whether the lanes are in fact `stride` apart. `address` may be null. */
static void access_hopefully(struct lanes_emitter *emitter, struct access *access,
                             const struct lanes_address *address, int64_t stride) {
  LLVMBuilderRef builder = emitter->builder;
  /* The lanes at the ends are the likeliest to be both out of step and inactive. */
  LLVMValueRef anchor =
      lanes_number(emitter->i32, emitter->masked ? emitter->kernel->width / 2 : 0);
  struct lanes_parts fits = {0}, starts = {0};
  LANES_EACH_PART(part, emitter) {
    struct run run = find_run(emitter, access, address, stride, part, anchor);
    starts.at[part] = run.start;
    fits.at[part] =
        LLVMBuildOr(builder, run.members, LLVMBuildNot(builder, emitter->mask.at[part], ""), "");
  }
  LLVMBasicBlockRef apart = lanes_block(emitter, "scattered"), done = lanes_block(emitter, "");
  lanes_leave_if(emitter, lanes_all(emitter, &fits), false, apart);
  struct access runs = *access;
  lanes_access_neighbours(emitter, &runs, &starts, stride);
  /* A part of a word is mostly extended again. The paths join as words, so that it is never packed.
   */
  bool in_words = stride != access->size;
  LLVMTypeRef words = lanes_vector_type(emitter, emitter->i32);
  if (in_words)
    resize_loaded(emitter, &runs, words);
  LLVMBasicBlockRef runs_end = LLVMGetInsertBlock(builder);
  LLVMBuildBr(builder, done);
  LLVMPositionBuilderAtEnd(builder, apart);
  /* In a large kernel, the time to compile the second try would outweigh it. */
  if (!access->stored && !in_words && lanes_can_mask(emitter, access) &&
      emitter->kernel->width >= 8 && !lanes_is_large(emitter->kernel))
    load_two_runs(emitter, access, address);
  else
    access_scattered(emitter, access, address);
  if (in_words)
    resize_loaded(emitter, access, words);
  join_paths(emitter, access, &runs.values, runs_end, done);
  if (in_words)
    resize_loaded(emitter, access, access->vector_type);
}

void lanes_access_masked_stride(struct lanes_emitter *emitter, struct access *access,
                                int64_t stride) {
  struct lanes_address address;
  bool near = stride > -(1 << 24) && stride < 1 << 24;
  address.scale = 1;
  LANES_EACH_PART(part, emitter) {
    address.base.at[part] = lanes_scalar(emitter, access->pointer, part);
    address.index.at[part] = lanes_steps(emitter, emitter->i32, stride);
  }
  note_scattered(emitter, access);
  access_scattered(emitter, access, near ? &address : NULL);
}

void lanes_access_varying(struct lanes_emitter *emitter, struct access *access) {
  struct lanes_address split;
  const struct lanes_address *address =
      lanes_split_address(emitter, access->pointer, &split) ? &split : NULL;
  int64_t stride = likely_stride(emitter, access);
  if (stride && (address ? stride % address->scale == 0 : emitter->kernel->gang_size > 1)) {
    access_hopefully(emitter, access, address, stride);
  } else {
    note_scattered(emitter, access);
    access_scattered(emitter, access, address);
  }
}
