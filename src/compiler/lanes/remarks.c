/* Tells the user how a kernel runs, and which of its lines slow it. */
#include "compiler/lanes/emitter.h"

enum { MAX_NOTES = 8 };

void lanes_note(struct lanes_emitter *emitter, LLVMValueRef ir, const char *what) {
  struct lanes_notes *notes = emitter->notes;
  if (notes->overflows || emitter->kernel->nodes[emitter->node].doomed)
    return;
  FERRY_AUTO_FREE char *location = ferry_value_location(ir);
  FERRY_AUTO_FREE char *text = ferry_format("%s%s%s", what, *location ? " at " : "", location);
  if (ferry_strings_has(&notes->texts, text))
    return;
  if (notes->texts.count < MAX_NOTES)
    ferry_strings_add(&notes->texts, text);
  else
    notes->overflows = true;
}

char *lanes_remark(const struct lanes_kernel *kernel, const struct lanes_notes *notes) {
  struct ferry_buffer text = {0};
  if (kernel->gang_size == 1)
    ferry_buffer_printf(&text, "one thread at a time, because its accesses are scattered");
  else
    ferry_buffer_printf(&text, "%u threads at a time, as %u vector%s of %u", kernel->gang_size,
                        kernel->parts, kernel->parts == 1 ? "" : "s", kernel->width);
  if (kernel->by_warps)
    ferry_buffer_printf(&text, ", with a fiber for each warp");
  for (size_t i = 0; i < notes->texts.count; i++)
    ferry_buffer_printf(&text, "%s%s", i ? ", " : "; slowed by ", notes->texts.items[i]);
  if (notes->overflows)
    ferry_buffer_printf(&text, ", and more");
  return text.data;
}
