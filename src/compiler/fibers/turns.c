/* A thread runs until it gives way, so a loop that waits for another thread must give way now and
 * then. Every loop does, unless loops.c proves that it ends without help. A loop that never waits
 * pays for one counter. */
#include "compiler/fibers/turns.h"

#include "abi/lowered.h"
#include "compiler/fibers/loops.h"
#include "compiler/fibers/passes.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/simt.h"

#include <llvm-c/DebugInfo.h>

/* The turns between two waits, as powers of two. The lanes of a warp that all retry a
 * compare-and-swap on one word need up to 64. */
enum { IDLE_PATIENCE = 4, ORDERED_PATIENCE = 128, PLAIN_PATIENCE = 4096 };

struct counted_loop {
  LLVMBasicBlockRef header;
  LLVMValueRef counter;
  unsigned waits;
};

struct search {
  LLVMValueRef function;
  LLVMBuilderRef builder;
  LLVMTypeRef i32;
  struct ferry_blocks blocks;
  size_t *scratch, *ranks;
  bool *inside, *steady;
  FERRY_LIST(struct counted_loop) found;
};

static size_t start_of(const struct ferry_components *components, size_t index) {
  return index ? components->ends.items[index - 1] : 0;
}

static bool is_cycle(const struct search *search, const size_t *members, size_t count) {
  return count > 1 || ferry_index_list_has(&search->blocks.successors[*members], *members);
}

/* The highest rank that some blocks lead to within the loop. */
static size_t furthest_target(const struct search *search, const size_t *members, size_t count) {
  size_t furthest = 0;
  for (size_t i = 0; i < count; i++) {
    const ferry_index_list *successors = &search->blocks.successors[members[i]];
    for (size_t j = 0; j < successors->count; j++)
      if (search->inside[successors->items[j]])
        furthest = FERRY_MAX(furthest, search->ranks[successors->items[j]]);
  }
  return furthest;
}

/* The components of the loop's body are ranked in the order in which a turn passes them, and the
 * header ranks last. A block is steady if no edge leads past it. */
static void find_steady_blocks(struct search *search, size_t header,
                               const struct ferry_components *body) {
  size_t count = body->ends.count;
  for (size_t i = 0; i < count; i++)
    for (size_t j = start_of(body, i); j < body->ends.items[i]; j++)
      search->ranks[body->nodes.items[j]] = count - i;
  search->ranks[header] = count + 1;
  search->steady[header] = true;
  size_t furthest = furthest_target(search, &header, 1);
  for (size_t i = count; i--;) {
    const size_t *members = body->nodes.items + start_of(body, i);
    size_t size = body->ends.items[i] - start_of(body, i);
    if (furthest <= count - i && !is_cycle(search, members, size))
      search->steady[*members] = true;
    furthest = FERRY_MAX(furthest, furthest_target(search, members, size));
  }
}

static LLVMValueRef add_counter(struct search *search, const struct ferry_loop *loop) {
  LLVMBuilderRef builder = search->builder;
  LLVMPositionBuilderBefore(builder, ferry_first_instruction(search->function));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMValueRef counter = LLVMBuildAlloca(builder, search->i32, "turns");
  for (size_t i = 0; i < loop->count; i++) {
    const ferry_index_list *before = &search->blocks.predecessors[loop->members[i]];
    for (size_t j = 0; j < before->count; j++) {
      if (search->inside[before->items[j]])
        continue;
      ferry_builder_place(builder,
                          LLVMGetBasicBlockTerminator(search->blocks.items[before->items[j]]));
      LLVMBuildStore(builder, LLVMConstNull(search->i32), counter);
    }
  }
  return counter;
}

static void search_components(struct search *search, const struct ferry_components *components);

/* Every cycle passes the header of this loop or of one inside it, even if it has two ways in. */
static void search_loop(struct search *search, const size_t *members, size_t count) {
  size_t header = members[count - 1];
  FERRY_AUTO_FREE size_t *rest = ferry_alloc(count, sizeof *rest);
  for (size_t i = 0; i + 1 < count; i++)
    rest[i] = members[count - 2 - i];
  struct ferry_components body =
      ferry_components_find(search->blocks.successors, rest, count - 1, search->scratch);
  for (size_t i = 0; i < count; i++)
    search->inside[members[i]] = true;
  find_steady_blocks(search, header, &body);

  struct ferry_loop loop = {&search->blocks, members, count, search->inside, search->steady};
  unsigned waits;
  if (ferry_loop_may_wait(&loop, &waits)) {
    LLVMValueRef counter = add_counter(search, &loop);
    FERRY_PUSH(&search->found, (struct counted_loop){search->blocks.items[header], counter, waits});
  }
  for (size_t i = 0; i < count; i++)
    search->inside[members[i]] = search->steady[members[i]] = false;
  search_components(search, &body);
  ferry_components_free(&body);
}

static void search_components(struct search *search, const struct ferry_components *components) {
  for (size_t i = 0; i < components->ends.count; i++) {
    const size_t *members = components->nodes.items + start_of(components, i);
    size_t count = components->ends.items[i] - start_of(components, i);
    if (is_cycle(search, members, count))
      search_loop(search, members, count);
  }
}

static unsigned patience_of(unsigned waits) {
  if (waits & (FERRY_WAIT_IDLE | FERRY_WAIT_SLEEPS))
    return IDLE_PATIENCE;
  return waits & FERRY_WAIT_ORDERED ? ORDERED_PATIENCE : PLAIN_PATIENCE;
}

/* After a wait the count starts from the patience, not from 0. That tells the first wait from the
 * later ones, and a thread that is stuck has the same state at each of those. */
static void count_turn(const struct search *search, const struct counted_loop *loop) {
  LLVMBuilderRef builder = search->builder;
  LLVMValueRef first = ferry_first_after_phis(loop->header);
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(LLVMGetBasicBlockTerminator(loop->header));
  ferry_builder_split(builder, first);
  LLVMSetCurrentDebugLocation2(builder, location);
  unsigned turns = patience_of(loop->waits);
  LLVMValueRef patience = LLVMConstInt(search->i32, turns, false);
  LLVMValueRef count = LLVMBuildLoad2(builder, search->i32, loop->counter, "");
  count = LLVMBuildAdd(builder, count, LLVMConstInt(search->i32, 1, false), "");
  LLVMBuildStore(builder, count, loop->counter);
  LLVMValueRef rest = LLVMBuildAnd(builder, count, LLVMConstInt(search->i32, turns - 1, false), "");
  LLVMBasicBlockRef wait =
      LLVMInsertBasicBlockInContext(LLVMGetBuilderContext(builder), loop->header, "wait");
  LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, rest, ""), wait, loop->header);

  LLVMPositionBuilderAtEnd(builder, wait);
  LLVMBuildStore(builder, patience, loop->counter);
  LLVMValueRef arguments[] = {LLVMConstInt(search->i32, loop->waits, false),
                              LLVMBuildICmp(builder, LLVMIntUGT, count, patience, "")};
  ferry_simt_call(builder, FERRY_SIMT_WAIT, arguments);
  LLVMBuildBr(builder, loop->header);
}

void ferry_turns_count_in(LLVMValueRef function) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
  struct ferry_blocks blocks = ferry_blocks_build(function);
  FERRY_AUTO_FREE size_t *all = ferry_alloc(blocks.count, sizeof *all);
  FERRY_AUTO_FREE size_t *scratch = ferry_alloc(blocks.count, sizeof *scratch);
  FERRY_AUTO_FREE size_t *ranks = ferry_alloc(blocks.count, sizeof *ranks);
  FERRY_AUTO_FREE bool *inside = ferry_alloc(blocks.count, sizeof *inside);
  FERRY_AUTO_FREE bool *steady = ferry_alloc(blocks.count, sizeof *steady);
  struct search search = {.function = function,
                          .builder = builder,
                          .i32 = LLVMInt32TypeInContext(LLVMGetBuilderContext(builder)),
                          .blocks = blocks,
                          .scratch = scratch,
                          .ranks = ranks,
                          .inside = inside,
                          .steady = steady};
  for (size_t i = 0; i < blocks.count; i++)
    all[i] = i;
  struct ferry_components outermost =
      ferry_components_find(blocks.successors, all, blocks.count, scratch);
  search_components(&search, &outermost);
  ferry_components_free(&outermost);
  ferry_blocks_free(&blocks);
  for (size_t i = 0; i < search.found.count; i++)
    count_turn(&search, &search.found.items[i]);
  free(search.found.items);
  LLVMDisposeBuilder(builder);
}

bool ferry_turns_forget_in(LLVMValueRef function) {
  bool found = false;
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (ferry_simt_op_of(instruction) == FERRY_SIMT_WAIT) {
      ferry_replace(instruction, NULL);
      found = true;
    }
  return found;
}

static ferry_status count_turns(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    if (!LLVMIsDeclaration(function))
      ferry_turns_count_in(function);
  return NULL;
}

const struct ferry_pass ferry_turns_passes[] = {{"count-turns", .module = count_turns}, {0}};
