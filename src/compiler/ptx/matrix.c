/* The matrix instructions, as shuffles and scalar arithmetic.
 *
 * A warp is eight groups of four lanes. A matrix is cut into tiles of eight rows, and group g holds
 * row g of each tile, a quarter in each lane. A tile of A or B takes one register in each lane, and
 * a tile of C or D two elements. B is held transposed, so its rows are the product's columns. The
 * registers of A and C run down the rows first, and those of B along K.
 *
 * That is the layout that PTX gives for mma. It leaves that of wmma open, which here is the same.
 */
#include "compiler/ptx/build.h"

#include <string.h>

enum { TILE = 8, QUAD = 4, MAX_REGISTERS = 8 };

struct product {
  unsigned m, n, k;
  const struct ptx_type *d, *a, *b, *c;
};

struct position {
  LLVMValueRef lane, group, quarter;
};

static struct position position_of(struct ptx_instruction *in) {
  LLVMValueRef lane = ptx_read_special(in, "laneid", NULL);
  return (struct position){lane, ptx_op_by(in, LLVMLShr, lane, 2),
                           ptx_op_by(in, LLVMAnd, lane, QUAD - 1)};
}

/* a * factor + b */
static LLVMValueRef scaled(struct ptx_instruction *in, LLVMValueRef a, unsigned factor,
                           unsigned b) {
  return ptx_op_by(in, LLVMAdd, ptx_op_by(in, LLVMMul, a, factor), b);
}

static LLVMValueRef from_lane(struct ptx_instruction *in, LLVMValueRef value, LLVMValueRef lane) {
  LLVMValueRef words[2] = {0}, everyone = ptx_number(in, 32, -1),
               last_lane = ptx_number(in, 32, 31);
  unsigned count = ptx_width(value) / 32;
  for (unsigned i = 0; i < count; i++)
    words[i] = ptx_nvvm(in, "shfl.sync.idx.i32", 32,
                        FERRY_VALUES(everyone, ptx_part(in, value, i, 32), lane, last_lane));
  return ptx_join(in, words, count);
}

static void meet(struct ptx_instruction *in) {
  ptx_nvvm(in, "bar.warp.sync", 0, FERRY_VALUES(ptx_number(in, 32, -1)));
}

static unsigned register_bits(const struct ptx_type *type) { return FERRY_MAX(type->bits, 32); }
static unsigned per_register(const struct ptx_type *type) {
  return register_bits(type) / type->bits;
}

static LLVMValueRef read_register(struct ptx_instruction *in, size_t index, unsigned item,
                                  unsigned count, const struct ptx_type *type) {
  struct ptx_operand operand = ptx_item(in, index, item, count);
  bool is_real = type->bits >= 32 && operand.kind == PTX_REAL;
  return ptx_read_operand(in, &operand, is_real ? type : ptx_bits_type(register_bits(type)));
}

static void write_register(struct ptx_instruction *in, unsigned item, unsigned count,
                           LLVMValueRef value) {
  struct ptx_operand operand = ptx_item(in, 0, item, count);
  ptx_write_operand(in, &operand, ptx_bits_type(ptx_width(value)), value);
}

/* An element as a real, or as a 32-bit integer. */
static LLVMValueRef number_of(struct ptx_instruction *in, LLVMValueRef bits,
                              const struct ptx_type *type) {
  if (type->kind == PTX_FLOAT)
    return ptx_to_real(in, bits, type);
  return ptx_extend(in, bits, 32, ptx_is_signed(type));
}

static LLVMValueRef element_of(struct ptx_instruction *in, LLVMValueRef whole, unsigned index,
                               const struct ptx_type *type) {
  return number_of(in, ptx_part(in, whole, index, type->bits), type);
}

static LLVMValueRef add_product(struct ptx_instruction *in, LLVMValueRef a, LLVMValueRef b,
                                LLVMValueRef sum) {
  if (LLVMGetTypeKind(LLVMTypeOf(sum)) == LLVMIntegerTypeKind)
    return ptx_op(in, LLVMAdd, sum, ptx_op(in, LLVMMul, a, b));
  if (ptx_rounding_of(in) != PTX_TO_NEAREST)
    return ptx_round_directed(in, "fma", FERRY_VALUES(a, b, sum));
  return ptx_apply(in, "llvm.fma", FERRY_VALUES(a, b, sum));
}

/* Adds the products of the elements in a register of A and one of B. */
static LLVMValueRef add_products(struct ptx_instruction *in, const struct product *product,
                                 LLVMValueRef a, LLVMValueRef b, LLVMValueRef sum) {
  if (product->a->bits == 1) {
    LLVMValueRef bits = ptx_op(in, ptx_has(in, "xor") ? LLVMXor : LLVMAnd, a, b);
    return ptx_op(in, LLVMAdd, sum, ptx_apply(in, "llvm.ctpop", &bits, 1));
  }
  for (unsigned i = 0; i < per_register(product->a); i++)
    sum = add_product(in, element_of(in, a, i, product->a), element_of(in, b, i, product->b), sum);
  return sum;
}

static LLVMValueRef read_accumulator(struct ptx_instruction *in, const struct ptx_type *type,
                                     unsigned index, unsigned count) {
  unsigned packed = per_register(type);
  LLVMValueRef whole = read_register(in, 3, index / packed, count / packed, type);
  return element_of(in, whole, index % packed, type);
}

/* Turns `count` sums into the registers of D, in place. Returns how many those are. */
static unsigned pack_results(struct ptx_instruction *in, const struct ptx_type *type,
                             LLVMValueRef *sums, unsigned count) {
  unsigned packed = per_register(type);
  for (unsigned i = 0; i < count && type->kind == PTX_FLOAT; i++)
    sums[i] = ptx_result_bits(in, sums[i], type, PTX_TO_NEAREST);
  for (size_t i = 0; i < count / packed; i++)
    sums[i] = ptx_join(in, &sums[i * packed], packed);
  return count / packed;
}

/* The registers that each lane holds of a matrix with this many rows along K. A fragment of halves
 * for wmma always has eight, and repeats itself to fill them. */
static unsigned needed_registers(unsigned rows, unsigned k, const struct ptx_type *type) {
  return rows / TILE * k / (QUAD * per_register(type));
}

static unsigned listed_registers(const struct ptx_instruction *in, unsigned rows, unsigned k,
                                 const struct ptx_type *type) {
  bool repeats = ptx_is(in, "wmma") && type == ferry_ptx_type("f16");
  return repeats ? MAX_REGISTERS : needed_registers(rows, k, type);
}

static unsigned sum_count(const struct product *product) {
  return 2 * (product->m / TILE) * (product->n / TILE);
}

/* Takes the registers that are needed of A, of B and of C, in a row. The sum of integers cannot
 * overflow before C is added, so only that step saturates. */
static void build_product(struct ptx_instruction *in, const void *context,
                          const LLVMValueRef *registers, LLVMValueRef *sums) {
  const struct product *product = context;
  struct position self = position_of(in);
  unsigned row_tiles = product->m / TILE, column_tiles = product->n / TILE;
  unsigned steps = needed_registers(TILE, product->k, product->a), count = sum_count(product);
  const LLVMValueRef *own_a = registers, *own_b = own_a + (size_t)steps * row_tiles;
  const LLVMValueRef *own_c = own_b + (size_t)steps * column_tiles;
  bool is_integer = product->c->kind != PTX_FLOAT;
  LLVMValueRef c[MAX_REGISTERS];
  for (unsigned i = 0, packed = per_register(product->c); i < count; i++) {
    c[i] = element_of(in, own_c[i / packed], i % packed, product->c);
    sums[i] = is_integer ? ptx_like(c[i], 0) : c[i];
  }
  for (unsigned step = 0; step < steps * QUAD; step++) {
    unsigned k_tile = step / QUAD, quarter = step % QUAD;
    LLVMValueRef a[MAX_REGISTERS], b[MAX_REGISTERS];
    for (unsigned tile = 0; tile < row_tiles; tile++)
      a[tile] =
          from_lane(in, own_a[k_tile * row_tiles + tile], scaled(in, self.group, QUAD, quarter));
    /* This lane's results lie in columns 2q and 2q + 1 of each tile, which those groups hold. */
    for (unsigned i = 0; i < 2 * column_tiles; i++)
      b[i] = from_lane(in, own_b[i / 2 * steps + k_tile],
                       scaled(in, self.quarter, 2 * QUAD, i % 2 * QUAD + quarter));
    for (unsigned i = 0; i < count; i++) {
      unsigned row_tile = i / 2 % row_tiles, column_tile = i / 2 / row_tiles;
      sums[i] = add_products(in, product, a[row_tile], b[2 * column_tile + i % 2], sums[i]);
    }
  }
  for (unsigned i = 0; i < count && is_integer; i++)
    sums[i] = ptx_has(in, "satfinite") ? ptx_apply(in, "llvm.sadd.sat", FERRY_VALUES(sums[i], c[i]))
                                       : ptx_op(in, LLVMAdd, sums[i], c[i]);
  pack_results(in, product->d, sums, count);
}

static void multiply(struct ptx_instruction *in, const struct product *product) {
  LLVMValueRef registers[3 * MAX_REGISTERS], results[MAX_REGISTERS];
  struct ptx_routine routine = {.build = build_product,
                                .context = product,
                                .result_count = sum_count(product) / per_register(product->d),
                                .result_bits = register_bits(product->d)};
  unsigned count = 0;
  for (size_t operand = 1; operand <= 2; operand++) {
    unsigned rows = operand == 1 ? product->m : product->n;
    const struct ptx_type *type = operand == 1 ? product->a : product->b;
    unsigned listed = listed_registers(in, rows, product->k, type);
    for (unsigned i = 0; i < needed_registers(rows, product->k, type); i++)
      registers[count++] = read_register(in, operand, i, listed, type);
  }
  for (unsigned i = 0, listed = sum_count(product) / per_register(product->c); i < listed; i++)
    registers[count++] = read_register(in, 3, i, listed, product->c);
  ptx_call_routine(in, &routine, registers, count, results);
  for (unsigned i = 0; i < routine.result_count; i++)
    write_register(in, i, routine.result_count, results[i]);
}

/* The shape, from a modifier such as m16n8k16. */
static struct product shape_of(const struct ptx_instruction *in) {
  struct product product = {0};
  for (unsigned i = 0; i < in->statement->modifier_count; i++) {
    char *rest = (char *)in->statement->modifiers[i];
    if (rest[0] != 'm' || !strchr(rest, 'k'))
      continue;
    product.m = strtoul(rest + 1, &rest, 10);
    product.n = strtoul(rest + 1, &rest, 10);
    product.k = strtoul(rest + 1, &rest, 10);
  }
  return product;
}

/* Whether the first or the second of its layouts is .row. */
static bool is_row_major(const struct ptx_instruction *in, unsigned which) {
  for (unsigned i = 0; i < in->statement->modifier_count; i++) {
    int layout = ptx_index_of(in->statement->modifiers[i], "row|col");
    if (layout >= 0 && !which--)
      return layout == 0;
  }
  return false;
}

/* A form does not say in which order its types come. */
static bool take_types(struct ptx_instruction *in, struct product *product) {
  bool names_all = in->types[2];
  product->d = in->types[0];
  product->a = names_all ? in->types[1] : ferry_ptx_type("f16");
  product->b = names_all ? in->types[2] : product->a;
  product->c = names_all ? in->types[3] : in->types[1];
  bool fits = product->a->bits == product->b->bits &&
              ptx_index_of(product->a->name, "f32|s32") < 0 &&
              ptx_index_of(product->b->name, "f32|s32") < 0 &&
              ptx_index_of(product->c->name, "f16|f32|f64|s32") >= 0 &&
              ptx_index_of(product->d->name, "f16|f32|f64|s32") >= 0;
  if (!fits)
    ptx_reject(in, "its types must be those of D, A, B and C, in that order");
  return fits;
}

static void multiply_fragments(struct ptx_instruction *in) {
  struct product product = shape_of(in);
  if (ptx_is(in, "mma") && !is_row_major(in, 0))
    ptx_reject(in, "its layouts must be .row.col");
  else if (take_types(in, &product))
    multiply(in, &product);
}

/* --- mma.m8n8k4 on halves has a layout of its own. Lanes 4i to 4i + 3 and the four that are 16
 * higher work out one product, the higher ones holding rows or columns 4 to 7. */

/* The lane that holds row or column `index`, of eight. */
static LLVMValueRef volta_lane(struct ptx_instruction *in, LLVMValueRef lane, LLVMValueRef index) {
  LLVMValueRef half = ptx_op_by(in, LLVMMul, ptx_op_by(in, LLVMAnd, index, 4), 4);
  LLVMValueRef first = ptx_op(in, LLVMOr, ptx_op_by(in, LLVMAnd, lane, 12), half);
  return ptx_op(in, LLVMOr, first, ptx_op_by(in, LLVMAnd, index, 3));
}

/* Half number `index` of the four that a lane has in two registers of an operand. */
static LLVMValueRef volta_half(struct ptx_instruction *in, LLVMValueRef four, LLVMValueRef lane,
                               LLVMValueRef index) {
  LLVMValueRef shift = ptx_op_by(in, LLVMMul, ptx_op_by(in, LLVMAnd, index, 3), 16);
  LLVMValueRef bits = ptx_op(in, LLVMLShr, from_lane(in, four, lane), ptx_resize(in, shift, 64));
  return element_of(in, bits, 0, ferry_ptx_type("f16"));
}

/* Element k of row `index` of A, or of column `index` of B. A lane holds either that whole line, or
 * element k of four lines. */
static LLVMValueRef volta_factor(struct ptx_instruction *in, size_t operand, LLVMValueRef lane,
                                 LLVMValueRef index, unsigned k) {
  const struct ptx_type *half = ferry_ptx_type("f16");
  LLVMValueRef four = ptx_join(in, FERRY_VALUES(read_register(in, operand, 0, 2, half),
                                                read_register(in, operand, 1, 2, half)));
  bool holds_lines = is_row_major(in, operand - 1) == (operand == 1);
  if (holds_lines)
    return volta_half(in, four, volta_lane(in, lane, index), ptx_like(index, k));
  LLVMValueRef holder = ptx_op_by(in, LLVMOr, ptx_op_by(in, LLVMAnd, index, 4), k);
  return volta_half(in, four, volta_lane(in, lane, holder), index);
}

static void multiply_volta(struct ptx_instruction *in) {
  struct product product = shape_of(in);
  if (!take_types(in, &product))
    return;
  if (product.c != product.d)
    return ptx_refuse(in, NULL);
  LLVMValueRef lane = position_of(in).lane, sums[TILE];
  LLVMValueRef upper = ptx_op_by(in, LLVMAnd, ptx_op_by(in, LLVMLShr, lane, 2), 4);
  bool is_half = product.d->bits == 16;
  for (unsigned i = 0; i < TILE; i++) {
    LLVMValueRef row = ptx_op(in, LLVMOr, upper, ptx_op_by(in, LLVMAnd, lane, is_half ? 3 : 1));
    LLVMValueRef column = ptx_like(lane, i);
    if (!is_half) {
      row = ptx_op_by(in, LLVMOr, row, i & 2);
      column = ptx_op_by(in, LLVMOr, ptx_op_by(in, LLVMAnd, lane, 2), i & 5);
    }
    sums[i] = read_accumulator(in, product.c, i, TILE);
    for (unsigned k = 0; k < product.k; k++)
      sums[i] = add_product(in, volta_factor(in, 1, lane, row, k),
                            volta_factor(in, 2, lane, column, k), sums[i]);
  }
  for (unsigned i = 0, count = pack_results(in, product.d, sums, TILE); i < count; i++)
    write_register(in, i, count, sums[i]);
}

/* --- wmma.load and wmma.store. */

struct fragment {
  LLVMValueRef start, stride; /* the stride counts elements */
  bool runs_along_rows;       /* whether neighbours in a row are neighbours in memory */
};

/* The address of an element. Those narrower than a byte are asked for only at a byte's start. */
static LLVMValueRef address_in(struct ptx_instruction *in, const struct fragment *fragment,
                               LLVMValueRef row, LLVMValueRef column) {
  LLVMValueRef line = ptx_resize(in, fragment->runs_along_rows ? row : column, 64);
  LLVMValueRef within = ptx_resize(in, fragment->runs_along_rows ? column : row, 64);
  LLVMValueRef index = ptx_op(in, LLVMAdd, ptx_op(in, LLVMMul, line, fragment->stride), within);
  unsigned bits = in->type->bits;
  return ptx_step(in, fragment->start,
                  bits < 8 ? ptx_op_by(in, LLVMUDiv, index, 8 / bits)
                           : ptx_op_by(in, LLVMMul, index, bits / 8));
}

static struct fragment read_fragment(struct ptx_instruction *in, size_t address, unsigned rows,
                                     unsigned columns) {
  struct fragment fragment = {.start = ptx_read_address(in, address, ptx_space_of(in), 0),
                              .runs_along_rows = ptx_has(in, "row") != ptx_has(in, "b")};
  fragment.stride = in->operand_count == 3
                        ? ptx_resize(in, ptx_read_word(in, 2), 64)
                        : ptx_number(in, 64, fragment.runs_along_rows ? columns : rows);
  return fragment;
}

static void load_factor(struct ptx_instruction *in) {
  struct product shape = shape_of(in);
  bool is_a = ptx_has(in, "a");
  unsigned rows = is_a ? shape.m : shape.n, packed = per_register(in->type);
  unsigned needed = needed_registers(rows, shape.k, in->type), row_tiles = rows / TILE;
  unsigned listed = listed_registers(in, rows, shape.k, in->type), steps = needed / row_tiles;
  struct fragment fragment = read_fragment(in, 1, rows, shape.k);
  if (in->type->bits < 8 && !fragment.runs_along_rows)
    return ptx_reject(in, "with this type, A must be .row and B .col");
  struct position self = position_of(in);
  /* Where the elements of a register lie together, one load takes them. */
  unsigned loads = fragment.runs_along_rows ? 1 : packed;
  LLVMValueRef values[MAX_REGISTERS];
  meet(in);
  for (unsigned i = 0; i < needed; i++) {
    unsigned row_tile = is_a ? i % row_tiles : i / steps, k_tile = is_a ? i / row_tiles : i % steps;
    LLVMValueRef row = scaled(in, self.group, 1, row_tile * TILE), parts[QUAD];
    for (unsigned j = 0; j < loads; j++) {
      LLVMValueRef k = scaled(in, self.quarter, packed, k_tile * QUAD * packed + j);
      parts[j] = ptx_load(in, address_in(in, &fragment, row, k), register_bits(in->type) / loads);
    }
    values[i] = ptx_join(in, parts, loads);
  }
  meet(in);
  for (unsigned i = 0; i < listed; i++)
    write_register(in, i, listed, values[i % needed]);
}

static void move_accumulator(struct ptx_instruction *in) {
  struct product shape = shape_of(in);
  bool stores = ptx_has(in, "store");
  unsigned row_tiles = shape.m / TILE, count = 2 * row_tiles * shape.n / TILE;
  unsigned packed = per_register(in->type), bits = in->type->bits;
  struct fragment fragment = read_fragment(in, stores ? 0 : 1, shape.m, shape.n);
  struct position self = position_of(in);
  LLVMValueRef loaded[MAX_REGISTERS];
  meet(in);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef row = scaled(in, self.group, 1, i / 2 % row_tiles * TILE);
    LLVMValueRef column = scaled(in, self.quarter, 2, i / 2 / row_tiles * TILE + i % 2);
    LLVMValueRef address = address_in(in, &fragment, row, column);
    if (stores) {
      LLVMValueRef whole = read_register(in, 1, i / packed, count / packed, in->type);
      ptx_store(in, address, ptx_part(in, whole, i % packed, bits));
    } else {
      loaded[i] = ptx_load(in, address, bits);
    }
  }
  meet(in);
  for (unsigned i = 0; i < count / packed && !stores; i++)
    write_register(in, i, count / packed, ptx_join(in, &loaded[i * packed], packed));
}

/* --- ldmatrix, stmatrix and movmatrix work on tiles of 8 by 8 halves. */

/* Lane 8t + r gives the address of row r of tile t. This gives that of the lane's two halves, or
 * with .trans of one of them. */
static LLVMValueRef address_in_tile(struct ptx_instruction *in, LLVMValueRef own_row,
                                    struct position self, unsigned tile, unsigned half) {
  bool transposes = ptx_has(in, "trans");
  LLVMValueRef giver = transposes ? scaled(in, self.quarter, 2, tile * TILE + half)
                                  : scaled(in, self.group, 1, tile * TILE);
  LLVMTypeRef shared = LLVMPointerTypeInContext(in->body->context, FERRY_SHARED_SPACE);
  LLVMValueRef row = LLVMBuildPointerCast(in->builder, own_row, shared, "");
  row = from_lane(in, LLVMBuildPtrToInt(in->builder, row, ptx_int(in, 32), ""), giver);
  LLVMValueRef offset = transposes ? scaled(in, self.group, 2, 0) : scaled(in, self.quarter, 4, 0);
  return ptx_step(in, LLVMBuildIntToPtr(in->builder, row, shared, ""), offset);
}

static void move_tiles(struct ptx_instruction *in) {
  bool stores = ptx_is(in, "stmatrix");
  unsigned tiles = 1u << ptx_choice(in, "x1|x2|x4"), accesses = ptx_has(in, "trans") ? 2 : 1;
  LLVMValueRef own_row = ptx_read_address(in, stores ? 0 : 1, ptx_space_of(in), 0);
  struct position self = position_of(in);
  meet(in);
  for (unsigned tile = 0; tile < tiles; tile++) {
    LLVMValueRef whole = stores ? read_register(in, 1, tile, tiles, in->type) : NULL, parts[2];
    for (unsigned i = 0; i < accesses; i++) {
      LLVMValueRef address = address_in_tile(in, own_row, self, tile, i);
      if (stores)
        ptx_store(in, address, ptx_part(in, whole, i, 32 / accesses));
      else
        parts[i] = ptx_load(in, address, 32 / accesses);
    }
    if (!stores)
      write_register(in, tile, tiles, ptx_join(in, parts, accesses));
  }
  meet(in);
}

static void transpose_tile(struct ptx_instruction *in) {
  struct position self = position_of(in);
  LLVMValueRef own = ptx_read_word(in, 1), halves[2];
  LLVMValueRef quarter = ptx_op_by(in, LLVMLShr, self.group, 1);
  LLVMValueRef shift = ptx_op_by(in, LLVMMul, ptx_op_by(in, LLVMAnd, self.group, 1), 16);
  for (unsigned i = 0; i < 2; i++) {
    LLVMValueRef holder =
        ptx_op(in, LLVMAdd, scaled(in, self.quarter, 2 * QUAD, i * QUAD), quarter);
    halves[i] = ptx_resize(in, ptx_op(in, LLVMLShr, from_lane(in, own, holder), shift), 16);
  }
  ptx_write(in, ptx_join(in, halves, 2));
}

#define MMA "sync aligned row col "
#define WMMA "mma sync aligned? row|col row|col "
#define FRAGMENT " sync aligned? row|col global|shared|shared::cta? "
#define WMMA_SHAPES "m16n16k16|m8n32k16|m32n8k16"
#define ON_BYTES " satfinite? s32 u8|s8 u8|s8 s32"
#define ON_NIBBLES " satfinite? s32 u4|s4 u4|s4 s32"
#define ON_BITS " s32 b1 b1 s32 xor|and popc"
#define ON_DOUBLES " " PTX_ROUNDINGS "? f64 f64 f64 f64"
#define ACCUMULATOR(form)                                                                          \
  {"wmma", "load c" FRAGMENT form, 2, 3, move_accumulator, 0},                                     \
      {"wmma", "store d" FRAGMENT form, 2, 3, move_accumulator, 0}

const struct ptx_rule ptx_matrix_rules[] = {
    {"mma", MMA "m16n8k8|m16n8k16 f16|f32 f16 f16 f16|f32", 4, 4, multiply_fragments, 0},
    {"mma", MMA "m16n8k8|m16n8k16 f32 bf16 bf16 f32", 4, 4, multiply_fragments, 0},
    {"mma", MMA "m16n8k4|m16n8k8 f32 tf32 tf32 f32", 4, 4, multiply_fragments, 0},
    {"mma", MMA "m16n8k16|m16n8k32 f16|f32 e4m3|e5m2 e4m3|e5m2 f16|f32", 4, 4, multiply_fragments,
     0},
    {"mma", MMA "m8n8k4|m16n8k4|m16n8k8|m16n8k16" ON_DOUBLES, 4, 4, multiply_fragments, 0},
    {"mma", MMA "m8n8k16|m16n8k16|m16n8k32" ON_BYTES, 4, 4, multiply_fragments, 0},
    {"mma", MMA "m8n8k32|m16n8k32|m16n8k64" ON_NIBBLES, 4, 4, multiply_fragments, 0},
    {"mma", MMA "m8n8k128|m16n8k128|m16n8k256" ON_BITS, 4, 4, multiply_fragments, 0},
    {"mma", "sync aligned row|col row|col m8n8k4 f16|f32 f16 f16 f16|f32", 4, 4, multiply_volta, 0},

    {"wmma", WMMA WMMA_SHAPES " f16|f32 f16|f32 satfinite?", 4, 4, multiply_fragments, 0},
    {"wmma", WMMA WMMA_SHAPES " f32 bf16 bf16 f32", 4, 4, multiply_fragments, 0},
    {"wmma", WMMA WMMA_SHAPES ON_BYTES, 4, 4, multiply_fragments, 0},
    {"wmma", WMMA "m16n16k8 f32 tf32 tf32 f32", 4, 4, multiply_fragments, 0},
    {"wmma", WMMA "m8n8k4" ON_DOUBLES, 4, 4, multiply_fragments, 0},
    {"wmma", WMMA "m8n8k32" ON_NIBBLES, 4, 4, multiply_fragments, 0},
    {"wmma", WMMA "m8n8k128" ON_BITS, 4, 4, multiply_fragments, 0},
    {"wmma", "load a|b" FRAGMENT WMMA_SHAPES " f16|bf16|u8|s8", 2, 3, load_factor, 0},
    {"wmma", "load a|b" FRAGMENT "m16n16k8 tf32", 2, 3, load_factor, 0},
    {"wmma", "load a|b" FRAGMENT "m8n8k4 f64", 2, 3, load_factor, 0},
    {"wmma", "load a|b" FRAGMENT "m8n8k32 u4|s4", 2, 3, load_factor, 0},
    {"wmma", "load a|b" FRAGMENT "m8n8k128 b1", 2, 3, load_factor, 0},
    ACCUMULATOR(WMMA_SHAPES " f16|f32|s32"),
    ACCUMULATOR("m16n16k8 f32"),
    ACCUMULATOR("m8n8k4 f64"),
    ACCUMULATOR("m8n8k32|m8n8k128 s32"),

    {"ldmatrix|stmatrix", "sync aligned m8n8 x1|x2|x4 trans? shared|shared::cta? b16", 2, 2,
     move_tiles, 0},
    {"movmatrix", "sync aligned m8n8 trans b16", 2, 2, transpose_tile, 0},
    {0},
};
