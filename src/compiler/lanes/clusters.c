/* Loads whose lanes fall into a few clusters of neighbouring elements, as the rows of a tile do.
 * One short load for each cluster, and some shuffles, are much faster than a gather. */
#include "compiler/lanes/emitter.h"

enum { BUDGET = 48, LANES_PER_CLUSTER = 4, MAX_CLUSTER_BYTES = 32 };

/* Two lanes of a gang with the same key hold numbers that differ as their offsets do. */
struct pattern {
  uint64_t keys[LANES_MAX_GANG], offsets[LANES_MAX_GANG];
};

struct search {
  const struct lanes_kernel *kernel;
  int budget;
};

static uint64_t mix(uint64_t key, uint64_t more) {
  key = (key ^ more) * 0x9e3779b97f4a7c15 + 1;
  key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9;
  return key ^ key >> 32;
}

static void add_scaled(struct pattern *sum, const struct pattern *term, uint64_t scale) {
  for (unsigned lane = 0; lane < LANES_MAX_GANG; lane++) {
    sum->keys[lane] = mix(mix(sum->keys[lane], 0), term->keys[lane]);
    sum->offsets[lane] += term->offsets[lane] * scale;
  }
}

static bool find_pattern(struct search *search, LLVMValueRef ir, struct pattern *out_pattern);

static bool add_operand(struct search *search, LLVMValueRef ir, unsigned index, uint64_t scale,
                        struct pattern *sum) {
  struct pattern term;
  if (!find_pattern(search, LLVMGetOperand(ir, index), &term))
    return false;
  add_scaled(sum, &term, scale);
  return true;
}

/* The table must step alike in all gangs. */
static bool pattern_of_table(const struct lanes_kernel *kernel, const uint64_t *table,
                             struct pattern *out_pattern) {
  for (unsigned thread = 0; thread < kernel->threads; thread++) {
    unsigned lane = thread % kernel->gang_size;
    uint64_t offset = table[thread] - table[thread - lane];
    if (thread != lane && offset != out_pattern->offsets[lane])
      return false;
    out_pattern->offsets[lane] = offset;
  }
  return true;
}

/* The operand that a loop's counter starts from, if all lanes add the same to it; else -1. */
static int start_of_counter(const struct lanes_kernel *kernel, const struct lanes_value *phi) {
  if (kernel->nodes[phi->node].merges || LLVMCountIncoming(phi->ir) != 2)
    return -1;
  for (int side = 0; side < 2; side++) {
    LLVMValueRef next = LLVMGetIncomingValue(phi->ir, side);
    bool steps = LLVMIsAGetElementPtrInst(next) ||
                 (LLVMIsAInstruction(next) && LLVMGetInstructionOpcode(next) == LLVMAdd);
    if (!steps || lanes_input_count(next) != 2 || LLVMGetOperand(next, 0) != phi->ir)
      continue;
    struct lanes_shape step = lanes_shape_of(kernel, LLVMGetOperand(next, 1));
    if (lanes_is_flat(step) && step.whole)
      return !side;
  }
  return -1;
}

/* As for an inexact shape, an index is taken not to wrap round within an array. */
static bool pattern_of_extension(struct search *search, LLVMValueRef cast,
                                 struct pattern *out_pattern) {
  if (search->kernel->lowering->huge_arrays || !add_operand(search, cast, 0, 1, out_pattern))
    return false;
  uint64_t first = out_pattern->offsets[0];
  for (unsigned lane = 0; lane < LANES_MAX_GANG; lane++)
    out_pattern->offsets[lane] = (int32_t)(out_pattern->offsets[lane] - first);
  return true;
}

static bool pattern_of_address(struct search *search, LLVMValueRef gep,
                               struct pattern *out_pattern) {
  for (unsigned i = 1; i < lanes_input_count(gep); i++) {
    int64_t offset = 0, scale = ferry_index_scale(search->kernel->layout, gep, i, &offset);
    if (scale && (lanes_bits(LLVMTypeOf(LLVMGetOperand(gep, i))) != 64 ||
                  !add_operand(search, gep, i, scale, out_pattern)))
      return false;
  }
  return add_operand(search, gep, 0, 1, out_pattern);
}

/* Lanes whose operands are equal get equal results. */
static bool pattern_of_product(struct search *search, LLVMValueRef ir,
                               struct pattern *out_pattern) {
  for (unsigned i = 0; i < 2; i++) {
    struct pattern factor;
    if (!find_pattern(search, LLVMGetOperand(ir, i), &factor))
      return false;
    for (unsigned lane = 0; lane < LANES_MAX_GANG; lane++)
      out_pattern->keys[lane] =
          mix(mix(mix(out_pattern->keys[lane], 0), factor.keys[lane]), factor.offsets[lane]);
  }
  return true;
}

static bool pattern_of_instruction(struct search *search, const struct lanes_value *value,
                                   struct pattern *out_pattern) {
  LLVMValueRef ir = value->ir;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  int64_t number;
  bool by_constant = LLVMIsABinaryOperator(ir) && lanes_constant(LLVMGetOperand(ir, 1), &number);
  if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(ir)))
    return add_operand(search, ir, 0, 1, out_pattern) &&
           add_operand(search, ir, 1, opcode == LLVMSub ? -1 : 1, out_pattern);
  if (opcode == LLVMMul && by_constant)
    return add_operand(search, ir, 0, number, out_pattern);
  if (opcode == LLVMShl && by_constant)
    return add_operand(search, ir, 0, 1ull << (number & 63), out_pattern);
  if (opcode == LLVMMul)
    return pattern_of_product(search, ir, out_pattern);
  if (opcode == LLVMSExt || opcode == LLVMZExt)
    return lanes_bits(LLVMTypeOf(LLVMGetOperand(ir, 0))) == 32 &&
           pattern_of_extension(search, ir, out_pattern);
  if (opcode == LLVMGetElementPtr)
    return pattern_of_address(search, ir, out_pattern);
  int start = opcode == LLVMPHI ? start_of_counter(search->kernel, value) : -1;
  return start >= 0 && add_operand(search, ir, start, 1, out_pattern);
}

static bool find_pattern(struct search *search, LLVMValueRef ir, struct pattern *out_pattern) {
  const struct lanes_kernel *kernel = search->kernel;
  struct lanes_shape shape = lanes_shape_of(kernel, ir);
  *out_pattern = (struct pattern){0};
  if (shape.kind != LANES_VARYING) {
    for (unsigned lane = 0; lane < kernel->gang_size; lane++) {
      out_pattern->keys[lane] = shape.whole ? 0 : lane / kernel->width;
      out_pattern->offsets[lane] = (uint64_t)shape.stride * lane;
    }
    return true;
  }
  const struct lanes_value *value = lanes_value_of(kernel, ir);
  if (value->table)
    return pattern_of_table(kernel, value->table, out_pattern);
  return --search->budget >= 0 && pattern_of_instruction(search, value, out_pattern);
}

struct clusters {
  unsigned count;
  unsigned leaders[LANES_MAX_GANG],
      lengths[LANES_MAX_GANG]; /* by cluster: its lowest lane, and elements */
  unsigned cluster_of[LANES_MAX_GANG], place[LANES_MAX_GANG]; /* by lane */
};

/* The lane with the lowest offset among those that have no cluster yet. */
static unsigned lowest_lane(const struct pattern *pattern, lanes_gang_bits left) {
  unsigned lowest = 0;
  while (!(left >> lowest & 1))
    lowest++;
  for (unsigned lane = lowest; lane < LANES_MAX_GANG; lane++)
    if (left >> lane & 1 && (int64_t)(pattern->offsets[lane] - pattern->offsets[lowest]) < 0)
      lowest = lane;
  return lowest;
}

static bool find_clusters(const struct lanes_kernel *kernel, const struct pattern *pattern,
                          uint64_t size, struct clusters *out) {
  *out = (struct clusters){0};
  uint64_t most_bytes = FERRY_MIN(MAX_CLUSTER_BYTES, kernel->width * size);
  for (lanes_gang_bits left = lanes_whole_gang(kernel); left; out->count++) {
    unsigned leader = out->leaders[out->count] = lowest_lane(pattern, left);
    unsigned *length = &out->lengths[out->count];
    for (unsigned lane = 0; lane < kernel->gang_size; lane++) {
      uint64_t distance = pattern->offsets[lane] - pattern->offsets[leader];
      if (!(left >> lane & 1) || pattern->keys[lane] != pattern->keys[leader] ||
          distance >= most_bytes || distance % size)
        continue;
      left &= ~((lanes_gang_bits)1 << lane);
      out->cluster_of[lane] = out->count;
      out->place[lane] = distance / size;
      *length = FERRY_MAX(*length, out->place[lane] + 1);
    }
  }
  return out->count * LANES_PER_CLUSTER <= kernel->gang_size;
}

/* Taking an address out of a vector is slow, so it comes from the first lane with the same key. */
static LLVMValueRef lane_address(struct lanes_emitter *emitter, LLVMValueRef load,
                                 const struct pattern *pattern, unsigned lane) {
  unsigned width = emitter->kernel->width, first = 0;
  while (pattern->keys[first] != pattern->keys[lane])
    first++;
  LLVMValueRef pointers = lanes_vector(emitter, ferry_pointer_of(load), first / width);
  LLVMValueRef address = LLVMBuildExtractElement(emitter->builder, pointers,
                                                 lanes_number(emitter->i32, first % width), "");
  return lanes_offset(emitter, address, pattern->offsets[lane] - pattern->offsets[first]);
}

/* Reads no further than the cluster's last element, and gives a vector of a part's width. */
static LLVMValueRef load_cluster(struct lanes_emitter *emitter, LLVMValueRef load,
                                 LLVMValueRef start, unsigned length) {
  LLVMBuilderRef builder = emitter->builder;
  unsigned width = emitter->kernel->width;

  /* Two loads that overlap cover a length that is not a power of two. */
  unsigned piece = 1u << (31 - __builtin_clz(length)), skipped = length - piece;
  LLVMValueRef halves[2], order[LANES_MAX_GANG];
  for (unsigned i = 0; i < 2; i++) {
    LLVMValueRef place =
        lanes_element(emitter, LLVMTypeOf(load), start, lanes_number(emitter->i64, i * skipped));
    halves[i] = LLVMBuildLoad2(builder, LLVMVectorType(LLVMTypeOf(load), piece), place, "");
    LLVMSetAlignment(halves[i], 1);
  }
  for (unsigned i = 0; i < width; i++) {
    unsigned source = i < piece ? i : piece + i - skipped;
    order[i] = i < length ? lanes_number(emitter->i32, source) : LLVMGetPoison(emitter->i32);
  }
  return LLVMBuildShuffleVector(builder, halves[0], halves[1], LLVMConstVector(order, width), "");
}

bool lanes_load_clusters(struct lanes_emitter *emitter, LLVMValueRef load,
                         struct lanes_parts *out_values) {
  const struct lanes_kernel *kernel = emitter->kernel;
  struct search search = {kernel, BUDGET};
  struct pattern pattern;
  struct clusters clusters;
  uint64_t size = LLVMABISizeOfType(kernel->layout, LLVMTypeOf(load));
  if (!find_pattern(&search, ferry_pointer_of(load), &pattern) ||
      !find_clusters(kernel, &pattern, size, &clusters))
    return false;
  LLVMValueRef loaded[LANES_MAX_GANG];
  for (unsigned i = 0; i < clusters.count; i++)
    loaded[i] =
        load_cluster(emitter, load, lane_address(emitter, load, &pattern, clusters.leaders[i]),
                     clusters.lengths[i]);
  LANES_EACH_PART(part, emitter) {
    unsigned sources[LANES_MAX_GANG];
    for (unsigned i = 0, lane = part * kernel->width; i < kernel->width; i++, lane++)
      sources[i] = clusters.cluster_of[lane] * kernel->width + clusters.place[lane];
    out_values->at[part] = lanes_pick(emitter, loaded, clusters.count, sources);
  }
  return true;
}
