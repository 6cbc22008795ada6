/* Runs an instruction for one lane after another, passing values through arrays on the stack. */
#include "compiler/lanes/emitter.h"

#include <stdlib.h>

/* An array for each field of a value. */
struct shelf {
  LLVMValueRef arrays[LANES_MAX_FIELDS];
};

struct series {
  struct lanes_turn turn;
  lanes_action *action;
  struct shelf *inputs, output;
  LLVMValueRef *uniform_inputs;
  unsigned input_count;
  struct lanes_address address; /* stands for the pointer, if `indexes` is set */
  struct shelf indexes;
};

static bool is_struct(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }

static unsigned field_count(LLVMTypeRef type) {
  return is_struct(type) ? LLVMCountStructElementTypes(type) : 1;
}

static LLVMTypeRef field_type(LLVMTypeRef type, unsigned field) {
  return is_struct(type) ? LLVMStructGetTypeAtIndex(type, field) : type;
}

static LLVMValueRef get_field(struct lanes_emitter *emitter, LLVMValueRef value, unsigned field) {
  return is_struct(LLVMTypeOf(value)) ? LLVMBuildExtractValue(emitter->builder, value, field, "")
                                      : value;
}

/* Vectors pack their elements, so integers of odd sizes are widened to lie as in an array. */
static LLVMTypeRef stored_type(struct lanes_emitter *emitter, LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    return LLVMVectorType(stored_type(emitter, LLVMGetElementType(type)), LLVMGetVectorSize(type));
  if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
    return type;
  return LLVMIntTypeInContext(emitter->context,
                              8 * LLVMABISizeOfType(emitter->kernel->layout, type));
}

static void put(struct lanes_emitter *emitter, LLVMValueRef array, LLVMValueRef index,
                LLVMValueRef value) {
  LLVMTypeRef type = stored_type(emitter, LLVMTypeOf(value));
  LLVMBuildStore(emitter->builder, LLVMBuildZExt(emitter->builder, value, type, ""),
                 lanes_element(emitter, type, array, index));
}

static LLVMValueRef get(struct lanes_emitter *emitter, const struct shelf *shelf,
                        LLVMValueRef index, LLVMTypeRef type) {
  LLVMValueRef result = LLVMGetPoison(type);
  for (unsigned i = 0; i < field_count(type); i++) {
    LLVMTypeRef stored = stored_type(emitter, field_type(type, i));
    LLVMValueRef field = LLVMBuildLoad2(
        emitter->builder, stored, lanes_element(emitter, stored, shelf->arrays[i], index), "");
    field = LLVMBuildTrunc(emitter->builder, field, field_type(type, i), "");
    result = is_struct(type) ? LLVMBuildInsertValue(emitter->builder, result, field, i, "") : field;
  }
  return result;
}

LLVMValueRef lanes_stash(struct lanes_emitter *emitter, const struct lanes_parts *vectors) {
  LLVMValueRef array = lanes_alloca(emitter, stored_type(emitter, LLVMTypeOf(vectors->at[0])),
                                    emitter->kernel->parts);
  LANES_EACH_PART(part, emitter) {
    put(emitter, array, lanes_number(emitter->i64, part), vectors->at[part]);
  }
  return array;
}

LLVMValueRef lanes_stash_as(struct lanes_emitter *emitter, LLVMValueRef ir, LLVMTypeRef type) {
  struct lanes_parts vectors = {0};
  LANES_EACH_PART(part, emitter) {
    vectors.at[part] = LLVMBuildZExt(emitter->builder, lanes_vector(emitter, ir, part),
                                     lanes_vector_type(emitter, type), "");
  }
  return lanes_stash(emitter, &vectors);
}

static struct shelf shelve(struct lanes_emitter *emitter, LLVMValueRef ir) {
  struct shelf shelf = {0};
  for (unsigned i = 0; i < field_count(LLVMTypeOf(ir)); i++) {
    struct lanes_parts vectors = {0};
    LANES_EACH_PART(part, emitter) {
      vectors.at[part] = get_field(emitter, lanes_vector(emitter, ir, part), i);
    }
    shelf.arrays[i] = lanes_stash(emitter, &vectors);
  }
  return shelf;
}

LLVMValueRef lanes_as_it_is(struct lanes_emitter *emitter, const struct lanes_turn *turn) {
  return lanes_clone(emitter, turn->ir, turn->inputs);
}

static void fetch_inputs(struct lanes_emitter *emitter, const struct series *series,
                         LLVMValueRef lane, LLVMValueRef *out_inputs) {
  for (unsigned i = 0; i < series->input_count; i++) {
    if (series->uniform_inputs[i])
      out_inputs[i] = series->uniform_inputs[i];
    else if (series->inputs[i].arrays[0])
      out_inputs[i] =
          get(emitter, &series->inputs[i], lane, LLVMTypeOf(LLVMGetOperand(series->turn.ir, i)));
    else
      out_inputs[i] = lanes_element(emitter, LLVMArrayType2(emitter->i8, series->address.scale),
                                    series->address.base.at[0],
                                    get(emitter, &series->indexes, lane, emitter->i32));
  }
}

/* All inputs are read first. Where the CPU is not allowed to let a load pass a store whose address
 * is still unknown, each lane would otherwise wait for the one before. */
static void take_turns(struct lanes_emitter *emitter, struct series *series, LLVMValueRef first,
                       unsigned count) {
  FERRY_AUTO_FREE LLVMValueRef *inputs =
      (LLVMValueRef *)ferry_alloc((size_t)count * series->input_count, sizeof *inputs);
  for (unsigned i = 0; i < count; i++)
    fetch_inputs(emitter, series, lanes_offset(emitter, first, i),
                 inputs + (size_t)i * series->input_count);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef lane = lanes_offset(emitter, first, i);
    series->turn.lane = LLVMBuildTrunc(emitter->builder, lane, emitter->i32, "");
    series->turn.inputs = inputs + (size_t)i * series->input_count;
    LLVMValueRef result = series->action(emitter, &series->turn);
    for (unsigned j = 0; series->output.arrays[0] && j < field_count(LLVMTypeOf(result)); j++)
      put(emitter, series->output.arrays[j], lane, get_field(emitter, result, j));
  }
}

/* Under a mask, the counter holds the lanes that are left; otherwise the next lane's number. */
static void loop(struct lanes_emitter *emitter, struct series *series, unsigned unroll) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef zero = LLVMConstNull(emitter->masked ? emitter->bits_type : emitter->i64);
  LLVMValueRef start = emitter->masked ? lanes_mask_to_bits(emitter, &emitter->mask) : zero, next;
  LLVMBasicBlockRef before = LLVMGetInsertBlock(builder), body = lanes_block(emitter, "lane");
  LLVMBuildBr(builder, body);
  LLVMPositionBuilderAtEnd(builder, body);
  LLVMValueRef counter = LLVMBuildPhi(builder, LLVMTypeOf(zero), "");
  if (emitter->masked) {
    take_turns(emitter, series, lanes_lowest_bit(emitter, counter), 1);
    next = LLVMBuildAnd(builder, counter, lanes_offset(emitter, counter, -1), "");
  } else {
    take_turns(emitter, series, counter, unroll);
    next = lanes_offset(emitter, counter, unroll);
  }
  LLVMValueRef end =
      emitter->masked ? zero : lanes_number(emitter->i64, emitter->kernel->gang_size);
  LLVMAddIncoming(counter, (LLVMValueRef[]){start, next},
                  (LLVMBasicBlockRef[]){before, LLVMGetInsertBlock(builder)}, 2);
  lanes_leave_if(emitter, LLVMBuildICmp(builder, LLVMIntNE, next, end, ""), true, body);
}

struct lanes_parts lanes_each_lane(struct lanes_emitter *emitter, LLVMValueRef ir,
                                   lanes_action *action, void *data, bool brief) {
  unsigned count = LLVMGetNumOperands(ir);
  FERRY_AUTO_FREE struct shelf *shelves = ferry_alloc(count, sizeof *shelves);
  FERRY_AUTO_FREE LLVMValueRef *uniform_inputs =
      (LLVMValueRef *)ferry_alloc(count, sizeof *uniform_inputs);
  struct series series = {.turn = {.ir = ir, .data = data},
                          .action = action,
                          .inputs = shelves,
                          .uniform_inputs = uniform_inputs,
                          .input_count = count};
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef input = LLVMGetOperand(ir, i);
    struct lanes_shape shape = lanes_shape_of(emitter->kernel, input);
    if (lanes_is_flat(shape) && shape.whole)
      series.uniform_inputs[i] = lanes_scalar(emitter, input, 0);
    else if (input == ferry_pointer_of(ir) && shape.kind == LANES_VARYING &&
             lanes_split_address(emitter, input, &series.address) && series.address.one_base)
      series.indexes.arrays[0] = lanes_stash(emitter, &series.address.index);
    else
      shelves[i] = shelve(emitter, input);
  }
  LLVMTypeRef type = LLVMGetFirstUse(ir) ? lanes_vector_type(emitter, LLVMTypeOf(ir)) : NULL;
  for (unsigned i = 0; type && i < field_count(type); i++)
    series.output.arrays[i] =
        lanes_alloca(emitter, stored_type(emitter, field_type(type, i)), emitter->kernel->parts);
  loop(emitter, &series, brief ? FERRY_MIN(emitter->kernel->width, 8) : 1);
  struct lanes_parts results = {0};
  if (type)
    LANES_EACH_PART(part, emitter) {
      results.at[part] = get(emitter, &series.output, lanes_number(emitter->i64, part), type);
    }
  return results;
}
