#include "compiler/ir/loops.h"

struct search {
  struct ferry_blocks blocks;
  size_t *scratch, *ranks;
  bool *inside, *steady;
  void (*visit)(const struct ferry_loop *, void *data);
  void *data;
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

static void search_components(struct search *search, const struct ferry_components *components);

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
  search->visit(&loop, search->data);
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

void ferry_loops_visit(LLVMValueRef function, void (*visit)(const struct ferry_loop *, void *data),
                       void *data) {
  if (LLVMCountBasicBlocks(function) < 2)
    return;
  struct ferry_blocks blocks = ferry_blocks_build(function);
  FERRY_AUTO_FREE size_t *all = ferry_alloc(blocks.count, sizeof *all);
  FERRY_AUTO_FREE size_t *scratch = ferry_alloc(blocks.count, sizeof *scratch);
  FERRY_AUTO_FREE size_t *ranks = ferry_alloc(blocks.count, sizeof *ranks);
  FERRY_AUTO_FREE bool *inside = ferry_alloc(blocks.count, sizeof *inside);
  FERRY_AUTO_FREE bool *steady = ferry_alloc(blocks.count, sizeof *steady);
  struct search search = {blocks, scratch, ranks, inside, steady, visit, data};
  for (size_t i = 0; i < blocks.count; i++)
    all[i] = i;
  struct ferry_components outermost =
      ferry_components_find(blocks.successors, all, blocks.count, scratch);
  search_components(&search, &outermost);
  ferry_components_free(&outermost);
  ferry_blocks_free(&blocks);
}
