/* Where the forms of each value are kept, and how one form is made from another. */
#include "compiler/lanes/emitter.h"

/* A struct becomes a struct of vectors, and a vector one that holds each lane's in turn. */
LLVMTypeRef lanes_vector_type(struct lanes_emitter *emitter, LLVMTypeRef type) {
  unsigned width = emitter->kernel->width;
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    return LLVMVectorType(LLVMGetElementType(type), LLVMGetVectorSize(type) * width);
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return LLVMVectorType(type, width);
  LLVMTypeRef fields[LANES_MAX_FIELDS];
  unsigned count = LLVMCountStructElementTypes(type);
  for (unsigned i = 0; i < count; i++)
    fields[i] = lanes_vector_type(emitter, LLVMStructGetTypeAtIndex(type, i));
  return LLVMStructTypeInContext(emitter->context, fields, count, false);
}

/* The type of one part, with i1 in the held form. */
static LLVMTypeRef held_type(struct lanes_emitter *emitter, LLVMTypeRef type) {
  return type == emitter->i1 ? emitter->mask_type : lanes_vector_type(emitter, type);
}

bool lanes_has_form(const struct lanes_emitter *emitter, const struct lanes_value *value,
                    unsigned form) {
  unsigned parts = emitter->kernel->parts;
  if (form >= LANES_FIRST_VECTOR)
    return form - LANES_FIRST_VECTOR < parts &&
           (value->shape.kind == LANES_VARYING || value->needs_vector);
  return value->shape.kind != LANES_VARYING && form < (value->shape.whole ? 1 : parts);
}

LLVMTypeRef lanes_form_type(struct lanes_emitter *emitter, const struct lanes_value *value,
                            unsigned form) {
  LLVMTypeRef type = LLVMTypeOf(value->ir);
  return form < LANES_FIRST_VECTOR ? type : held_type(emitter, type);
}

static LLVMValueRef variable(struct lanes_emitter *emitter, const struct lanes_value *value,
                             unsigned form) {
  LLVMValueRef *place = &lanes_slot_of(emitter, value)->variable[form];
  if (!*place)
    *place = LLVMBuildAlloca(emitter->alloca_builder, lanes_form_type(emitter, value, form), "");
  return *place;
}

unsigned lanes_storage_count(const struct lanes_emitter *emitter, const struct lanes_value *value) {
  return value->shape.kind == LANES_UNIFORM ? 1 : emitter->kernel->gang_count;
}

LLVMValueRef lanes_storage_array(struct lanes_emitter *emitter, const struct lanes_value *value,
                                 unsigned form) {
  LLVMValueRef *array = &lanes_slot_of(emitter, value->stored_with ?: value)->storage[form];
  if (!*array)
    *array = lanes_block_memory(emitter, lanes_form_type(emitter, value, form),
                                lanes_storage_count(emitter, value), 1);
  return *array;
}

LLVMValueRef lanes_storage(struct lanes_emitter *emitter, const struct lanes_value *value,
                           unsigned form) {
  LLVMValueRef array = lanes_storage_array(emitter, value, form);
  if (lanes_storage_count(emitter, value) == 1)
    return array;
  return lanes_element(emitter, lanes_form_type(emitter, value, form), array,
                       LLVMBuildZExt(emitter->builder, emitter->gang, emitter->i64, ""));
}

LLVMValueRef lanes_restore(struct lanes_emitter *emitter, const struct lanes_value *value,
                           unsigned form) {
  return LLVMBuildLoad2(emitter->builder, lanes_form_type(emitter, value, form),
                        lanes_storage(emitter, value, form), "");
}

static LLVMValueRef read_form(struct lanes_emitter *emitter, const struct lanes_value *value,
                              unsigned form) {
  if (emitter->kernel->nodes[value->node].barrier ||
      !lanes_schedule_runs(&emitter->schedule, value->node))
    return lanes_restore(emitter, value, form);
  if (value->node == emitter->node && !LLVMIsAPHINode(value->ir))
    return lanes_slot_of(emitter, value)->defined[form];
  return LLVMBuildLoad2(emitter->builder, lanes_form_type(emitter, value, form),
                        variable(emitter, value, form), "");
}

LLVMValueRef lanes_scalar(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part) {
  const struct lanes_value *value = lanes_value_of(emitter->kernel, ir);
  if (!value) {
    if (LLVMIsAArgument(ir))
      return LLVMGetParam(emitter->function, 0);
    /* Poison in one lane would spread to the others through masks. */
    return LLVMIsUndef(ir) ? LLVMConstNull(LLVMTypeOf(ir)) : ir;
  }
  unsigned form = value->shape.whole ? 0 : part;
  LLVMValueRef first = lanes_is_identity(ir) ? lanes_identity_scalar(emitter, value, form)
                                             : read_form(emitter, value, form);
  return lanes_offset(emitter, first,
                      (uint64_t)value->shape.stride * (part - form) * emitter->kernel->width);
}

static LLVMValueRef from_table(struct lanes_emitter *emitter, const struct lanes_value *value,
                               unsigned part) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMValueRef elements[64];
  for (unsigned i = 0; i < kernel->width; i++)
    elements[i] = lanes_number(LLVMTypeOf(value->ir),
                               value->table[(part * kernel->width + i) % kernel->threads]);
  return lanes_hold(emitter, LLVMConstVector(elements, kernel->width));
}

LLVMValueRef lanes_held(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part) {
  const struct lanes_value *value = lanes_value_of(emitter->kernel, ir);
  if (value && value->repeats)
    return from_table(emitter, value, part);
  if (value && lanes_has_form(emitter, value, LANES_FIRST_VECTOR))
    return lanes_is_identity(ir) ? lanes_identity_vector(emitter, value, part)
                                 : read_form(emitter, value, LANES_FIRST_VECTOR + part);
  struct lanes_shape shape = lanes_shape_of(emitter->kernel, ir);
  LLVMTypeRef type = LLVMTypeOf(ir);
  unsigned source = shape.whole ? 0 : part;
  LLVMValueRef first = lanes_scalar(emitter, ir, source);
  if (type == emitter->i1)
    first = LLVMBuildSExt(emitter->builder, first, LLVMGetElementType(emitter->mask_type), "");
  if (!shape.stride)
    return lanes_splat(emitter, first);
  bool points = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
  LLVMValueRef steps =
      lanes_offset(emitter, lanes_steps(emitter, points ? emitter->i64 : type, shape.stride),
                   (uint64_t)shape.stride * (part - source) * emitter->kernel->width);
  return points ? lanes_element(emitter, emitter->i8, first, steps)
                : LLVMBuildAdd(emitter->builder, lanes_splat(emitter, first), steps, "");
}

LLVMValueRef lanes_vector(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part) {
  LLVMValueRef held = lanes_held(emitter, ir, part);
  return LLVMTypeOf(ir) == emitter->i1 ? lanes_truth(emitter, held) : held;
}

LLVMValueRef lanes_form(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned form) {
  return form < LANES_FIRST_VECTOR ? lanes_scalar(emitter, ir, form)
                                   : lanes_held(emitter, ir, form - LANES_FIRST_VECTOR);
}

void lanes_define(struct lanes_emitter *emitter, const struct lanes_value *value, unsigned form,
                  LLVMValueRef result) {
  if (form >= LANES_FIRST_VECTOR)
    result = lanes_hold(emitter, result);
  lanes_slot_of(emitter, value)->defined[form] = result;
  if (value->escapes || LLVMIsAPHINode(value->ir))
    LLVMBuildStore(emitter->builder, result, variable(emitter, value, form));
}

void lanes_define_vectors(struct lanes_emitter *emitter, const struct lanes_value *value,
                          const struct lanes_parts *results) {
  if (LLVMGetFirstUse(value->ir))
    LANES_EACH_PART(part, emitter) {
      lanes_define(emitter, value, LANES_FIRST_VECTOR + part, results->at[part]);
    }
}
