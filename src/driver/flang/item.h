/* A list item is an omp.map.info operation. One for an allocatable, a pointer or an assumed-shape
 * array names the descriptor, and has the data as a member. */
#pragma once

#include "driver/flang/mlir.h"

#define FERRY_FLANG_ITEM "omp.map.info"
#define FERRY_FLANG_ADDRESS "!fir.ref<i8>"

/* The groups of an item's operands. */
enum { FERRY_ITEM_VARIABLE, FERRY_ITEM_POINTER, FERRY_ITEM_MEMBERS, FERRY_ITEM_BOUNDS };

/* A function of the runtime; see api/openmp/fortran_section.h. */
#define FERRY_FLANG_ADD_DIMENSION "@__ferry_omp_add_dimension"
#define FERRY_FLANG_ADD_DIMENSION_TYPE "(index, index, index) -> index"

enum ferry_flang_directive { FERRY_FLANG_MAP, FERRY_FLANG_UPDATE, FERRY_FLANG_MAPPER };

/* sections.c: each gives an item for data its address and size in bytes, unless it has them. */
void ferry_flang_mend_section(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                              enum ferry_flang_directive directive);
/* Its whole array, which must have a descriptor. */
void ferry_flang_widen_section(struct ferry_mlir *module, struct ferry_mlir_operation *item);
void ferry_flang_empty_section(struct ferry_mlir *module, struct ferry_mlir_operation *item);

/* addresses.c: the address in a descriptor or a c_ptr, as a FERRY_FLANG_ADDRESS. For a load, the
 * first operand of `user` refers to that. */
struct ferry_mlir_value ferry_flang_load_address(struct ferry_mlir *module, size_t line,
                                                 const struct ferry_mlir_operation *user);
void ferry_flang_store_address(struct ferry_mlir *module, size_t line, const char *address,
                               const char *reference, const char *type);

/* members.c: a flag is one of those in the item's map type, such as "from". */
bool ferry_flang_has_flag(const struct ferry_mlir_operation *item, const char *flag);
/* Mends an item that has members, and those. */
void ferry_flang_mend_members(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                              enum ferry_flang_directive directive);

/* subscripts.c: `known` gets the lower bounds of components, as texts that the caller frees. The
 * second function mends the line if that finds an element on the way to a member. */
void ferry_flang_note_lower_bounds(const struct ferry_mlir *module, size_t line,
                                   struct ferry_table *known);
ferry_status ferry_flang_mend_subscripts(struct ferry_mlir *module, size_t line,
                                         const struct ferry_table *known);

/* data_regions.c: `declared` gets the names of the `declare target` variables, but for `link`. */
void ferry_flang_note_declared(const struct ferry_mlir *module, struct ferry_table *declared);
void ferry_flang_mend_data_region(struct ferry_mlir *module, struct ferry_mlir_operation *directive,
                                  const struct ferry_table *declared);

/* optional.c: dummy arguments that may be absent. */
bool ferry_flang_is_optional(const struct ferry_mlir *module, const char *value);
/* Adds a test of the first operand of `user` before `line`. */
struct ferry_mlir_value ferry_flang_is_present(struct ferry_mlir *module, size_t line,
                                               const struct ferry_mlir_operation *user);
/* `item` is a descriptor's data, or else the first use of the descriptor. Returns whether that
 * belongs to such an argument, and then adds a test before `line`. */
bool ferry_flang_test_presence(struct ferry_mlir *module, const struct ferry_mlir_operation *item,
                               size_t line, struct ferry_mlir_value *out_present);
struct ferry_mlir_value ferry_flang_unless_absent(struct ferry_mlir *module, size_t line,
                                                  struct ferry_mlir_value present,
                                                  const char *value, const char *type);
/* Makes an absent descriptor's address null. `data` is its first member, or itself. */
void ferry_flang_keep_absence(struct ferry_mlir *module, struct ferry_mlir_operation *descriptor,
                              const struct ferry_mlir_operation *data);
/* Returns whether the item is an optional scalar that flang would pass by value. It then goes by
 * reference, on the host and on the device alike. */
bool ferry_flang_pass_by_reference(struct ferry_mlir *module, struct ferry_mlir_operation *item);
