/* Edits MLIR in its generic form, which has one grammar for all operations and reads back exactly:
 *
 *   %9 = "omp.map.info"(%1, %5) <{name = "a", var_type = i32}> : (TYPE, TYPE) -> TYPE loc(#loc3)
 */
#pragma once

#include "support/buffer.h"
#include "support/table.h"
#include "support/text.h"

/* One with regions has its types on a later line. It is read without them, so its operands must
 * stay. */
struct ferry_mlir_operation {
  size_t line;
  char *head; /* up to the operands */
  struct ferry_strings operands, types, properties;
  char *attributes; /* what follows the properties, up to the types */
  char *tail;       /* from the arrow on; null with regions */
};

struct ferry_mlir {
  struct ferry_strings lines;
  struct ferry_buffer *added;     /* for each line, the statements that go before it */
  struct ferry_table definitions; /* from the name of a value or a location to its line plus 1 */
  unsigned added_values;
  bool is_changed;
};

void ferry_mlir_open(const char *text, struct ferry_mlir *out_module);
void ferry_mlir_print(const struct ferry_mlir *module, struct ferry_buffer *out_text);
void ferry_mlir_close(struct ferry_mlir *module);
/* Call this for each line in turn. Names may repeat, and a lookup finds the last one visited. */
void ferry_mlir_visit(struct ferry_mlir *module, size_t line);

bool ferry_mlir_line_is(const struct ferry_mlir *module, size_t line, const char *name);
/* The line that closes the last region of the operation at `line`. */
size_t ferry_mlir_end_of(const struct ferry_mlir *module, size_t line);
/* Each returns whether the operation has that name. `out` must be zeroed, or read before. */
bool ferry_mlir_read(const struct ferry_mlir *module, size_t line, const char *name,
                     struct ferry_mlir_operation *out);
bool ferry_mlir_read_definition(const struct ferry_mlir *module, const char *value,
                                const char *name, struct ferry_mlir_operation *out);
void ferry_mlir_write(struct ferry_mlir *module, const struct ferry_mlir_operation *operation);
/* Gives the entry block that starts at `line` these arguments. */
void ferry_mlir_write_block(struct ferry_mlir *module, size_t line,
                            const struct ferry_strings *arguments);
void ferry_mlir_operation_free(struct ferry_mlir_operation *operation);
#define FERRY_MLIR_OPERATION(name)                                                                 \
  __attribute__((cleanup(ferry_mlir_operation_free))) struct ferry_mlir_operation name = {0}

/* "" if the operation has no such property. */
const char *ferry_mlir_property(const struct ferry_mlir_operation *operation, const char *name);
/* The operation must have the property. */
void ferry_mlir_set_property(struct ferry_mlir_operation *operation, const char *name,
                             const char *format, ...) FERRY_PRINTF(3, 4);
void ferry_mlir_set_operand(struct ferry_mlir_operation *operation, size_t index, const char *value,
                            const char *type);
void ferry_mlir_remove_operand(struct ferry_mlir_operation *operation, size_t index);
/* "file:line", which the caller frees. */
char *ferry_mlir_place(const struct ferry_mlir *module,
                       const struct ferry_mlir_operation *operation);
/* Whether its location has a name, as in loc("a"(#loc3)). */
bool ferry_mlir_has_named_location(const struct ferry_mlir *module,
                                   const struct ferry_mlir_operation *operation);
/* An operation with optional operands has them in groups. This is the size of one. */
size_t ferry_mlir_group_size(const struct ferry_mlir_operation *operation, size_t group);

/* Adds the items of the list whose opening bracket is at `text`. Returns what follows the list. */
const char *ferry_mlir_split(const char *text, struct ferry_strings *out_items);

struct ferry_mlir_value {
  char name[40];
};
struct ferry_mlir_value ferry_mlir_value(const char *name);
bool ferry_mlir_is_added(const char *value);
/* Adds a statement, in any form, before `line`. `results` says how many it has. */
struct ferry_mlir_value ferry_mlir_add(struct ferry_mlir *module, size_t line, int results,
                                       const char *format, ...) FERRY_PRINTF(4, 5);
