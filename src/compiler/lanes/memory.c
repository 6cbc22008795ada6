/* Loads and stores, by the shape of their address. */
#include "compiler/lanes/access.h"
#include "support/text.h"

#include <stdlib.h>

static LLVMValueRef load(struct lanes_emitter *emitter, LLVMTypeRef type, LLVMValueRef pointer) {
  LLVMValueRef result = LLVMBuildLoad2(emitter->builder, type, pointer, "");
  LLVMSetAlignment(result, 1);
  return result;
}

static LLVMValueRef store(struct lanes_emitter *emitter, LLVMValueRef value, LLVMValueRef pointer) {
  LLVMValueRef result = LLVMBuildStore(emitter->builder, value, pointer);
  LLVMSetAlignment(result, 1);
  return result;
}

bool lanes_can_mask(const struct lanes_emitter *emitter, const struct access *access) {
  return access->size >= 4 || emitter->kernel->mask_registers;
}

LLVMValueRef lanes_masked_read(struct lanes_emitter *emitter, const char *intrinsic,
                               const struct access *access, LLVMValueRef from, unsigned part) {
  LLVMValueRef arguments[] = {from, lanes_truth(emitter, emitter->mask.at[part]),
                              LLVMConstNull(access->vector_type)};
  return ferry_build_intrinsic(emitter->builder, intrinsic, access->vector_type, LLVMTypeOf(from),
                               arguments, 3);
}

void lanes_masked_write(struct lanes_emitter *emitter, const char *intrinsic,
                        const struct access *access, LLVMValueRef to, unsigned part) {
  LLVMValueRef arguments[] = {access->values.at[part], to,
                              lanes_truth(emitter, emitter->mask.at[part])};
  ferry_build_intrinsic(emitter->builder, intrinsic, access->vector_type, LLVMTypeOf(to), arguments,
                        3);
}

/* Without mask registers a masked store is slow, so full and empty parts go round it. */
static void store_run(struct lanes_emitter *emitter, const struct access *access, LLVMValueRef to,
                      unsigned part) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef mask = emitter->mask.at[part], value = access->values.at[part];
  if (mask == LLVMConstAllOnes(emitter->mask_type)) {
    store(emitter, value, to);
    return;
  }
  if (LLVMIsNull(mask))
    return;
  if (emitter->kernel->mask_registers) {
    lanes_masked_write(emitter, "llvm.masked.store", access, to, part);
    return;
  }
  LLVMBasicBlockRef done = lanes_block(emitter, "stored");
  if (!access->compact)
    lanes_leave_if(emitter, lanes_part_any(emitter, mask), false, done);
  if (access->local) {
    /* No other core sees this memory, and it has room to spare on both sides. What is written back
     * may belong to another variable, so it must be read afresh. */
    LLVMValueRef old = load(emitter, access->vector_type, to);
    LLVMSetVolatile(old, true);
    value = LLVMBuildSelect(builder, lanes_truth(emitter, mask), value, old, "");
  } else {
    LLVMBasicBlockRef full = lanes_block(emitter, "full");
    lanes_leave_if(emitter, lanes_part_all(emitter, mask), true, full);
    lanes_masked_write(emitter, "llvm.masked.store", access, to, part);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, full);
  }
  store(emitter, value, to);
  LLVMBuildBr(builder, done);
  LLVMPositionBuilderAtEnd(builder, done);
}

/* `pointer`, unless no lane of the part is active: then some memory that is safe to read. */
static LLVMValueRef if_needed(struct lanes_emitter *emitter, LLVMValueRef pointer, LLVMTypeRef type,
                              unsigned part) {
  LLVMValueRef spare = lanes_alloca(emitter, type, 1);
  LLVMSetAlignment(spare, FERRY_MAX(LLVMGetAlignment(spare), 16));
  return LLVMBuildSelect(emitter->builder, lanes_part_any(emitter, emitter->mask.at[part]), pointer,
                         spare, "");
}

void lanes_access_one_by_one(struct lanes_emitter *emitter, struct access *access) {
  struct lanes_parts results = lanes_each_lane(emitter, access->ir, lanes_as_it_is, NULL, true);
  if (!access->stored)
    access->values = results;
}

static void prefetch(struct lanes_emitter *emitter, LLVMValueRef pointer, int64_t distance) {
  enum { TO_SECOND_CACHE = 2, TO_FIRST_CACHE = 3 };
  /* Each measures faster on its kind of CPU. */
  bool is_zen = ferry_after_prefix(emitter->kernel->lowering->cpu, "znver");
  LLVMValueRef level = lanes_number(emitter->i32, is_zen ? TO_FIRST_CACHE : TO_SECOND_CACHE);
  LLVMValueRef place = lanes_offset(emitter, pointer, distance);
  LLVMValueRef reads = lanes_number(emitter->i32, 0), data = lanes_number(emitter->i32, 1);
  ferry_build_intrinsic(emitter->builder, "llvm.prefetch", LLVMTypeOf(place), NULL,
                        FERRY_VALUES(place, reads, level, data));
}

static void prefetch_runs(struct lanes_emitter *emitter, const struct access *access,
                          const struct lanes_parts *starts) {
  int64_t distance = lanes_prefetch_distance(emitter->kernel, access->ir);
  unsigned row = emitter->kernel->lowering->block[0];
  LANES_EACH_PART(part, emitter) {
    if (distance && part * emitter->kernel->width % row * access->size % LINE_BYTES == 0)
      prefetch(emitter, starts->at[part], distance);
  }
}

static void store_whole_runs(struct lanes_emitter *emitter, const struct access *access,
                             const struct lanes_parts *starts) {
  struct lanes_parts stores = {0};
  LANES_EACH_PART(part, emitter) {
    stores.at[part] = store(emitter, access->values.at[part], starts->at[part]);
  }
  if (!access->local && !emitter->kernel->whole_warps)
    lanes_order_stream(emitter, &stores);
}

/* Each part's lanes are next to each other, from `starts`. */
static void access_runs(struct lanes_emitter *emitter, struct access *access,
                        const struct lanes_parts *starts) {
  LLVMBasicBlockRef after_bypass = lanes_bypass_caches(emitter, access, starts);
  if (!access->local && emitter->kernel->gang_size > 1)
    prefetch_runs(emitter, access, starts);
  if (access->stored && !emitter->masked) {
    store_whole_runs(emitter, access, starts);
    if (after_bypass) {
      LLVMBuildBr(emitter->builder, after_bypass);
      LLVMPositionBuilderAtEnd(emitter->builder, after_bypass);
    }
    return;
  }
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef start = starts->at[part], *value = &access->values.at[part];
    if (access->stored)
      store_run(emitter, access, start, part);
    else if (LLVMIsNull(emitter->mask.at[part]))
      *value = LLVMConstNull(access->vector_type);
    else if (!emitter->masked || access->compact)
      *value = load(emitter, access->vector_type, start);
    else if (!lanes_can_mask(emitter, access) && access->local)
      *value =
          load(emitter, access->vector_type, if_needed(emitter, start, access->vector_type, part));
    else
      *value = lanes_masked_read(emitter, "llvm.masked.load", access, start, part);
  }
}

/* All lanes are active and a few elements apart: reads the gaps too, and picks. */
static void load_spaced(struct lanes_emitter *emitter, struct access *access, int64_t step) {
  unsigned width = emitter->kernel->width, span = llabs(step) * width;
  LLVMValueRef order[64];
  /* The two halves overlap so that nothing beyond the last lane is read. */
  unsigned half = span / 2, overlap = llabs(step) - 1;
  for (unsigned i = 0; i < width; i++) {
    unsigned place = (step < 0 ? width - 1 - i : i) * llabs(step);
    order[i] = lanes_number(emitter->i32, place < half ? place : place + overlap);
  }
  LLVMTypeRef type = LLVMVectorType(access->type, half);
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef low = lanes_offset(emitter, lanes_scalar(emitter, access->pointer, part),
                                    FERRY_MIN(step, 0) * (width - 1) * access->size);
    LLVMValueRef first = load(emitter, type, low);
    LLVMValueRef second =
        load(emitter, type, lanes_offset(emitter, low, (half - overlap) * access->size));
    access->values.at[part] =
        LLVMBuildShuffleVector(emitter->builder, first, second, LLVMConstVector(order, width), "");
  }
}

/* Each lane reads a part of the word after its neighbour's, as with a channel of a pixel. Reading
 * the whole aligned word cannot fault. */
static void load_from_words(struct lanes_emitter *emitter, struct access *access,
                            const struct lanes_parts *starts) {
  LLVMBuilderRef builder = emitter->builder;
  struct access words = *access;
  words.type = emitter->i32;
  words.vector_type = lanes_vector_type(emitter, words.type);
  words.size = WORD_BYTES;
  struct lanes_parts aligned = {0}, shifts = {0};
  LANES_EACH_PART(part, emitter) {
    /* Whole words are added last, so that accesses from one pointer share the rest. */
    LLVMValueRef start = starts->at[part];
    int64_t offset = 0;
    if (lanes_add_offset(emitter->kernel->layout, start, &offset))
      start = lanes_offset(emitter, LLVMGetOperand(start, 0), offset & (WORD_BYTES - 1));
    LLVMValueRef byte = LLVMBuildAnd(builder, LLVMBuildPtrToInt(builder, start, words.type, ""),
                                     lanes_number(words.type, WORD_BYTES - 1), "");
    start = lanes_element(emitter, emitter->i8, start, LLVMBuildNeg(builder, byte, ""));
    aligned.at[part] = lanes_offset(emitter, start, offset & -WORD_BYTES);
    shifts.at[part] =
        lanes_splat(emitter, LLVMBuildMul(builder, byte, lanes_number(words.type, 8), ""));
  }
  access_runs(emitter, &words, &aligned);
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef lowered = LLVMBuildLShr(builder, words.values.at[part], shifts.at[part], "");
    access->values.at[part] = LLVMBuildTrunc(builder, lowered, access->vector_type, "");
  }
}

bool lanes_reads_part_of_word(const struct access *access) {
  return !access->stored && !access->local && access->size < WORD_BYTES &&
         LLVMGetTypeKind(access->type) == LLVMIntegerTypeKind &&
         LLVMGetAlignment(access->ir) >= access->size;
}

void lanes_access_neighbours(struct lanes_emitter *emitter, struct access *access,
                             const struct lanes_parts *starts, int64_t stride) {
  if (stride == access->size)
    access_runs(emitter, access, starts);
  else
    load_from_words(emitter, access, starts);
}

/* All lanes are active and a constant distance apart. */
static void access_strided(struct lanes_emitter *emitter, struct access *access, int64_t stride) {
  if (emitter->kernel->gang_size > 1)
    lanes_note(emitter, access->ir, "an access with a stride");
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef start = lanes_scalar(emitter, access->pointer, part);
    LLVMValueRef vector = access->values.at[part] ?: LLVMGetPoison(access->vector_type);
    for (unsigned i = 0; i < emitter->kernel->width; i++) {
      LLVMValueRef lane = lanes_number(emitter->i32, i);
      LLVMValueRef place = lanes_offset(emitter, start, (uint64_t)stride * i);
      if (access->stored)
        store(emitter, LLVMBuildExtractElement(emitter->builder, vector, lane, ""), place);
      else
        vector = LLVMBuildInsertElement(emitter->builder, vector,
                                        load(emitter, access->type, place), lane, "");
    }
    access->values.at[part] = vector;
  }
}

/* LLVM makes one permutation of this. */
static LLVMValueRef pick_each(struct lanes_emitter *emitter, LLVMValueRef source,
                              LLVMValueRef from) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(source));
  for (unsigned i = 0; i < emitter->kernel->width; i++) {
    LLVMValueRef lane = lanes_number(emitter->i32, i);
    LLVMValueRef element = LLVMBuildExtractElement(
        builder, source, LLVMBuildExtractElement(builder, from, lane, ""), "");
    result = LLVMBuildInsertElement(builder, result, element, lane, "");
  }
  return result;
}

/* Bytes and 16-bit numbers are permuted as words. With elements narrower than the indices, LLVM 22
 * writes slow code, or none at all for AVX-512. */
static LLVMValueRef pick_each_as_word(struct lanes_emitter *emitter, LLVMValueRef source,
                                      LLVMValueRef from, unsigned bits) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef integers =
      lanes_vector_type(emitter, LLVMIntTypeInContext(LLVMGetTypeContext(emitter->i32), bits));
  LLVMValueRef words = LLVMBuildZExt(builder, LLVMBuildBitCast(builder, source, integers, ""),
                                     lanes_vector_type(emitter, emitter->i32), "");
  LLVMValueRef picked = LLVMBuildTrunc(builder, pick_each(emitter, words, from), integers, "");
  return LLVMBuildBitCast(builder, picked, LLVMTypeOf(source), "");
}

static void reorder(struct lanes_emitter *emitter, struct lanes_parts *vectors,
                    const struct lanes_parts *order) {
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef source = vectors->at[part], from = order->at[part];
    LLVMTypeRef type = LLVMTypeOf(source);
    unsigned bits = LLVMSizeOfTypeInBits(emitter->kernel->layout, LLVMGetElementType(type));
    if (LLVMIsConstant(from))
      vectors->at[part] =
          LLVMBuildShuffleVector(emitter->builder, source, LLVMGetPoison(type), from, "");
    else if (bits < 32)
      vectors->at[part] = pick_each_as_word(emitter, source, from, bits);
    else
      vectors->at[part] = pick_each(emitter, source, from);
  }
}

/* The order is its own inverse. */
static void access_reordered(struct lanes_emitter *emitter, struct access *access,
                             const struct lanes_address *address) {
  struct lanes_parts mask = emitter->mask;
  if (emitter->masked)
    reorder(emitter, &emitter->mask, &address->index);
  if (access->stored)
    reorder(emitter, &access->values, &address->index);
  access_runs(emitter, access, &address->base);
  if (!access->stored)
    reorder(emitter, &access->values, &address->index);
  emitter->mask = mask;
}

/* A thread that runs alone through a short stretch of an array mispredicts its end, and the next
 * threads mostly go on from there. */
static void prefetch_walk(struct lanes_emitter *emitter, const struct access *access) {
  enum { DISTANCE = 1024 };
  LLVMValueRef pointer =
      lanes_shape_of(emitter->kernel, access->pointer).kind == LANES_VARYING
          ? LLVMBuildExtractElement(emitter->builder, lanes_vector(emitter, access->pointer, 0),
                                    lanes_number(emitter->i32, 0), "")
          : lanes_scalar(emitter, access->pointer, 0);
  prefetch(emitter, pointer, DISTANCE);
}

/* A loop that stores as it walks may be vectorised, which a prefetch would prevent. */
static bool node_stores(const struct lanes_emitter *emitter) {
  LANES_EACH_INSTRUCTION(ir, emitter->kernel->nodes[emitter->node].block) {
    if (LLVMIsAStoreInst(ir))
      return true;
  }
  return false;
}

static void access_vectors(struct lanes_emitter *emitter, struct access *access) {
  if (emitter->kernel->gang_size == 1 && !access->local &&
      lanes_is_walk(emitter->kernel, access->ir) && !node_stores(emitter))
    prefetch_walk(emitter, access);
  struct lanes_shape shape = lanes_shape_of(emitter->kernel, access->pointer);
  bool affine = shape.kind != LANES_VARYING;
  if (access->stored)
    LANES_EACH_PART(part, emitter) {
      access->values.at[part] = lanes_vector(emitter, access->stored, part);
    }
  struct lanes_address address;
  bool in_words = shape.stride == WORD_BYTES && lanes_reads_part_of_word(access);
  int64_t step = shape.stride % access->size ? 0 : shape.stride / access->size;
  if (affine && (shape.stride == access->size || in_words)) {
    struct lanes_parts starts = {0};
    LANES_EACH_PART(part, emitter) {
      starts.at[part] = lanes_scalar(emitter, access->pointer, part);
    }
    access->compact = access->local && shape.whole;
    lanes_access_neighbours(emitter, access, &starts, shape.stride);
  } else if (affine && !emitter->masked) {
    if (!access->stored && step && step >= -4 && step <= 4)
      load_spaced(emitter, access, step);
    else if (!access->stored || !lanes_store_record(emitter, access->ir, step))
      access_strided(emitter, access, shape.stride);
  } else if (affine) {
    if (!access->stored || !lanes_can_mask(emitter, access) ||
        !lanes_store_record(emitter, access->ir, step))
      lanes_access_masked_stride(emitter, access, shape.stride);
  } else if (lanes_split_butterfly(emitter, access->pointer, access->size, &address)) {
    access_reordered(emitter, access, &address);
  } else if (!access->stored && !emitter->masked &&
             lanes_load_clusters(emitter, access->ir, &access->values)) {
    return;
  } else {
    lanes_access_varying(emitter, access);
  }
}

static void load_scalars(struct lanes_emitter *emitter, const struct lanes_value *value) {
  LANES_EACH_FORM(part, emitter, value) {
    LLVMValueRef pointer = lanes_scalar(emitter, ferry_pointer_of(value->ir), part);
    LLVMTypeRef type = LLVMTypeOf(value->ir);
    if (!emitter->masked || value->shape.whole) {
      lanes_define(emitter, value, part, lanes_clone(emitter, value->ir, &pointer));
      continue;
    }
    /* What the load's metadata promises need not hold for a part that is idle. */
    LLVMValueRef result = load(emitter, type, if_needed(emitter, pointer, type, part));
    LLVMSetAlignment(result, LLVMGetAlignment(value->ir));
    LLVMSetVolatile(result, LLVMGetVolatile(value->ir));
    LLVMSetOrdering(result, LLVMGetOrdering(value->ir));
    lanes_define(emitter, value, part, result);
  }
}

/* All lanes of the gang store to one place, and the last one wins. */
static bool store_once(struct lanes_emitter *emitter, const struct access *access) {
  const struct lanes_kernel *kernel = emitter->kernel;
  struct lanes_shape where = lanes_shape_of(kernel, access->pointer);
  struct lanes_shape what = lanes_shape_of(kernel, access->stored);
  if (!lanes_is_flat(where) || !where.whole)
    return false;
  LLVMValueRef inputs[] = {NULL, lanes_scalar(emitter, access->pointer, 0)};
  if (lanes_is_flat(what) && what.whole)
    inputs[0] = lanes_scalar(emitter, access->stored, 0);
  else if (!emitter->masked && lanes_is_plain(access->type))
    inputs[0] = LLVMBuildExtractElement(emitter->builder,
                                        lanes_vector(emitter, access->stored, kernel->parts - 1),
                                        lanes_number(emitter->i32, kernel->width - 1), "");
  else
    return false;
  lanes_clone(emitter, access->ir, inputs);
  return true;
}

/* Keeps LLVM from moving or merging the plain accesses that stand for volatile ones. */
static void pin(struct lanes_emitter *emitter) {
  LLVMBuildFence(emitter->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
}

static bool may_be_in_quad(const struct lanes_emitter *emitter, const struct access *access) {
  struct lanes_shape shape = lanes_shape_of(emitter->kernel, access->pointer);
  bool is_word = access->type == emitter->i32 || LLVMGetTypeKind(access->type) == LLVMFloatTypeKind;
  bool lanes_are_apart = shape.kind == LANES_VARYING || llabs(shape.stride) >= 16;
  bool is_one_run = shape.kind == LANES_AFFINE && shape.stride == 16;
  return !access->stored && is_word && (emitter->masked ? is_one_run : lanes_are_apart);
}

void lanes_emit_access(struct lanes_emitter *emitter, const struct lanes_value *value) {
  LLVMValueRef ir = value->ir;
  struct access access = {.ir = ir, .pointer = ferry_pointer_of(ir)};
  access.stored = LLVMIsAStoreInst(ir) ? LLVMGetOperand(ir, 0) : NULL;
  access.type = LLVMTypeOf(access.stored ?: ir);
  if (!access.stored && value->shape.kind != LANES_VARYING) {
    load_scalars(emitter, value);
    return;
  }
  struct lanes_slot *slot = lanes_slot_of(emitter, value);
  if (slot->is_loaded) {
    slot->is_loaded = false;
    return;
  }
  if (access.stored && store_once(emitter, &access))
    return;
  access.vector_type = lanes_vector_type(emitter, access.type);
  access.size = LLVMABISizeOfType(emitter->kernel->layout, access.type);
  access.local = lanes_shape_of(emitter->kernel, access.pointer).local;
  if (may_be_in_quad(emitter, &access) && lanes_load_quad(emitter, ir))
    return;
  if (!lanes_is_plain(access.type) || access.size > 8 ||
      LLVMSizeOfTypeInBits(emitter->kernel->layout, access.type) != 8ull * access.size ||
      (!access.local && LLVMGetOrdering(ir) != LLVMAtomicOrderingNotAtomic)) {
    lanes_access_one_by_one(emitter, &access);
  } else {
    if (!access.local && LLVMGetVolatile(ir))
      pin(emitter);
    access_vectors(emitter, &access);
  }
  if (!access.stored)
    lanes_define_vectors(emitter, value, &access.values);
}
