/* Stores to all fields of a small record, such as a float4, in an array with one for each thread.
 * Together they fill a run of memory, so the last of them can write it with a few wide stores.
 * Likewise, the first of four loads from neighbouring words can read all four in each lane. */
#include "compiler/lanes/emitter.h"

enum { MAX_RECORD_FIELDS = 4 };

static LLVMValueRef strip_offset(const struct lanes_kernel *kernel, LLVMValueRef pointer,
                                 int64_t *offset) {
  while (lanes_add_offset(kernel->layout, pointer, offset))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

/* No argument of a kernel can point into a block's own memory. */
static bool is_behind_argument(const struct lanes_kernel *kernel, LLVMValueRef access) {
  LLVMValueRef base = lanes_base_of(ferry_pointer_of(access));
  return !kernel->is_called && LLVMIsALoadInst(base) &&
         LLVMIsAArgument(lanes_base_of(ferry_pointer_of(base)));
}

static bool is_local(const struct lanes_kernel *kernel, LLVMValueRef access) {
  return lanes_shape_of(kernel, ferry_pointer_of(access)).local;
}

/* Whether a plain access may change places with another instruction. */
static bool may_pass(const struct lanes_kernel *kernel, LLVMValueRef access, LLVMValueRef other) {
  if (!ferry_pointer_of(other))
    return lanes_is_pure(other);
  if (lanes_is_ordered(other))
    return false;
  return (LLVMIsALoadInst(access) && LLVMIsALoadInst(other)) ||
         (is_local(kernel, access) && is_behind_argument(kernel, other)) ||
         (is_local(kernel, other) && is_behind_argument(kernel, access));
}

/* The next or previous instruction that `store` cannot pass, if that is a plain store. */
static LLVMValueRef neighbour(const struct lanes_kernel *kernel, LLVMValueRef store,
                              LLVMValueRef (*step)(LLVMValueRef)) {
  LLVMValueRef ir = step(store);
  while (ir && may_pass(kernel, store, ir))
    ir = step(ir);
  return LLVMIsAStoreInst(ir) && !lanes_is_ordered(ir) ? ir : NULL;
}

/* Finds the stores to each field, in order, of which `store` is one. */
static bool find_fields(const struct lanes_kernel *kernel, LLVMValueRef store, unsigned count,
                        LLVMValueRef *out_fields) {
  LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(store, 0));
  int64_t size = LLVMABISizeOfType(kernel->layout, type), offset = 0;
  LLVMValueRef record = strip_offset(kernel, ferry_pointer_of(store), &offset);
  if (offset < 0 || offset >= count * size || lanes_is_ordered(store))
    return false;
  for (int64_t i = 0; store && i < offset / size; i++)
    store = neighbour(kernel, store, LLVMGetPreviousInstruction);
  for (unsigned i = 0; i < count; i++) {
    offset = 0;
    if (!store || LLVMTypeOf(LLVMGetOperand(store, 0)) != type ||
        strip_offset(kernel, ferry_pointer_of(store), &offset) != record || offset != i * size)
      return false;
    out_fields[i] = store;
    store = neighbour(kernel, store, LLVMGetNextInstruction);
  }
  return true;
}

/* The `piece`th vector of the records of one part. */
static LLVMValueRef interleave(struct lanes_emitter *emitter, const LLVMValueRef *fields,
                               unsigned count, unsigned piece) {
  unsigned width = emitter->kernel->width;
  LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(fields[0])), order[64];
  for (unsigned field = 0; field < count; field++) {
    for (unsigned i = 0, place = piece * width; i < width; i++, place++)
      order[i] = lanes_number(emitter->i32, place % count == field ? width + place / count : i);
    result = LLVMBuildShuffleVector(emitter->builder, result, fields[field],
                                    LLVMConstVector(order, width), "");
  }
  return result;
}

/* The mask of that vector. */
static LLVMValueRef mask_of_piece(struct lanes_emitter *emitter, unsigned part, unsigned count,
                                  unsigned piece) {
  unsigned width = emitter->kernel->width;
  LLVMValueRef mask = emitter->mask.at[part], order[64];
  for (unsigned i = 0; i < width; i++)
    order[i] = lanes_number(emitter->i32, (piece * width + i) / count);
  return lanes_truth(emitter, LLVMBuildShuffleVector(emitter->builder, mask, mask,
                                                     LLVMConstVector(order, width), ""));
}

bool lanes_store_record(struct lanes_emitter *emitter, LLVMValueRef store, int64_t count) {
  LLVMValueRef stores[MAX_RECORD_FIELDS], fields[MAX_RECORD_FIELDS];
  if (count < 2 || count > MAX_RECORD_FIELDS || !find_fields(emitter->kernel, store, count, stores))
    return false;
  if (store != stores[count - 1])
    return true;
  LANES_EACH_PART(part, emitter) {
    for (unsigned i = 0; i < count; i++)
      fields[i] = lanes_vector(emitter, LLVMGetOperand(stores[i], 0), part);
    LLVMValueRef start = lanes_scalar(emitter, ferry_pointer_of(stores[0]), part);
    for (unsigned piece = 0; piece < count; piece++) {
      LLVMValueRef place =
          lanes_element(emitter, LLVMTypeOf(fields[0]), start, lanes_number(emitter->i64, piece));
      LLVMValueRef vector = interleave(emitter, fields, count, piece);
      if (emitter->masked)
        ferry_build_intrinsic(
            emitter->builder, "llvm.masked.store", LLVMTypeOf(vector), LLVMTypeOf(place),
            FERRY_VALUES(vector, place, mask_of_piece(emitter, part, count, piece)));
      else
        LLVMSetAlignment(LLVMBuildStore(emitter->builder, vector, place), 1);
    }
  }
  return true;
}

enum { QUAD = 4, QUAD_BYTES = 16 };

/* Finds the loads from the other words of a quad, soon after `load` and with no write to it
 * between. Returns which word `load` reads, or LANES_NONE. */
static int find_quad(const struct lanes_kernel *kernel, LLVMValueRef load,
                     LLVMValueRef out_loads[QUAD]) {
  enum { WINDOW = 256 };
  int64_t own_offset = 0;
  LLVMValueRef record = strip_offset(kernel, ferry_pointer_of(load), &own_offset);
  unsigned found = 0;
  LLVMValueRef ir = load;
  for (int i = 0; i < WINDOW && found < QUAD && ir; i++, ir = LLVMGetNextInstruction(ir)) {
    if (!may_pass(kernel, load, ir))
      break;
    int64_t offset = 0;
    if (!LLVMIsALoadInst(ir) || LLVMTypeOf(ir) != LLVMTypeOf(load) ||
        strip_offset(kernel, ferry_pointer_of(ir), &offset) != record)
      continue;
    uint64_t in_quad = offset - (own_offset & -QUAD_BYTES);
    if (in_quad < QUAD_BYTES && in_quad % QUAD == 0 && !out_loads[in_quad / QUAD]) {
      out_loads[in_quad / QUAD] = ir;
      found++;
    }
  }
  int own = (own_offset & (QUAD_BYTES - 1)) / QUAD;
  return found == QUAD && out_loads[own] == load ? own : LANES_NONE;
}

static LLVMValueRef lane_pointer(struct lanes_emitter *emitter, LLVMValueRef pointer, unsigned part,
                                 unsigned lane) {
  struct lanes_shape shape = lanes_shape_of(emitter->kernel, pointer);
  if (shape.kind != LANES_VARYING)
    return lanes_offset(emitter, lanes_scalar(emitter, pointer, part), shape.stride * lane);
  return LLVMBuildExtractElement(emitter->builder, lanes_vector(emitter, pointer, part),
                                 lanes_number(emitter->i32, lane), "");
}

/* The quads of `count` lanes that are four apart, side by side. */
static LLVMValueRef load_quads(struct lanes_emitter *emitter, LLVMValueRef load, int own,
                               unsigned part, unsigned first_lane, unsigned count) {
  if (count == 1) {
    LLVMValueRef place = lane_pointer(emitter, ferry_pointer_of(load), part, first_lane);
    LLVMValueRef quad = LLVMBuildLoad2(emitter->builder, LLVMVectorType(LLVMTypeOf(load), QUAD),
                                       lanes_offset(emitter, place, -own * QUAD), "");
    LLVMSetAlignment(quad, 1);
    return quad;
  }
  LLVMValueRef low = load_quads(emitter, load, own, part, first_lane, count / 2), order[64];
  LLVMValueRef high =
      load_quads(emitter, load, own, part, first_lane + count / 2 * QUAD, count / 2);
  for (unsigned i = 0; i < count * QUAD; i++)
    order[i] = lanes_number(emitter->i32, i);
  return LLVMBuildShuffleVector(emitter->builder, low, high, LLVMConstVector(order, count * QUAD),
                                "");
}

/* Shuffles each quad of `a` with that of `b`. In `pattern`, 0 to 3 are from `a` and 4 to 7 from
 * `b`. */
static LLVMValueRef mix_quads(struct lanes_emitter *emitter, LLVMValueRef a, LLVMValueRef b,
                              const unsigned pattern[QUAD]) {
  unsigned width = emitter->kernel->width;
  LLVMValueRef order[64];
  for (unsigned i = 0; i < width; i++) {
    unsigned source = pattern[i % QUAD];
    order[i] = lanes_number(emitter->i32, source / QUAD * width + i / QUAD * QUAD + source % QUAD);
  }
  return LLVMBuildShuffleVector(emitter->builder, a, b, LLVMConstVector(order, width), "");
}

static void load_each_quad(struct lanes_emitter *emitter, LLVMValueRef load, int own, unsigned part,
                           LLVMValueRef out_words[QUAD]) {
  static const unsigned words[2][QUAD] = {{0, 4, 1, 5}, {2, 6, 3, 7}};
  static const unsigned pairs[2][QUAD] = {{0, 1, 4, 5}, {2, 3, 6, 7}};
  LLVMValueRef rows[QUAD];
  for (unsigned i = 0; i < QUAD; i++)
    rows[i] = load_quads(emitter, load, own, part, i, emitter->kernel->width / QUAD);
  for (unsigned word = 0; word < QUAD; word++) {
    LLVMValueRef low = mix_quads(emitter, rows[0], rows[1], words[word / 2]);
    LLVMValueRef high = mix_quads(emitter, rows[2], rows[3], words[word / 2]);
    out_words[word] = mix_quads(emitter, low, high, pairs[word % 2]);
  }
}

/* The lanes' quads lie next to each other, and only some lanes are active. */
static void load_run_of_quads(struct lanes_emitter *emitter, LLVMValueRef load, int own,
                              unsigned part, LLVMValueRef out_words[QUAD]) {
  unsigned width = emitter->kernel->width, sources[64];
  LLVMTypeRef type = lanes_vector_type(emitter, LLVMTypeOf(load));
  LLVMValueRef start = lanes_scalar(emitter, ferry_pointer_of(load), part), pieces[QUAD];
  for (unsigned piece = 0; piece < QUAD; piece++) {
    LLVMValueRef place = lanes_offset(emitter, start, ((int64_t)piece * width - own) * QUAD);
    pieces[piece] = ferry_build_intrinsic(
        emitter->builder, "llvm.masked.load", type, LLVMTypeOf(place),
        FERRY_VALUES(place, mask_of_piece(emitter, part, QUAD, piece), LLVMConstNull(type)));
  }
  for (unsigned word = 0; word < QUAD; word++) {
    for (unsigned lane = 0; lane < width; lane++)
      sources[lane] = lane * QUAD + word;
    out_words[word] = lanes_pick(emitter, pieces, QUAD, sources);
  }
}

bool lanes_load_quad(struct lanes_emitter *emitter, LLVMValueRef load) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMValueRef loads[QUAD] = {0};
  int own = kernel->width >= QUAD ? find_quad(kernel, load, loads) : LANES_NONE;
  if (own == LANES_NONE)
    return false;
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef words[QUAD];
    (emitter->masked ? load_run_of_quads : load_each_quad)(emitter, load, own, part, words);
    for (unsigned word = 0; word < QUAD; word++)
      lanes_define(emitter, lanes_value_of(kernel, loads[word]), LANES_FIRST_VECTOR + part,
                   words[word]);
  }
  for (unsigned word = 0; word < QUAD; word++)
    lanes_slot_of(emitter, lanes_value_of(kernel, loads[word]))->is_loaded = loads[word] != load;
  return true;
}
