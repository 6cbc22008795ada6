/* A loop is a strongly connected component. The components that are left of it without its header
 * are the loops inside it. */
#include "compiler/instrument/loops.h"

static void find_within(struct ferry_loops *loops, size_t outer, const size_t *members,
                        size_t count, size_t *scratch) {
  const ferry_index_list *successors = loops->blocks.successors;
  struct ferry_components found = ferry_components_find(successors, members, count, scratch);
  for (size_t i = 0, start = 0; i < found.ends.count; start = found.ends.items[i++]) {
    const size_t *nodes = found.nodes.items + start;
    size_t size = found.ends.items[i] - start, header = nodes[size - 1];
    if (size == 1 && !ferry_index_list_has(&successors[header], header))
      continue;
    loops->outer[header] = outer;
    /* In the order in which they were entered, so that inner loops get the right headers. */
    FERRY_AUTO_FREE size_t *body = ferry_alloc(size, sizeof *body);
    for (size_t j = 0; j < size; j++) {
      body[j] = nodes[size - 1 - j];
      loops->innermost[body[j]] = header;
    }
    if (size > 1)
      find_within(loops, header, body + 1, size - 1, scratch);
  }
  ferry_components_free(&found);
}

struct ferry_loops ferry_loops_find(LLVMValueRef function) {
  struct ferry_loops loops = {.blocks = ferry_blocks_build(function)};
  size_t count = loops.blocks.count;
  loops.innermost = ferry_alloc(count, sizeof *loops.innermost);
  loops.outer = ferry_alloc(count, sizeof *loops.outer);
  FERRY_AUTO_FREE size_t *scratch = ferry_alloc(count, sizeof *scratch);
  FERRY_AUTO_FREE size_t *all = ferry_alloc(count, sizeof *all);
  for (size_t i = 0; i < count; i++)
    all[i] = i;
  find_within(&loops, FERRY_NO_LOOP, all, count, scratch);
  return loops;
}

void ferry_loops_free(struct ferry_loops *loops) {
  ferry_blocks_free(&loops->blocks);
  free(loops->innermost);
  free(loops->outer);
}

bool ferry_loops_contain(const struct ferry_loops *loops, size_t loop, size_t block) {
  size_t around = loops->innermost[block];
  while (around != loop && around != FERRY_NO_LOOP)
    around = loops->outer[around];
  return around == loop;
}

bool ferry_loops_has_exit(const struct ferry_loops *loops, LLVMValueRef terminator) {
  size_t block = ferry_blocks_index(&loops->blocks, LLVMGetInstructionParent(terminator));
  const ferry_index_list *next = &loops->blocks.successors[block];
  for (size_t i = 0; i < next->count; i++)
    if (!ferry_loops_contain(loops, loops->innermost[block], next->items[i]))
      return true;
  return false;
}
