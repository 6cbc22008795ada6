#include "compiler/instrument/profile/rounds.h"

#include "compiler/instrument/tools.h"

/* A thread that ends inside the loop would never tell its counts. */
static bool may_end_thread(LLVMBasicBlockRef block) {
  FERRY_EACH (call, LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
    if (!LLVMIsACallInst(call))
      continue;
    LLVMValueRef callee = ferry_callee_of(call);
    if (!callee || ferry_simt_op_of(call) == FERRY_SIMT_EXIT ||
        !(LLVMIsDeclaration(callee) || ferry_is_generated(callee)))
      return true;
  }
  return false;
}

/* The block that follows `block` unless the loop ends, and that nothing else leads to. It is the
 * header if there is none. */
static size_t next_in_round(const struct ferry_loops *loops, size_t header, size_t block) {
  const ferry_index_list *successors = &loops->blocks.successors[block];
  size_t next = header, ways = 0;
  for (size_t i = 0; i < successors->count; i++)
    if (ferry_loops_contain(loops, header, successors->items[i])) {
      next = successors->items[i];
      ways++;
    }
  return ways == 1 && loops->blocks.predecessors[next].count == 1 ? next : header;
}

bool *ferry_rounds_find(const struct ferry_loops *loops) {
  size_t count = loops->blocks.count;
  FERRY_AUTO_FREE bool *may_end = ferry_alloc(count, sizeof *may_end);
  for (size_t block = 0; block < count; block++)
    if (may_end_thread(loops->blocks.items[block]))
      for (size_t loop = loops->innermost[block]; loop != FERRY_NO_LOOP; loop = loops->outer[loop])
        may_end[loop] = true;

  bool *found = ferry_alloc(count, sizeof *found);
  for (size_t header = FERRY_NO_LOOP + 1; header < count; header++) {
    if (loops->innermost[header] != header || may_end[header])
      continue;
    for (size_t block = header; !found[block]; block = next_in_round(loops, header, block))
      found[block] = true;
  }
  return found;
}
