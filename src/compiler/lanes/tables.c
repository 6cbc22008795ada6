/* Works out, for every thread of the block, the values that depend on thread ids alone. That tells
 * which vectors are constants, and which ways a gang can go at a branch. */
#include "compiler/lanes/kernel.h"

enum { MAX_TABLES = 4096 };

static int64_t sign_extend(uint64_t number, unsigned bits) {
  return (int64_t)(number << (64 - bits)) >> (64 - bits);
}

static bool compare(LLVMIntPredicate predicate, uint64_t a, uint64_t b, unsigned bits) {
  int order = predicate >= LLVMIntSGT ? (sign_extend(a, bits) > sign_extend(b, bits)) -
                                            (sign_extend(a, bits) < sign_extend(b, bits))
                                      : (a > b) - (a < b);
  switch (predicate) {
  case LLVMIntEQ:
    return order == 0;
  case LLVMIntNE:
    return order != 0;
  case LLVMIntUGT:
  case LLVMIntSGT:
    return order > 0;
  case LLVMIntUGE:
  case LLVMIntSGE:
    return order >= 0;
  case LLVMIntULT:
  case LLVMIntSLT:
    return order < 0;
  default:
    return order <= 0;
  }
}

struct operation {
  LLVMOpcode opcode;
  LLVMIntPredicate predicate; /* for a minimum or maximum, when it takes its first operand */
  unsigned bits;              /* of the first operand */
};

/* Where the instruction would give poison, any number will do. */
static bool evaluate(struct operation operation, const uint64_t inputs[3], uint64_t *out_result) {
  uint64_t a = inputs[0], b = inputs[1];
  switch (operation.opcode) {
  case LLVMAdd:
    return *out_result = a + b, true;
  case LLVMSub:
    return *out_result = a - b, true;
  case LLVMMul:
    return *out_result = a * b, true;
  case LLVMUDiv:
    return *out_result = b ? a / b : 0, true;
  case LLVMURem:
    return *out_result = b ? a % b : 0, true;
  case LLVMAnd:
    return *out_result = a & b, true;
  case LLVMOr:
    return *out_result = a | b, true;
  case LLVMXor:
    return *out_result = a ^ b, true;
  case LLVMShl:
    return *out_result = a << b % 64, true;
  case LLVMLShr:
    return *out_result = a >> b % 64, true;
  case LLVMAShr:
    return *out_result = sign_extend(a, operation.bits) >> b % 64, true;
  case LLVMSExt:
    return *out_result = sign_extend(a, operation.bits), true;
  case LLVMZExt:
  case LLVMTrunc:
    return *out_result = a, true;
  case LLVMSelect:
    return *out_result = a ? b : inputs[2], true;
  case LLVMICmp:
    return *out_result = compare(operation.predicate, a, b, operation.bits), true;
  case LLVMCall:
    *out_result = compare(operation.predicate, a, b, operation.bits) ? a : b;
    return operation.predicate != 0;
  default:
    return false;
  }
}

static struct operation describe(LLVMValueRef ir) {
  return (struct operation){.opcode = LLVMGetInstructionOpcode(ir),
                            .predicate = LANES_CALLS(ir, "umin")   ? LLVMIntULT
                                         : LANES_CALLS(ir, "umax") ? LLVMIntUGT
                                         : LANES_CALLS(ir, "smin") ? LLVMIntSLT
                                         : LANES_CALLS(ir, "smax") ? LLVMIntSGT
                                                                   : LLVMGetICmpPredicate(ir),
                            .bits = lanes_bits(LLVMTypeOf(LLVMGetOperand(ir, 0)))};
}

static uint64_t *tabulate_ids(const struct lanes_kernel *kernel, unsigned axis) {
  uint64_t *table = ferry_alloc(kernel->threads, sizeof *table);
  for (unsigned thread = 0; thread < kernel->threads; thread++)
    table[thread] = axis == LANES_AXIS_LANE
                        ? thread % kernel->gang_size
                        : thread / lanes_axis_step(kernel, axis) % kernel->lowering->block[axis];
  return table;
}

static uint64_t *tabulate(const struct lanes_kernel *kernel, LLVMValueRef ir) {
  if (ferry_simt_op_of(ir) == FERRY_SIMT_THREAD_ID)
    return tabulate_ids(kernel, LLVMConstIntGetZExtValue(LLVMGetOperand(ir, 0)));
  unsigned count = lanes_input_count(ir), bits = lanes_bits(LLVMTypeOf(ir));
  if (count == 0 || count > 3 || bits == 0 || bits > 64)
    return NULL;
  const uint64_t *tables[3] = {0};
  uint64_t inputs[3] = {0}, result;
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef input = LLVMGetOperand(ir, i);
    const struct lanes_value *value = lanes_value_of(kernel, input);
    int64_t number;
    if (lanes_constant(input, &number))
      inputs[i] = LLVMConstIntGetZExtValue(input);
    else if (!value || !(tables[i] = value->table))
      return NULL;
  }
  struct operation operation = describe(ir);
  if (!evaluate(operation, inputs, &result))
    return NULL;
  uint64_t *table = ferry_alloc(kernel->threads, sizeof *table);
  for (unsigned thread = 0; thread < kernel->threads; thread++) {
    for (unsigned i = 0; i < count; i++)
      inputs[i] = tables[i] ? tables[i][thread] : inputs[i];
    evaluate(operation, inputs, &result);
    table[thread] = result & UINT64_MAX >> (64 - bits);
  }
  return table;
}

void lanes_find_tables(struct lanes_kernel *kernel) {
  for (size_t i = 0, made = 0; i < kernel->value_count && made < MAX_TABLES; i++) {
    struct lanes_value *value = &kernel->values[i];
    value->table = tabulate(kernel, value->ir);
    if (!value->table)
      continue;
    made++;
    value->repeats = true;
    for (unsigned thread = kernel->gang_size; thread < kernel->threads; thread++)
      value->repeats &= value->table[thread] == value->table[thread - kernel->gang_size];
  }
}

unsigned lanes_outcomes(const struct lanes_kernel *kernel, LLVMValueRef condition) {
  const struct lanes_value *value = lanes_value_of(kernel, condition);
  if (!value || !value->table || kernel->threads < kernel->gang_size)
    return LANES_ALL_TRUE | LANES_ALL_FALSE | (kernel->gang_size > 1 ? LANES_MIXED : 0);
  unsigned outcomes = 0;
  for (unsigned first = 0; first + kernel->gang_size <= kernel->threads;
       first += kernel->gang_size) {
    unsigned count = 0;
    for (unsigned lane = 0; lane < kernel->gang_size; lane++)
      count += value->table[first + lane];
    outcomes |= count == kernel->gang_size ? LANES_ALL_TRUE : count ? LANES_MIXED : LANES_ALL_FALSE;
  }
  return outcomes;
}
