/* Addresses, moves, loads and stores. Cache hints are dropped.
 *
 * Only shared memory has a space of its own in the IR, because its addresses may be held in 32
 * bits. An address in any other space is the generic one. */
#include "compiler/ptx/build.h"

#define PARAMETER_SPACES "param|param::entry|param::func"

static LLVMTypeRef pointer_type(const struct ptx_instruction *in, enum ptx_space space) {
  return LLVMPointerTypeInContext(in->body->context, space == PTX_SHARED ? FERRY_SHARED_SPACE : 0);
}

enum ptx_space ptx_space_of(const struct ptx_instruction *in) {
  static const enum ptx_space spaces[] = {PTX_GLOBAL, PTX_CONST,  PTX_LOCAL,  PTX_PARAM, PTX_PARAM,
                                          PTX_PARAM,  PTX_SHARED, PTX_SHARED, PTX_SHARED};
  int index = ptx_choice(in, "global|const|local|" PARAMETER_SPACES "|" PTX_SHARED_SPACES);
  return index < 0 ? PTX_GENERIC : spaces[index];
}

unsigned ptx_vector_length(const struct ptx_instruction *in) {
  return 1u << (ptx_choice(in, "v2|v4|v8") + 1);
}

LLVMValueRef ptx_load(struct ptx_instruction *in, LLVMValueRef pointer, unsigned bits) {
  LLVMValueRef load = LLVMBuildLoad2(in->builder, ptx_int(in, bits), pointer, "");
  LLVMSetAlignment(load, FERRY_MAX(bits / 8, 1));
  return load;
}

LLVMValueRef ptx_store(struct ptx_instruction *in, LLVMValueRef pointer, LLVMValueRef value) {
  LLVMValueRef store = LLVMBuildStore(in->builder, value, pointer);
  LLVMSetAlignment(store, FERRY_MAX(ptx_width(value) / 8, 1));
  return store;
}

static LLVMValueRef to_pointer(struct ptx_instruction *in, LLVMValueRef address,
                               enum ptx_space space) {
  /* The memory of a block with a lower rank lies before the origin. */
  if (space == PTX_SHARED && in->body->shared_origin && ptx_has(in, "shared::cluster"))
    address = LLVMBuildSExt(in->builder, ptx_resize(in, address, 32), ptx_int(in, 64), "");
  if (space == PTX_SHARED && in->body->shared_origin)
    return ptx_step(in, in->body->shared_origin, address);
  return LLVMBuildIntToPtr(in->builder, address, pointer_type(in, space), "");
}

static LLVMValueRef to_address(struct ptx_instruction *in, LLVMValueRef pointer) {
  /* This keeps the conversion of a constant an instruction, which pointers.c can follow. */
  if (LLVMIsConstant(pointer))
    pointer = LLVMBuildFreeze(in->builder, pointer, "");
  if (ferry_value_space(pointer) == FERRY_SHARED_SPACE && in->body->shared_origin)
    return LLVMBuildPtrDiff2(in->builder, ptx_int(in, 8), pointer, in->body->shared_origin, "");
  return LLVMBuildPtrToInt(in->builder, pointer, ptx_int(in, 64), "");
}

static LLVMValueRef cast_to(struct ptx_instruction *in, LLVMValueRef pointer,
                            enum ptx_space space) {
  return LLVMBuildPointerCast(in->builder, pointer, pointer_type(in, space), "");
}

/* Inline assembly may name a variable or a function of the program. */
static LLVMValueRef pointer_to(struct ptx_instruction *in, struct ptx_symbol *symbol) {
  LLVMValueRef pointer = NULL;
  if (symbol->kind == PTX_UNDECLARED)
    pointer = ferry_find_global(in->body->module, symbol->name);
  else if (symbol->kind == PTX_FUNCTION || (symbol->space && symbol->space != PTX_REG))
    pointer = ptx_place_of(in->body, symbol);
  if (!pointer) {
    ptx_reject(in, symbol->kind ? "%s has no address" : "%s is not declared", symbol->name);
    return LLVMConstNull(pointer_type(in, PTX_GENERIC));
  }
  bool is_shared = ferry_value_space(pointer) == FERRY_SHARED_SPACE;
  return is_shared ? pointer : cast_to(in, pointer, PTX_GENERIC);
}

LLVMValueRef ptx_address_of(struct ptx_instruction *in, struct ptx_symbol *symbol) {
  return to_address(in, pointer_to(in, symbol));
}

static void check_named_access(struct ptx_instruction *in, const struct ptx_operand *address,
                               enum ptx_space space, uint64_t size) {
  const struct ptx_symbol *variable = address->symbol;
  if (variable->kind == PTX_UNDECLARED)
    return;
  if (variable->kind != PTX_VARIABLE || (space && space != variable->space))
    return ptx_reject(in, "%s is not in the space that the instruction names", variable->name);
  if (variable->space != PTX_PARAM)
    return;
  if (address->integer > variable->size || size > variable->size - address->integer)
    ptx_reject(in, "the parameter %s has only %llu bytes", variable->name,
               (unsigned long long)variable->size);
  if (size && address->integer % size)
    ptx_reject(in, "the offset into %s is misaligned", variable->name);
}

static LLVMValueRef read_base_register(struct ptx_instruction *in, struct ptx_symbol *base) {
  unsigned bits = base->type->bits == 32 ? 32 : 64;
  struct ptx_operand operand = {.kind = PTX_REGISTER, .symbol = base};
  return ptx_read_operand(in, &operand, ptx_bits_type(bits));
}

LLVMValueRef ptx_read_address(struct ptx_instruction *in, size_t index, enum ptx_space space,
                              uint64_t size) {
  const struct ptx_operand *address = ptx_operand(in, index);
  if (address->kind != PTX_ADDRESS || address->parts.count) {
    ptx_reject(in, "operand %zu must be an address in brackets", index + 1);
    return LLVMConstNull(pointer_type(in, space));
  }
  LLVMValueRef base;
  if (!address->symbol) {
    base = to_pointer(in, ptx_number(in, 64, 0), space);
  } else if (address->symbol->space == PTX_REG) {
    base = to_pointer(in, read_base_register(in, address->symbol), space);
  } else {
    check_named_access(in, address, space, size);
    base = cast_to(in, pointer_to(in, address->symbol), space);
  }
  LLVMValueRef pointer = ptx_step_by(in, base, (int64_t)address->integer);
  if (in->body->checks_alignment && size > 1 && space != PTX_PARAM) {
    LLVMValueRef low_bits = ptx_op_by(in, LLVMAnd, to_address(in, pointer), (int64_t)size - 1);
    ptx_trap_if(in, ptx_test(in, LLVMIntNE, low_bits, 0));
  }
  return pointer;
}

/* The cache operators among these are how a program sees the stores of other blocks. */
static bool is_volatile(const struct ptx_instruction *in) {
  return ptx_has(in, "volatile|mmio|cg|cv|wt") && !ptx_has(in, "nc");
}

static unsigned total_bits(const struct ptx_instruction *in) {
  return ptx_vector_length(in) * in->type->bits;
}

/* A GPU moves a vector of up to 16 bytes in one piece. Where another block may be watching, so does
 * ferry. Other vectors are accessed element by element, which the vectoriser does better with. */
static bool is_one_piece(const struct ptx_instruction *in) {
  bool is_watched = is_volatile(in) || ptx_ordering(in, LLVMAtomicOrderingNotAtomic);
  enum ptx_space space = ptx_space_of(in);
  return is_watched && (space == PTX_GLOBAL || space == PTX_GENERIC) && ptx_vector_length(in) > 1 &&
         total_bits(in) <= 128;
}

static LLVMTypeRef vector_type(struct ptx_instruction *in) {
  return LLVMVectorType(ptx_int(in, in->type->bits), ptx_vector_length(in));
}

/* The first access of a vector states the alignment of the whole. */
static void qualify(struct ptx_instruction *in, LLVMValueRef access, unsigned element) {
  if (!element)
    LLVMSetAlignment(access, total_bits(in) / 8);
  LLVMSetVolatile(access, is_volatile(in));
  LLVMAtomicOrdering ordering = ptx_ordering(in, LLVMAtomicOrderingNotAtomic);
  if (ordering != LLVMAtomicOrderingNotAtomic) {
    LLVMSetOrdering(access, ordering);
    ptx_set_scope(in, access, "sys");
  }
}

static void load(struct ptx_instruction *in) {
  unsigned count = ptx_vector_length(in), size = in->type->bits / 8;
  LLVMValueRef start = ptx_read_address(in, 1, ptx_space_of(in), count * size), whole = NULL;
  if (is_one_piece(in)) {
    whole = ptx_load(in, start, total_bits(in));
    qualify(in, whole, 0);
    whole = LLVMBuildBitCast(in->builder, whole, vector_type(in), "");
  }
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef value;
    if (whole) {
      value = LLVMBuildExtractElement(in->builder, whole, ptx_number(in, 32, i), "");
    } else {
      value = ptx_load(in, ptx_step_by(in, start, i * size), in->type->bits);
      qualify(in, value, i);
    }
    struct ptx_operand destination = ptx_item(in, 0, i, count);
    ptx_write_operand(in, &destination, in->type, value);
  }
}

static void store(struct ptx_instruction *in) {
  unsigned count = ptx_vector_length(in), size = in->type->bits / 8;
  LLVMValueRef start = ptx_read_address(in, 0, ptx_space_of(in), count * size);
  LLVMValueRef whole = is_one_piece(in) ? LLVMGetPoison(vector_type(in)) : NULL;
  for (unsigned i = 0; i < count; i++) {
    struct ptx_operand source = ptx_item(in, 1, i, count);
    LLVMValueRef value = ptx_read_operand(in, &source, in->type);
    if (whole)
      whole = LLVMBuildInsertElement(in->builder, whole, value, ptx_number(in, 32, i), "");
    else
      qualify(in, ptx_store(in, ptx_step_by(in, start, i * size), value), i);
  }
  if (whole) {
    whole = LLVMBuildBitCast(in->builder, whole, ptx_int(in, total_bits(in)), "");
    qualify(in, ptx_store(in, start, whole), 0);
  }
}

static void hint(struct ptx_instruction *in) { ptx_read_address(in, 0, ptx_space_of(in), 0); }

static void create_policy(struct ptx_instruction *in) { ptx_write(in, ptx_number(in, 64, 0)); }

static void convert_address(struct ptx_instruction *in) {
  enum ptx_space named = ptx_space_of(in);
  enum ptx_space from = ptx_has(in, "to") ? PTX_GENERIC : named;
  enum ptx_space to = ptx_has(in, "to") ? named : PTX_GENERIC;
  LLVMValueRef pointer = cast_to(in, to_pointer(in, ptx_read(in, 1), from), to);
  ptx_write(in, ptx_resize(in, to_address(in, pointer), in->type->bits));
}

static void test_space(struct ptx_instruction *in) {
  static const char *const names[] = {[PTX_GLOBAL] = "isspacep.global",
                                      [PTX_SHARED] = "isspacep.shared",
                                      [PTX_LOCAL] = "isspacep.local"};
  LLVMValueRef address = ptx_read_operand(in, ptx_operand(in, 1), ptx_bits_type(64));
  LLVMValueRef pointer = to_pointer(in, address, PTX_GENERIC);
  const char *name =
      ptx_has(in, "shared::cluster") ? "isspacep.shared.cluster" : names[ptx_space_of(in)];
  ptx_write(in, ptx_nvvm(in, name, 1, &pointer, 1));
}

/* The number of parts that an operand of mov has. */
static size_t part_count(const struct ptx_operand *operand) {
  if (operand->kind == PTX_VECTOR)
    return operand->parts.count;
  return operand->kind == PTX_REGISTER && !operand->selector ? operand->symbol->vector : 1;
}

/* mov.b32 {low, high}, whole, or the other way round. */
static void pack_or_unpack(struct ptx_instruction *in) {
  bool unpacks = part_count(ptx_operand(in, 0)) > 1;
  size_t vector = unpacks ? 0 : 1, count = part_count(ptx_operand(in, vector));
  if (in->type->kind != PTX_BITS || (count != 2 && count != 4) || in->type->bits / count < 8)
    return ptx_reject(in, "a .%s cannot be cut into %zu parts", in->type->name, count);
  const struct ptx_type *part_type = ptx_bits_type(in->type->bits / count);
  LLVMValueRef whole = unpacks ? ptx_read(in, 1) : NULL, parts[4];
  for (size_t i = 0; i < count; i++) {
    struct ptx_operand item = ptx_item(in, vector, i, count);
    if (unpacks)
      ptx_write_operand(in, &item, part_type, ptx_part(in, whole, i, part_type->bits));
    else
      parts[i] = ptx_read_operand(in, &item, part_type);
  }
  if (!unpacks)
    ptx_write(in, ptx_join(in, parts, count));
}

static void move(struct ptx_instruction *in) {
  unsigned count = ptx_vector_length(in);
  if (count == 1 && (part_count(ptx_operand(in, 0)) > 1 || part_count(ptx_operand(in, 1)) > 1))
    return pack_or_unpack(in);
  LLVMValueRef values[4];
  for (unsigned i = 0; i < count; i++) {
    struct ptx_operand source = ptx_item(in, 1, i, count);
    /* Here array[3] means the element's address. */
    if (source.kind == PTX_ADDRESS && source.symbol && source.symbol->is_array)
      source.kind = PTX_SYMBOL;
    values[i] = ptx_read_operand(in, &source, in->type);
  }
  for (unsigned i = 0; i < count; i++) {
    struct ptx_operand destination = ptx_item(in, 0, i, count);
    ptx_write_operand(in, &destination, in->type, values[i]);
  }
}

static void allocate_on_stack(struct ptx_instruction *in) {
  enum { LEAST_ALIGNMENT = 8, GREATEST_ALIGNMENT = 1 << 23 };
  uint64_t alignment = in->operand_count == 3 ? ptx_read_constant(in, 2) : LEAST_ALIGNMENT;
  if (__builtin_popcountll(alignment) != 1 || alignment > GREATEST_ALIGNMENT)
    return ptx_reject(in, "the alignment must be a power of two, up to 2^23");
  LLVMValueRef block = LLVMBuildArrayAlloca(in->builder, ptx_int(in, 8), ptx_read(in, 1), "");
  LLVMSetAlignment(block, FERRY_MAX(alignment, LEAST_ALIGNMENT));
  ptx_write(in, to_address(in, cast_to(in, block, PTX_GENERIC)));
}

static void save_stack(struct ptx_instruction *in) {
  LLVMValueRef top = ferry_build_intrinsic(in->builder, "llvm.stacksave",
                                           pointer_type(in, PTX_GENERIC), NULL, NULL, 0);
  ptx_write(in, to_address(in, top));
}

static void restore_stack(struct ptx_instruction *in) {
  ptx_apply(in, "llvm.stackrestore", FERRY_VALUES(to_pointer(in, ptx_read(in, 0), PTX_GENERIC)));
}

#define L1_EVICTIONS                                                                               \
  "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"
#define L2_EVICTIONS "L2::evict_normal|L2::evict_unchanged|L2::evict_first|L2::evict_last"
#define DATA " v2|v4|v8? b8|u8|s8|b128|f32|f64|" PTX_WORDS "|" PTX_INTEGERS
#define WRITABLE "global|local|" PARAMETER_SPACES "|" PTX_SHARED_SPACES
#define EVICTIONS " " L1_EVICTIONS "? " L2_EVICTIONS "? L2::cache_hint? "
#define LOAD_HINTS " ca|cg|cs|lu|cv?" EVICTIONS PTX_PREFETCH_SIZES "?"

/* A last operand of ld or st is a cache policy. */
/* The address in mapa or getctarank, as a generic pointer. */
static LLVMValueRef read_cluster_address(struct ptx_instruction *in) {
  const struct ptx_operand *operand = ptx_operand(in, 1);
  LLVMValueRef address = ptx_resize(in, ptx_read_operand(in, operand, in->type), 64);
  return cast_to(in, to_pointer(in, address, ptx_space_of(in)), PTX_GENERIC);
}

static void map_to_rank(struct ptx_instruction *in) {
  LLVMValueRef pointer = read_cluster_address(in), rank = ptx_read_word(in, 2);
  pointer = ferry_build_call(in->builder, "llvm.nvvm.mapa", LLVMTypeOf(pointer),
                             FERRY_VALUES(pointer, rank));
  ptx_write(in,
            ptx_resize(in, to_address(in, cast_to(in, pointer, ptx_space_of(in))), in->type->bits));
}

static void find_rank(struct ptx_instruction *in) {
  LLVMValueRef rank = ptx_nvvm(in, "getctarank", 32, FERRY_VALUES(read_cluster_address(in)));
  ptx_write_operand(in, ptx_operand(in, 0), ptx_bits_type(32), rank);
}

const struct ptx_rule ptx_memory_rules[] = {
    {"mov", "v2|v4? pred|b128|f32|f64|" PTX_WORDS "|" PTX_INTEGERS, 2, 2, move, 0},
    {"ld", "weak|volatile|nc? const|" WRITABLE "?" LOAD_HINTS DATA, 2, 3, load, 0},
    {"ld", "mmio? relaxed|acquire " PTX_SCOPES " " WRITABLE "?" LOAD_HINTS DATA, 2, 3, load, 0},
    {"ldu", "global?" DATA, 2, 2, load, 0},
    {"st", "weak|volatile? " WRITABLE "? wb|cg|cs|wt?" EVICTIONS DATA, 2, 3, store, 0},
    {"st", "mmio? relaxed|release " PTX_SCOPES " " WRITABLE "?" EVICTIONS DATA, 2, 3, store, 0},
    {"cvta", "to? const|" WRITABLE " u32|u64", 2, 2, convert_address, 0},
    {"isspacep", "global|local|" PTX_SHARED_SPACES, 2, 2, test_space, 0},
    {"mapa", "shared::cluster? u32|u64", 3, 3, map_to_rank, 0},
    {"getctarank", "shared::cluster? u32|u64", 2, 2, find_rank, 0},
    {"prefetch|prefetchu", "global|local? L1|L2|" L2_EVICTIONS, 1, 1, hint, 0},
    {"applypriority|discard", "global? L2|L2::evict_normal", 2, 2, hint, 0},
    {"createpolicy", "range|fractional|cvt global? L2|" L2_EVICTIONS " " L2_EVICTIONS "? b64", 1, 4,
     create_policy, 0},
    {"alloca", "local? u64", 2, 3, allocate_on_stack, 0},
    {"stacksave", "u64", 1, 1, save_stack, 0},
    {"stackrestore", "u64", 1, 1, restore_stack, 0},
    {0},
};
