#include "linker/link_marks.h"

#include "image/bytes.h"
#include "linker/steps.h"
#include "support/layout.h"

#include <stdlib.h>
#include <string.h>

/* Appends the marks that `input` defines, or else those that it asks for. */
static ferry_status find_marks(const struct ferry_input *input, bool defined,
                               struct ferry_strings *out_marks) {
  if (!input->object.is_relocatable || !(input->pieces.count || input->object.linked.size))
    return NULL;
  struct ferry_symbols symbols = {0};
  ferry_status status = ferry_object_symbols(input->host, &symbols);
  for (size_t i = 0; i < symbols.count; i++) {
    struct ferry_bytes name = symbols.items[i].name;
    if (ferry_bytes_start_with(name, "__ferry_linked_") &&
        (symbols.items[i].binding >= FERRY_BIND_WEAK) == defined)
      ferry_strings_addf(out_marks, "%.*s", (int)name.size, name.data);
  }
  free(symbols.items);
  return status;
}

/* Adds `before`, the mark and `after` as one word for each input whose device code was linked. */
static ferry_status add_linked_marks(const struct ferry_link *link, const char *before,
                                     const char *after, struct ferry_strings *command) {
  struct ferry_strings marks = {0};
  for (size_t i = 0; i < link->inputs.count; i++)
    if (link->inputs.items[i]->is_taken)
      FERRY_TRY(find_marks(link->inputs.items[i], false, &marks));
  for (size_t i = 0; i < marks.count; i++)
    ferry_strings_addf(command, "%s%s%s", before, marks.items[i], after);
  ferry_strings_free(&marks);
  return NULL;
}

ferry_status ferry_link_marks_add(struct ferry_link *link, const char *object) {
  FERRY_AUTO_FREE char *objcopy = ferry_layout_llvm_tool("llvm-objcopy");
  struct ferry_strings command = {0};
  ferry_strings_add(&command, objcopy);
  ferry_status status = add_linked_marks(link, "--add-symbol=", "=0,weak", &command);
  FERRY_STRINGS_ADD(&command, "--", object);
  if (!status)
    status = ferry_step_run(link, &command, NULL, NULL);
  ferry_strings_free(&command);
  return status;
}

static ferry_status check_covered(const struct ferry_input *input,
                                  const struct ferry_strings *defined) {
  struct ferry_strings wanted = {0};
  ferry_status status = find_marks(input, false, &wanted);
  for (size_t i = 0; i < wanted.count && !status; i++)
    if (!ferry_strings_has(defined, wanted.items[i]))
      status = ferry_fail(FERRY_INVALID,
                          "%s has device code that the object from -dlink lacks; give it to the "
                          "-dlink step too, or leave that step's object out of this link",
                          input->name);
  ferry_strings_free(&wanted);
  return status;
}

ferry_status ferry_link_marks_settle(struct ferry_link *link) {
  if (!link->registered)
    return add_linked_marks(link, "--defsym=", "=0", &link->host_arguments);
  FERRY_TRY(ferry_host_resolve(link));
  struct ferry_strings defined = {0};
  for (size_t i = 0; i < link->inputs.count; i++)
    FERRY_TRY(find_marks(link->inputs.items[i], true, &defined));
  for (size_t i = 0; i < link->inputs.count; i++)
    if (link->inputs.items[i]->is_taken)
      FERRY_TRY(check_covered(link->inputs.items[i], &defined));
  ferry_strings_free(&defined);
  return NULL;
}
