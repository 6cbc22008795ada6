/* A symbol is undefined only if a use of it survives optimisation, but by then inlining has hidden
 * who made that use. So users are noted before, and reported after.
 *
 * `ferry link` knows the objects and words the message. It reads records from standard output, each
 * of three strings that end in NUL: the symbol, its user, and the user's location. */
#include "compiler/lto/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_undefined(const struct ferry_device_link *link, LLVMValueRef global) {
  const char *name = ferry_name_of(global);
  /* An undefined shared array is the block's dynamic shared memory. */
  return LLVMIsDeclaration(global) && LLVMGetFirstUse(global) &&
         !ferry_after_prefix(name, "llvm.") && ferry_value_space(global) != FERRY_SHARED_SPACE &&
         !ferry_strings_has(&link->native_definitions, name);
}

static void note(struct ferry_device_link *link, LLVMValueRef global) {
  const char *name = ferry_name_of(global);
  if (!is_undefined(link, global) || ferry_table_get(&link->callers, name, strlen(name)))
    return;
  struct ferry_buffer *records = ferry_alloc(1, sizeof *records);
  ferry_table_put(&link->callers, name, strlen(name), records);
  ferry_value_list users = {0};
  ferry_values_users(global, &users);
  for (size_t i = users.count; i-- > 0;) {
    LLVMValueRef user = users.items[i];
    FERRY_AUTO_FREE char *location = ferry_value_location(user);
    const char *user_name =
        ferry_name_of(LLVMIsAInstruction(user) ? ferry_function_of(user) : user);
    const char *fields[] = {name, user_name, location};
    for (size_t j = 0; j < FERRY_COUNT(fields); j++)
      ferry_buffer_append(records, fields[j], strlen(fields[j]) + 1);
  }
  free((void *)users.items);
}

ferry_status ferry_unresolved_note_callers(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    note(link, function);
  }
  FERRY_EACH_VARIABLE (variable, link->module) {
    note(link, variable);
  }
  return NULL;
}

static bool report(struct ferry_device_link *link, LLVMValueRef global) {
  if (!is_undefined(link, global))
    return false;
  note(link, global);
  const char *name = ferry_name_of(global);
  const struct ferry_buffer *records = ferry_table_get(&link->callers, name, strlen(name));
  return records->size && fwrite(records->data, records->size, 1, stdout);
}

ferry_status ferry_unresolved_check(struct ferry_device_link *link) {
  bool any = false;
  FERRY_EACH_FUNCTION (function, link->module) {
    any |= report(link, function);
  }
  FERRY_EACH_VARIABLE (variable, link->module) {
    any |= report(link, variable);
  }
  link->has_unresolved = any;
  return any ? ferry_fail(FERRY_NOT_FOUND, "some symbols are undefined") : NULL;
}
