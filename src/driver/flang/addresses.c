/* A descriptor and a c_ptr each start with an address. These use LLVM's own load and store for it,
 * because the optimiser is told that FIR's accesses to data never touch a descriptor. */
#include "driver/flang/item.h"

static struct ferry_mlir_value first_word(struct ferry_mlir *module, size_t line,
                                          const char *reference, const char *type) {
  return ferry_mlir_add(module, line, 1, "fir.convert %s : (%s) -> !llvm.ptr", reference, type);
}

struct ferry_mlir_value ferry_flang_load_address(struct ferry_mlir *module, size_t line,
                                                 const struct ferry_mlir_operation *user) {
  struct ferry_mlir_value word =
      first_word(module, line, user->operands.items[0], user->types.items[0]);
  struct ferry_mlir_value number =
      ferry_mlir_add(module, line, 1, "llvm.load %s : !llvm.ptr -> i64", word.name);
  return ferry_mlir_add(module, line, 1, "fir.convert %s : (i64) -> " FERRY_FLANG_ADDRESS,
                        number.name);
}

void ferry_flang_store_address(struct ferry_mlir *module, size_t line, const char *address,
                               const char *reference, const char *type) {
  struct ferry_mlir_value word = first_word(module, line, reference, type);
  struct ferry_mlir_value number =
      ferry_mlir_add(module, line, 1, "fir.convert %s : (" FERRY_FLANG_ADDRESS ") -> i64", address);
  ferry_mlir_add(module, line, 0, "llvm.store %s, %s : i64, !llvm.ptr", number.name, word.name);
}
