#include "driver/flang/constructs.h"

#include "driver/flang/item.h"
#include "support/alloc.h"

#include <string.h>

size_t ferry_flang_missing_barrier(const struct ferry_mlir *module, size_t line) {
  FERRY_MLIR_OPERATION(loop);
  if (!ferry_mlir_read(module, line, "omp.wsloop", &loop) ||
      ferry_strings_has(&loop.properties, "nowait"))
    return 0;
  /* The end of a parallel region is a barrier itself. In `distribute`, nothing follows the loop. */
  size_t next = ferry_mlir_end_of(module, line) + 1;
  bool is_last = next >= module->lines.count ||
                 ferry_mlir_line_is(module, next, "omp.terminator") ||
                 strspn(module->lines.items[next], " ") < strspn(loop.head, " ");
  return is_last ? 0 : next;
}

/* A copy of the variable "a" has a symbol such as @_QFEa_firstprivate_i32. */
static ferry_status check_task(const struct ferry_mlir *module,
                               const struct ferry_mlir_operation *target,
                               const struct ferry_mlir_operation *task) {
  for (size_t i = 0; i < target->operands.count; i++) {
    FERRY_MLIR_OPERATION(item);
    if (!ferry_mlir_read_definition(module, target->operands.items[i], FERRY_FLANG_ITEM, &item))
      continue;
    /* A descriptor only goes to the device, whatever its data does. */
    bool may_come_back =
        ferry_flang_has_flag(&item, "from") || ferry_mlir_group_size(&item, FERRY_ITEM_MEMBERS);
    const char *name = ferry_mlir_property(&item, "name");
    name += *name == '"';
    int length = (int)strcspn(name, "\"(%");
    FERRY_AUTO_FREE char *symbol = ferry_format("E%.*s_firstprivate", length, name);
    if (!may_come_back || !length || !strstr(ferry_mlir_property(task, "private_syms"), symbol))
      continue;
    FERRY_AUTO_FREE char *place = ferry_mlir_place(module, task);
    return ferry_fail(FERRY_UNSUPPORTED,
                      "%s: flang gives this task its own copy of the mapped variable '%.*s'; name "
                      "it in a 'shared' clause, or give 'firstprivate' a local copy of it",
                      place, length, name);
  }
  return NULL;
}

ferry_status ferry_flang_check_tasks(const struct ferry_mlir *module, size_t line) {
  FERRY_MLIR_OPERATION(target);
  FERRY_MLIR_OPERATION(task);
  if (!ferry_mlir_read(module, line, "omp.target", &target))
    return NULL;
  for (size_t end = ferry_mlir_end_of(module, line); line < end; line++)
    if (ferry_mlir_read(module, line, "omp.task", &task) ||
        ferry_mlir_read(module, line, "omp.taskloop", &task))
      FERRY_TRY(check_task(module, &target, &task));
  return NULL;
}
