/* Works out which archive members the host link will take, by resolving symbols as it does. Asking
 * the linker would cost a second host link, and its trace cannot tell two members of one name
 * apart.
 *
 * The linkers differ. GNU ld and gold look at an archive only where it is named, or within its
 * group. lld also goes back to earlier archives. mold reads all plain objects before any archive.
 */
#include "linker/link.h"

#include <stdlib.h>
#include <string.h>

struct symbol {
  bool defined, needed;
  struct ferry_input *provider; /* a member that is not taken yet */
  size_t provider_scope;
};

struct resolver {
  struct ferry_link *link;
  enum ferry_flavour flavour;
  size_t scope;
  struct ferry_table symbols;
  FERRY_LIST(struct ferry_input *) pending;
  struct ferry_symbols scratch;
};

static struct symbol *symbol_named(struct resolver *resolver, const void *name, size_t length) {
  struct symbol *symbol = ferry_table_get(&resolver->symbols, name, length);
  if (!symbol) {
    symbol = ferry_alloc(1, sizeof *symbol);
    ferry_table_put(&resolver->symbols, name, length, symbol);
  }
  return symbol;
}

static bool has_provider(const struct resolver *resolver, const struct symbol *symbol) {
  return symbol->provider &&
         (resolver->flavour != FERRY_GNU_LD || symbol->provider_scope == resolver->scope);
}

static void take(struct resolver *resolver, struct ferry_input *input) {
  if (!input->is_taken)
    FERRY_PUSH(&resolver->pending, input);
  input->is_taken = true;
}

static void need(struct resolver *resolver, const void *name, size_t length) {
  struct symbol *symbol = symbol_named(resolver, name, length);
  symbol->needed = true;
  if (!symbol->defined && has_provider(resolver, symbol))
    take(resolver, symbol->provider);
}

/* With --wrap=f, a use of f is one of __wrap_f, and a use of __real_f is one of f. */
static void need_through_wrappers(struct resolver *resolver, struct ferry_bytes name) {
  const struct ferry_strings *wrapped = &resolver->link->wrapped;
  if (!wrapped->count) {
    need(resolver, name.data, name.size);
    return;
  }
  FERRY_AUTO_FREE char *wrapper = ferry_format("__wrap_%.*s", (int)name.size, name.data);
  const char *plain = wrapper + strlen("__wrap_"), *real = ferry_after_prefix(plain, "__real_");
  const char *used = plain;
  if (ferry_strings_has(wrapped, plain))
    used = wrapper;
  else if (real && ferry_strings_has(wrapped, real))
    used = real;
  need(resolver, used, strlen(used));
}

static ferry_status read_symbols(struct resolver *resolver, const struct ferry_input *input) {
  resolver->scratch.count = 0;
  return ferry_status_note(ferry_object_symbols(input->host, &resolver->scratch), "%s",
                           input->name);
}

static ferry_status settle(struct resolver *resolver) {
  while (resolver->pending.count) {
    const struct ferry_input *input = resolver->pending.items[--resolver->pending.count];
    FERRY_TRY(read_symbols(resolver, input));
    for (size_t i = 0; i < resolver->scratch.count; i++) {
      const struct ferry_symbol *entry = &resolver->scratch.items[i];
      if (entry->binding == FERRY_BIND_UNDEFINED) {
        need_through_wrappers(resolver, entry->name);
      } else if (entry->binding >= FERRY_BIND_WEAK) {
        struct symbol *symbol = symbol_named(resolver, entry->name.data, entry->name.size);
        symbol->defined |=
            !(resolver->flavour == FERRY_MOLD && !input->object.is_relocatable && symbol->provider);
      }
    }
  }
  return NULL;
}

static ferry_status offer(struct resolver *resolver, struct ferry_input *member) {
  FERRY_TRY(read_symbols(resolver, member));
  for (size_t i = 0; i < resolver->scratch.count; i++) {
    const struct ferry_symbol *entry = &resolver->scratch.items[i];
    if (entry->binding < FERRY_BIND_WEAK)
      continue;
    struct symbol *symbol = symbol_named(resolver, entry->name.data, entry->name.size);
    if (symbol->defined || has_provider(resolver, symbol))
      continue;
    symbol->provider = member;
    symbol->provider_scope = resolver->scope;
    if (symbol->needed)
      take(resolver, member);
  }
  return NULL;
}

static ferry_status resolve(struct resolver *resolver) {
  struct ferry_link *link = resolver->link;
  for (size_t i = 0; i < link->required.count; i++)
    need(resolver, link->required.items[i], strlen(link->required.items[i]));
  for (size_t i = 0; resolver->flavour == FERRY_MOLD && i < link->inputs.count; i++)
    if (link->inputs.items[i]->is_named && link->inputs.items[i]->object.is_relocatable)
      take(resolver, link->inputs.items[i]);
  FERRY_TRY(settle(resolver));

  for (size_t i = 0; i < link->mentions.count; i++) {
    const struct ferry_mention *mention = &link->mentions.items[i];
    resolver->scope = mention->scope;
    for (size_t j = mention->first; j < mention->first + mention->count; j++) {
      struct ferry_input *input = link->inputs.items[j];
      if (!mention->is_lazy)
        take(resolver, input);
      else if (!input->is_taken)
        FERRY_TRY(offer(resolver, input));
      FERRY_TRY(settle(resolver));
    }
  }
  return NULL;
}

ferry_status ferry_host_resolve(struct ferry_link *link) {
  bool in_doubt = false;
  for (size_t i = 0; i < link->inputs.count; i++) {
    const struct ferry_input *input = link->inputs.items[i];
    in_doubt |= !input->is_named && input->pieces.count && input->host.size;
  }
  if (!in_doubt) {
    for (size_t i = 0; i < link->inputs.count; i++)
      link->inputs.items[i]->is_taken = link->inputs.items[i]->is_named;
    return NULL;
  }
  /* With no host link here, there are no start files to ask for `main`. */
  if (link->options.output_kind != FERRY_OUTPUT_HOST)
    ferry_strings_add(&link->required, "main");
  static struct resolver resolver;
  resolver = (struct resolver){.link = link, .flavour = link->options.flavour};
  return resolve(&resolver);
}
