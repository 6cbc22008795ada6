/* Which pieces make one architecture's image: those of the inputs that the host takes, and then
 * those of any archive member that defines a symbol which they need, wherever its archive stands.
 */
#include "linker/link.h"

#include "support/symbols.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_REPORTED = 20 };

struct resolver {
  struct ferry_pieces all;
  struct ferry_table chosen;    /* by the piece's address */
  struct ferry_table defined;   /* by name: any chosen piece that defines it */
  struct ferry_table strong;    /* by name: the piece whose definition cannot be replaced */
  struct ferry_table providers; /* by name: the first archive member that defines it */
  struct ferry_pieces queue;
  struct ferry_buffer duplicates;
  size_t duplicate_count;
};

static bool is_chosen(const struct resolver *resolver, const struct ferry_piece *piece) {
  return ferry_table_get(&resolver->chosen, (const void *)&piece, sizeof piece) != NULL;
}

static void note_duplicate(struct resolver *resolver, struct ferry_bytes name,
                           const struct ferry_piece *first, const struct ferry_piece *second) {
  if (resolver->duplicate_count++ >= MAX_REPORTED)
    return;
  FERRY_AUTO_FREE char *symbol = ferry_strndup((const char *)name.data, name.size);
  FERRY_AUTO_FREE char *readable = ferry_demangle(symbol);
  ferry_buffer_printf(&resolver->duplicates, "\n  '%s' is defined in %s and in %s", readable,
                      first->input->name, second->input->name);
}

static void choose(struct resolver *resolver, struct ferry_piece *piece) {
  ferry_table_put(&resolver->chosen, (const void *)&piece, sizeof piece, piece);
  FERRY_PUSH(&resolver->queue, piece);
  for (size_t i = 0; i < piece->symbols.count; i++) {
    struct ferry_bytes name = piece->symbols.items[i].name;
    if (piece->symbols.items[i].binding >= FERRY_BIND_WEAK)
      ferry_table_put(&resolver->defined, name.data, name.size, piece);
    if (piece->symbols.items[i].binding != FERRY_BIND_STRONG)
      continue;
    const struct ferry_piece *earlier = ferry_table_get(&resolver->strong, name.data, name.size);
    if (earlier)
      note_duplicate(resolver, name, earlier, piece);
    else
      ferry_table_put(&resolver->strong, name.data, name.size, piece);
  }
}

static void offer(struct resolver *resolver, struct ferry_piece *piece) {
  for (size_t i = 0; i < piece->symbols.count; i++) {
    struct ferry_bytes name = piece->symbols.items[i].name;
    if (piece->symbols.items[i].binding >= FERRY_BIND_WEAK &&
        !ferry_table_get(&resolver->providers, name.data, name.size))
      ferry_table_put(&resolver->providers, name.data, name.size, piece);
  }
}

static void need(struct resolver *resolver, const void *name, size_t length) {
  struct ferry_piece *provider = ferry_table_get(&resolver->providers, name, length);
  if (provider && !ferry_table_get(&resolver->defined, name, length))
    choose(resolver, provider);
}

static ferry_status resolve(struct ferry_link *link, struct ferry_target *target,
                            struct resolver *resolver) {
  for (size_t i = 0; i < link->inputs.count; i++)
    ferry_input_pieces_for(link->inputs.items[i], &target->arch, &resolver->all);
  for (size_t i = 0; i < resolver->all.count; i++) {
    struct ferry_piece *piece = resolver->all.items[i];
    FERRY_TRY(ferry_piece_scan(piece));
    (piece->input->is_taken ? choose : offer)(resolver, piece);
  }
  const struct ferry_strings *required = &link->options.vendors[target->arch.vendor].undefined;
  for (size_t i = 0; i < required->count; i++)
    need(resolver, required->items[i], strlen(required->items[i]));
  for (size_t i = 0; i < resolver->queue.count; i++) {
    const struct ferry_symbols *symbols = &resolver->queue.items[i]->symbols;
    for (size_t j = 0; j < symbols->count; j++)
      if (symbols->items[j].binding == FERRY_BIND_UNDEFINED)
        need(resolver, symbols->items[j].name.data, symbols->items[j].name.size);
  }
  if (resolver->duplicate_count)
    return ferry_fail(FERRY_COMPILE,
                      "duplicate device symbols for %s:%s%s\nkeep one definition, or make them "
                      "static or inline",
                      ferry_arch_name(&target->arch).text, resolver->duplicates.data,
                      resolver->duplicate_count > MAX_REPORTED ? "\n  and more" : "");

  for (size_t i = 0; i < resolver->all.count; i++)
    if (is_chosen(resolver, resolver->all.items[i])) {
      FERRY_PUSH(&target->pieces, resolver->all.items[i]);
      target->offload_kinds |= resolver->all.items[i]->image.offload_kinds;
    }
  return NULL;
}

ferry_status ferry_device_resolve(struct ferry_link *link, struct ferry_target *target) {
  struct resolver resolver = {0};
  ferry_status status = resolve(link, target, &resolver);
  free((void *)resolver.all.items);
  free((void *)resolver.queue.items);
  ferry_table_free(&resolver.chosen);
  ferry_table_free(&resolver.defined);
  ferry_table_free(&resolver.strong);
  ferry_table_free(&resolver.providers);
  ferry_buffer_free(&resolver.duplicates);
  return status;
}
