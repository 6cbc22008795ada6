#include "driver/flang/barriers.h"

#include <string.h>

size_t ferry_flang_missing_barrier(const struct ferry_mlir *module, size_t line) {
  FERRY_MLIR_OPERATION(loop);
  if (!ferry_mlir_read(module, line, FERRY_FLANG_LOOP, &loop) ||
      ferry_strings_has(&loop.properties, "nowait"))
    return 0;
  size_t indent = strspn(loop.head, " "), end = line + 1;
  while (end + 1 < module->lines.count && !(strspn(module->lines.items[end], " ") == indent &&
                                            module->lines.items[end][indent] == '}'))
    end++;
  /* The end of a parallel region is a barrier itself. */
  bool is_last = end + 1 >= module->lines.count || ferry_mlir_line_is(module, end + 1, "omp.terminator");
  bool is_composite = strstr(module->lines.items[end], "omp.composite");
  return is_last || is_composite ? 0 : end + 1;
}
