/* Which architectures to build. The choice depends only on the set of inputs, never on their order.
 *
 * The candidates are the architectures of the inputs that the host takes. One is complete if every
 * such input has code that can join it. Complete ones are built, but for those that only a library
 * offers while the program's own objects name others. An incomplete one is built, with a warning,
 * only if its vendor has no complete one and the program's own objects name it. */
#include "linker/link.h"

#include <stdlib.h>
#include <string.h>

struct candidate {
  struct ferry_arch arch;
  bool is_named;
  const struct ferry_input *lacking; /* an input with no code for it */
};

struct candidates {
  struct candidate *items;
  size_t count, capacity;
};

bool ferry_is_generic(const struct ferry_arch *arch) {
  return strcmp(arch->processor, "generic") == 0;
}

/* How well an image suits `arch`: 0 for not at all, and the higher the better. */
static unsigned suitability(const struct ferry_image *image, const struct ferry_arch *arch) {
  const struct ferry_arch *own = &image->arch;
  bool is_bitcode = image->kind == FERRY_IMAGE_BITCODE;
  if (own->vendor != arch->vendor)
    return 0;
  unsigned closeness = 0;
  if (ferry_arch_equal(own, arch))
    closeness = 10000;
  else if (ferry_is_generic(own))
    closeness = 1;
  else if (is_bitcode && own->vendor == FERRY_NVIDIA ? ferry_arch_runs_ptx(own, arch)
                                                     : ferry_arch_runs_native(own, arch))
    closeness = 2 + ferry_arch_sm(own) + (own->xnack != FERRY_ANY) + (own->sramecc != FERRY_ANY);
  return closeness ? 2 * closeness + is_bitcode : 0;
}

void ferry_input_pieces_for(struct ferry_input *input, const struct ferry_arch *arch,
                            struct ferry_pieces *out_pieces) {
  struct ferry_piece *best = NULL;
  for (size_t i = 0; i < input->pieces.count; i++) {
    struct ferry_piece *piece = &input->pieces.items[i];
    if (suitability(&piece->image, arch) > (best ? suitability(&best->image, arch) : 0))
      best = piece;
    if (best && (i + 1 == input->pieces.count || piece[1].unit != piece->unit)) {
      FERRY_PUSH(out_pieces, best);
      best = NULL;
    }
  }
}

static void add_candidate(struct candidates *candidates, const struct ferry_arch *arch,
                          bool is_named) {
  for (size_t i = 0; i < candidates->count; i++)
    if (ferry_arch_equal(&candidates->items[i].arch, arch)) {
      candidates->items[i].is_named |= is_named;
      return;
    }
  FERRY_PUSH(candidates, (struct candidate){.arch = *arch, .is_named = is_named});
}

static int by_name(const void *left, const void *right) {
  const struct candidate *a = left, *b = right;
  return strverscmp(ferry_arch_name(&a->arch).text, ferry_arch_name(&b->arch).text);
}

/* A file that is only device code has one architecture, and others of its kind have the rest. */
static const struct ferry_input *find_lacking(struct ferry_link *link,
                                              const struct ferry_arch *arch) {
  struct ferry_pieces pieces = {0};
  const struct ferry_input *lacking = NULL;
  for (size_t i = 0; i < link->inputs.count && !lacking; i++) {
    struct ferry_input *input = link->inputs.items[i];
    if (!input->is_taken || !input->pieces.count || !input->host.size)
      continue;
    pieces.count = 0;
    ferry_input_pieces_for(input, arch, &pieces);
    lacking = pieces.count ? NULL : input;
  }
  free((void *)pieces.items);
  return lacking;
}

static ferry_status defines_main(struct ferry_input *input, bool *out_defines) {
  *out_defines = false;
  for (size_t i = 0; i < input->pieces.count && !*out_defines; i++) {
    struct ferry_piece *piece = &input->pieces.items[i];
    if (piece->image.offload_kinds)
      continue;
    FERRY_TRY(ferry_piece_scan(piece));
    *out_defines = ferry_symbols_define(&piece->symbols, "main");
  }
  return NULL;
}

/* A device `main` from --gpu makes a whole program. It is looked for in archives only on request.
 */
static ferry_status find_main(struct ferry_link *link) {
  bool has_offloading = false;
  for (int lazily = 0; lazily <= link->options.whole_program; lazily++)
    for (size_t i = 0; i < link->inputs.count; i++) {
      struct ferry_input *input = link->inputs.items[i];
      if (input->is_taken == lazily || !input->pieces.count)
        continue;
      has_offloading |= input->pieces.items[0].image.offload_kinds != 0;
      FERRY_TRY(defines_main(input, &link->whole_program));
      if (link->whole_program) {
        input->is_taken = input->is_named = true;
        return NULL;
      }
    }
  /* To clang-linker-wrapper, the option only says that the link sees all device code. */
  if (link->options.whole_program && !has_offloading &&
      link->options.output_kind == FERRY_OUTPUT_HOST)
    return ferry_fail(FERRY_NOT_FOUND, "no input defines 'main' for the GPU; compile the file that "
                                       "has it with --gpu");
  return NULL;
}

static bool has_vendor(const struct candidates *candidates, enum ferry_vendor vendor,
                       bool only_complete) {
  for (size_t i = 0; i < candidates->count; i++)
    if (candidates->items[i].arch.vendor == vendor &&
        !(only_complete && candidates->items[i].lacking))
      return true;
  return false;
}

/* Code that names no processor takes those of --arch and --should-extract. */
static ferry_status add_for_generic(struct ferry_link *link, const struct ferry_piece *piece,
                                    struct candidates *candidates) {
  enum ferry_vendor vendor = piece->image.arch.vendor;
  struct ferry_arch arch;
  for (size_t i = 0; i < link->options.wanted_archs.count; i++) {
    FERRY_TRY(ferry_arch_parse(NULL, link->options.wanted_archs.items[i], &arch));
    if (arch.vendor == vendor)
      add_candidate(candidates, &arch, true);
  }
  if (has_vendor(candidates, vendor, false))
    return NULL;
  if (vendor == FERRY_AMD)
    return ferry_fail(FERRY_INVALID, "%s names no AMD processor; give one, as in --arch=gfx90a",
                      piece->input->name);
  FERRY_TRY(ferry_arch_parse(NULL, FERRY_PORTABLE_ARCH, &arch));
  add_candidate(candidates, &arch, true);
  return NULL;
}

static ferry_status gather(struct ferry_link *link, struct candidates *candidates) {
  const struct ferry_piece *generic[FERRY_AMD + 1] = {0};
  for (size_t i = 0; i < link->inputs.count; i++) {
    const struct ferry_input *input = link->inputs.items[i];
    for (size_t j = 0; input->is_taken && j < input->pieces.count; j++) {
      const struct ferry_piece *piece = &input->pieces.items[j];
      if (ferry_is_generic(&piece->image.arch))
        generic[piece->image.arch.vendor] = piece;
      else
        add_candidate(candidates, &piece->image.arch, input->is_named);
    }
  }
  for (enum ferry_vendor vendor = FERRY_NVIDIA; vendor <= FERRY_AMD; vendor++)
    if (generic[vendor] && !has_vendor(candidates, vendor, false))
      FERRY_TRY(add_for_generic(link, generic[vendor], candidates));
  return NULL;
}

static void choose(struct ferry_link *link, struct candidates *candidates) {
  bool any_named = false, named_is_complete[FERRY_AMD + 1] = {0};
  for (size_t i = 0; i < candidates->count; i++) {
    struct candidate *candidate = &candidates->items[i];
    candidate->lacking = find_lacking(link, &candidate->arch);
    any_named |= candidate->is_named;
    named_is_complete[candidate->arch.vendor] |= candidate->is_named && !candidate->lacking;
  }
  bool any_complete =
      has_vendor(candidates, FERRY_NVIDIA, true) || has_vendor(candidates, FERRY_AMD, true);
  for (size_t i = 0; i < candidates->count; i++) {
    const struct candidate *candidate = &candidates->items[i];
    enum ferry_vendor vendor = candidate->arch.vendor;
    bool wanted = candidate->lacking ? !has_vendor(candidates, vendor, true) &&
                                           (any_named ? candidate->is_named : !any_complete)
                                     : candidate->is_named || !named_is_complete[vendor];
    if (wanted && candidate->lacking)
      ferry_warn("%s has no code for %s, so its kernels cannot run there", candidate->lacking->name,
                 ferry_arch_name(&candidate->arch).text);
    if (wanted)
      FERRY_PUSH(&link->targets, (struct ferry_target){.arch = candidate->arch});
  }
}

ferry_status ferry_targets_choose(struct ferry_link *link) {
  if (!link->options.relocatable)
    FERRY_TRY(find_main(link));
  struct candidates candidates = {0};
  ferry_status status = gather(link, &candidates);
  if (!status && candidates.count) {
    qsort(candidates.items, candidates.count, sizeof *candidates.items, by_name);
    choose(link, &candidates);
  }
  free(candidates.items);
  return status;
}
