/* Finds which values are uniform, and which step evenly from lane to lane. It starts from the hope
 * that all are uniform and gives ground until nothing changes. */
#include "compiler/lanes/affine.h"
#include "compiler/lanes/schedule.h"

static bool is_shared(LLVMValueRef constant) {
  while (LLVMIsAConstantExpr(constant) && LLVMGetConstOpcode(constant) == LLVMGetElementPtr)
    constant = LLVMGetOperand(constant, 0);
  return LLVMIsAGlobalVariable(constant) && ferry_simt_is_shared(constant);
}

struct lanes_shape lanes_shape_of(const struct lanes_kernel *kernel, LLVMValueRef value) {
  const struct lanes_value *known = lanes_value_of(kernel, value);
  if (known)
    return known->shape;
  int64_t number;
  unsigned zeros = lanes_constant(value, &number) ? lanes_trailing_zeros(number) : 0;
  struct lanes_shape shape = lanes_uniform(zeros);
  shape.local = is_shared(value);
  return shape;
}

unsigned lanes_axis_step(const struct lanes_kernel *kernel, unsigned axis) {
  unsigned step = 1;
  for (unsigned i = 0; i < axis; i++)
    step *= kernel->lowering->block[i];
  return step;
}

/* An id is the same throughout a span, or counts its lanes, unless a row ends inside the span. */
static struct lanes_shape id_in_span(const struct lanes_kernel *kernel, unsigned axis,
                                     unsigned span) {
  unsigned step = lanes_axis_step(kernel, axis), size = kernel->lowering->block[axis];
  bool whole = span == kernel->gang_size;
  if (step % span == 0)
    return lanes_affine(0, 0, whole);
  if (step == 1 && (size % span == 0 || size == kernel->threads))
    return lanes_affine(1, lanes_trailing_zeros(span), whole);
  return lanes_varying;
}

static struct lanes_shape thread_id(const struct lanes_kernel *kernel, unsigned axis) {
  if (axis == LANES_AXIS_LANE)
    return lanes_affine(1, 64, true);
  struct lanes_shape shape = id_in_span(kernel, axis, kernel->gang_size);
  return shape.kind == LANES_VARYING ? id_in_span(kernel, axis, kernel->width) : shape;
}

static struct lanes_shape phi(const struct lanes_kernel *kernel, const struct lanes_value *value) {
  struct lanes_shape shape = {.kind = LANES_UNSET};
  for (unsigned i = 0; i < LLVMCountIncoming(value->ir); i++) {
    LLVMValueRef incoming = LLVMGetIncomingValue(value->ir, i);
    if (!LLVMIsUndef(incoming))
      shape = lanes_either(kernel, shape, lanes_shape_of(kernel, incoming));
  }
  if (shape.kind == LANES_UNSET)
    shape = lanes_uniform(0);
  /* Lanes that came different ways take different operands. */
  if (kernel->nodes[value->node].merges)
    shape.kind = LANES_VARYING;
  return shape;
}

/* All lanes get one result, if they differ only in the value that they bring. */
static struct lanes_shape warp_operation(const struct lanes_kernel *kernel, LLVMValueRef ir) {
  enum { VALUE_OPERAND = 1 };
  for (unsigned i = 0; i < lanes_input_count(ir); i++) {
    struct lanes_shape input = lanes_shape_of(kernel, LLVMGetOperand(ir, i));
    if (i != VALUE_OPERAND && !(lanes_is_flat(input) && input.whole))
      return lanes_varying;
  }
  return ferry_simt_op_of(ir) == FERRY_SIMT_MATCH ? lanes_varying : lanes_affine(0, 0, true);
}

/* Whether two gangs may read different values from one address, in a program without races. */
static bool depends_on_time(const struct lanes_kernel *kernel, const struct lanes_value *value) {
  if (!LLVMIsALoadInst(value->ir))
    return false;
  bool reads_arguments = LLVMIsAArgument(lanes_base_of(ferry_pointer_of(value->ir)));
  return lanes_is_ordered(value->ir) || (kernel->nodes[value->node].after_wait && !reads_arguments);
}

/* For a load or a pure instruction. */
static struct lanes_shape computed(const struct lanes_kernel *kernel,
                                   const struct lanes_value *value) {
  struct lanes_shape inputs = lanes_uniform(0);
  bool flat = true;
  for (unsigned i = 0; i < lanes_input_count(value->ir); i++) {
    struct lanes_shape input = lanes_shape_of(kernel, LLVMGetOperand(value->ir, i));
    inputs = lanes_common(kernel, inputs, input);
    flat &= lanes_is_flat(input);
  }
  if (inputs.kind == LANES_VARYING)
    return lanes_varying;
  if (depends_on_time(kernel, value))
    inputs.kind = LANES_AFFINE;
  /* Any operation gives equal results for equal operands. */
  struct lanes_shape shape = lanes_arithmetic(kernel, value->ir);
  return shape.kind == LANES_VARYING && flat ? inputs : shape;
}

static struct lanes_shape derive(const struct lanes_kernel *kernel,
                                 const struct lanes_value *value) {
  LLVMValueRef ir = value->ir;
  enum ferry_simt_op op = ferry_simt_op_of(ir);
  if (LLVMIsAPHINode(ir))
    return phi(kernel, value);
  if (LLVMIsAAllocaInst(ir)) {
    uint64_t distance = kernel->gang_size > 1 ? lanes_private_size(kernel->layout, ir) : 0;
    return lanes_affine(distance, 0, true);
  }
  if (op == FERRY_SIMT_THREAD_ID)
    return thread_id(kernel, LLVMConstIntGetZExtValue(LLVMGetOperand(ir, 0)));
  if (op == FERRY_SIMT_CLOCK)
    return lanes_affine(0, 0, true);
  if (lanes_is_barrier(ir) || lanes_is_named_barrier(ir) || LLVMIsATerminatorInst(ir))
    return lanes_uniform(0);
  if (lanes_is_warp_operation(ir))
    return warp_operation(kernel, ir);
  if (lanes_vector_callee(ir))
    return lanes_kernel_of_callee(kernel, ir)->result_varies ? lanes_varying : lanes_uniform(0);
  if (lanes_parameter_of(ir) != LANES_NONE)
    return kernel->parameters[lanes_parameter_of(ir)];
  return lanes_is_pure(ir) || LLVMIsALoadInst(ir) ? computed(kernel, value) : lanes_varying;
}

static bool is_local(const struct lanes_kernel *kernel, LLVMValueRef ir, struct lanes_shape shape) {
  if (LLVMIsAGetElementPtrInst(ir))
    return lanes_shape_of(kernel, LLVMGetOperand(ir, 0)).local;
  if (LLVMIsASelectInst(ir))
    return lanes_shape_of(kernel, LLVMGetOperand(ir, 1)).local &&
           lanes_shape_of(kernel, LLVMGetOperand(ir, 2)).local;
  if (LLVMIsAPHINode(ir) || lanes_parameter_of(ir) != LANES_NONE)
    return shape.local;
  return LLVMIsAAllocaInst(ir) || ferry_simt_op_of(ir) == FERRY_SIMT_SHARED_BASE;
}

/* Makes `known` cover `shape` too. Returns whether that changed it. */
static bool widen(const struct lanes_kernel *kernel, struct lanes_shape *known,
                  struct lanes_shape shape) {
  struct lanes_shape old = *known;
  *known = lanes_either(kernel, old, shape);
  return old.kind != known->kind || old.stride != known->stride || old.zeros != known->zeros ||
         old.whole != known->whole || old.no_wrap != known->no_wrap || old.exact != known->exact ||
         old.local != known->local;
}

bool lanes_add_argument(struct lanes_kernel *callee, unsigned index, struct lanes_shape shape) {
  if (!shape.exact)
    shape = (struct lanes_shape){.kind = LANES_VARYING, .local = shape.local};
  return widen(callee, &callee->parameters[index], shape);
}

/* Returns whether the shape of any phi changed. */
static bool update_node(struct lanes_kernel *kernel, const struct lanes_node *node) {
  bool changed = false;
  for (size_t i = node->first_value; i < node->value_end; i++) {
    struct lanes_value *value = &kernel->values[i];
    struct lanes_shape derived = derive(kernel, value);
    struct lanes_shape shape = lanes_normalise(kernel, derived, lanes_bits(LLVMTypeOf(value->ir)));
    shape.local = is_local(kernel, value->ir, derived);
    changed |= widen(kernel, &value->shape, shape) && LLVMIsAPHINode(value->ir);
  }
  return changed;
}

/* Only the phis of a loop's header take values from later nodes. So each loop is settled before
 * what follows it is looked at. */
static void propagate(struct lanes_kernel *kernel) {
  for (int i = 0; i < kernel->node_count; i++) {
    update_node(kernel, &kernel->nodes[i]);
    int header = kernel->nodes[i].loop;
    if (header != LANES_NONE && kernel->nodes[header].latch == i &&
        update_node(kernel, &kernel->nodes[header]))
      i = header - 1; /* the header may be its own latch */
  }
}

static bool find_merges(struct lanes_kernel *kernel) {
  struct lanes_schedule schedule = lanes_schedule_block(kernel);
  bool changed = false;
  LANES_EACH_RUNNING_NODE(index, &schedule) {
    struct lanes_node *node = &kernel->nodes[index];
    const struct lanes_visit *visit = &schedule.visits[index];
    node->partial = visit->apart;
    for (int i = 0; i < node->successor_count && visit->apart; i++) {
      int next = node->successors[i];
      if (next < kernel->node_count && lanes_set_has(visit->waiting, next)) {
        changed |= !kernel->nodes[next].merges;
        kernel->nodes[next].merges = true;
      }
    }
  }
  kernel->too_tangled |= schedule.overflows;
  lanes_schedule_free(&schedule);
  return changed;
}

void lanes_find_shapes(struct lanes_kernel *kernel) {
  do
    propagate(kernel);
  while (find_merges(kernel));
}
