/* A symbol is undefined only if a use of it survives optimisation, but by then inlining has hidden
 * who made that use. So users are noted before, and reported after.
 * The linker knows the objects, and words the message. */
#include "compiler/lto/link.h"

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
  struct ferry_reply *uses = ferry_alloc(1, sizeof *uses);
  ferry_table_put(&link->callers, name, strlen(name), uses);
  ferry_value_list users = {0};
  ferry_values_users(global, &users);
  for (size_t i = users.count; i-- > 0;) {
    LLVMValueRef user = users.items[i];
    FERRY_AUTO_FREE char *location = ferry_value_location(user);
    const char *user_name =
        ferry_name_of(LLVMIsAInstruction(user) ? ferry_function_of(user) : user);
    ferry_reply_add_undefined(uses, (struct ferry_undefined_use){name, user_name, location});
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

static void report(struct ferry_device_link *link, LLVMValueRef global, struct ferry_reply *reply) {
  if (!is_undefined(link, global))
    return;
  note(link, global);
  const char *name = ferry_name_of(global);
  const struct ferry_reply *uses = ferry_table_get(&link->callers, name, strlen(name));
  ferry_strings_extend(&reply->undefined, &uses->undefined);
}

bool ferry_unresolved_report(struct ferry_device_link *link, struct ferry_reply *reply) {
  FERRY_EACH_FUNCTION (function, link->module)
    report(link, function, reply);
  FERRY_EACH_VARIABLE (variable, link->module)
    report(link, variable, reply);
  if (reply->undefined.count)
    reply->outcome = FERRY_OUTCOME_UNDEFINED;
  return reply->undefined.count;
}
