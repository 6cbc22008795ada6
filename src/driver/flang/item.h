/* A list item is an omp.map.info operation. One for an allocatable, a pointer or an assumed-shape
 * array names the descriptor, and has the data as a member. */
#pragma once

#include "driver/flang/mlir.h"

#include <string.h>

#define FERRY_FLANG_ITEM "omp.map.info"

/* The groups of an item's operands. */
enum { FERRY_ITEM_VARIABLE, FERRY_ITEM_POINTER, FERRY_ITEM_MEMBERS, FERRY_ITEM_BOUNDS };

/* A function of the runtime; see api/openmp/fortran_section.h. */
#define FERRY_FLANG_ADD_DIMENSION "@__ferry_omp_add_dimension"
#define FERRY_FLANG_ADD_DIMENSION_TYPE "(index, index, index) -> index"

/* sections.c: gives an item for data the address and size of the bytes that it names. */
void ferry_flang_mend_section(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                              bool is_in_mapper);
/* members.c: lets the runtime find the bytes of an item that has members. */
void ferry_flang_mend_members(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                              bool is_in_update);

/* Whether `value` is a dummy argument that may be absent. */
static inline bool ferry_flang_is_optional(const struct ferry_mlir *module, const char *value) {
  FERRY_MLIR_OPERATION(declaration);
  return ferry_mlir_read_definition(module, value, "hlfir.declare", &declaration) &&
         strstr(ferry_mlir_property(&declaration, "fortran_attrs"), "optional");
}
