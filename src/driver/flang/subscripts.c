/* On the way to a member, as in map(u%blocks(i)%data), flang takes 1 for the lower bounds of a
 * component that has no descriptor. Its type lacks them, but each other use of it has them. */
#include "driver/flang/item.h"

#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

/* The record in a type such as "!fir.ref<!fir.type<NAME{a:i32,b:f32}>>". */
static const char *record_in(const char *type) { return strstr(type, "!fir.type<") ?: ""; }

static char *key_for(const char *type, const char *component, size_t length) {
  const char *record = record_in(type);
  return ferry_format("%.*s%%%.*s", (int)strcspn(record, "{"), record, (int)length, component);
}

/* A fir.shape_shift has a lower bound and an extent for each dimension. */
static char *read_lower_bounds(const struct ferry_mlir *module,
                               const struct ferry_mlir_operation *use) {
  struct ferry_buffer bounds = {0};
  FERRY_MLIR_OPERATION(shape);
  FERRY_MLIR_OPERATION(bound);
  ferry_buffer_printf(&bounds, " ");
  for (size_t i = 1; i < use->operands.count && !shape.head; i++)
    ferry_mlir_read_definition(module, use->operands.items[i], "fir.shape_shift", &shape);
  for (size_t i = 0; i < shape.operands.count; i += 2)
    if (ferry_mlir_read_definition(module, shape.operands.items[i], "arith.constant", &bound))
      ferry_buffer_printf(&bounds, "%lld ",
                          strtoll(ferry_mlir_property(&bound, "value"), NULL, 10));
  return bounds.data;
}

void ferry_flang_note_lower_bounds(const struct ferry_mlir *module, size_t line,
                                   struct ferry_table *known) {
  FERRY_MLIR_OPERATION(use);
  if (!ferry_mlir_read(module, line, "hlfir.designate", &use))
    return;
  const char *quoted = ferry_mlir_property(&use, "component");
  if (!*quoted)
    return;
  FERRY_AUTO_FREE char *key = key_for(use.types.items[0], quoted + 1, strlen(quoted) - 2);
  const char *noted = ferry_table_get(known, key, strlen(key));
  /* A section of the component has bounds of its own, but those come after the component's. */
  if (!noted)
    ferry_table_put(known, key, strlen(key), read_lower_bounds(module, &use));
}

/* `component` has a property such as "field_indices = array<i32: 1>". */
static char *key_of_field(const struct ferry_mlir_operation *component) {
  const char *number = strchr(ferry_mlir_property(component, "field_indices"), ':');
  const char *list = strchr(record_in(component->types.items[0]), '{');
  struct ferry_strings fields = {0};
  if (number && list)
    ferry_mlir_split(list, &fields);
  size_t index = number ? strtoul(number + 1, NULL, 10) : 0;
  const char *field = index < fields.count ? fields.items[index] : NULL;
  char *key = field ? key_for(component->types.items[0], field, strcspn(field, ":")) : NULL;
  ferry_strings_free(&fields);
  return key;
}

ferry_status ferry_flang_mend_subscripts(struct ferry_mlir *module, size_t line,
                                         const struct ferry_table *known) {
  FERRY_MLIR_OPERATION(element);
  FERRY_MLIR_OPERATION(component);
  FERRY_MLIR_OPERATION(offset);
  if (!ferry_mlir_read(module, line, "fir.coordinate_of", &element) || element.operands.count < 2 ||
      !ferry_mlir_read_definition(module, element.operands.items[0], "fir.coordinate_of",
                                  &component) ||
      !ferry_mlir_read_definition(module, element.operands.items[1], "arith.subi", &offset))
    return NULL;
  FERRY_AUTO_FREE char *key = key_of_field(&component);
  if (!key)
    return NULL;
  char *bounds = ferry_table_get(known, key, strlen(key));
  if (!bounds) {
    FERRY_AUTO_FREE char *place = ferry_mlir_place(module, &element);
    return ferry_fail(FERRY_UNSUPPORTED,
                      "%s: flang leaves out the lower bounds of the component '%s' in this clause; "
                      "use that component in a statement of this file too",
                      place, strchr(key, '%') + 1);
  }
  for (size_t i = 1; i < element.operands.count && strcmp(bounds, " ") != 0; i++) {
    long long lower = strtoll(bounds, &bounds, 10);
    if (!ferry_mlir_read_definition(module, element.operands.items[i], "arith.subi", &offset))
      continue;
    ferry_mlir_set_operand(
        &offset, 1,
        ferry_mlir_add(module, offset.line, 1, "arith.constant %lld : index", lower).name, "index");
    ferry_mlir_write(module, &offset);
  }
  return NULL;
}
