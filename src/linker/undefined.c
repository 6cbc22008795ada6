/* Says who needs each undefined device symbol, and how to supply it. */
#include "linker/link.h"

#include "image/bytes.h"
#include "support/file.h"
#include "support/symbols.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdlib.h>

enum { MAX_SYMBOLS = 20, MAX_USERS = 3 };

/* The merge of modules appends ".N" to a local name that is taken. */
static bool has_user(const struct ferry_piece *piece, const struct ferry_undefined_use *use) {
  bool uses = false, defines = false;
  size_t stem = strcspn(use->user, ".");
  for (size_t i = 0; i < piece->symbols.count; i++) {
    const struct ferry_symbol *symbol = &piece->symbols.items[i];
    uses |= ferry_bytes_equal(symbol->name, use->symbol);
    defines |= symbol->binding != FERRY_BIND_UNDEFINED && symbol->name.size >= stem &&
               memcmp(symbol->name.data, use->user, stem) == 0 &&
               (symbol->name.size == stem || symbol->name.data[stem] == '.');
  }
  return uses && defines;
}

static const struct ferry_piece *piece_of_user(const struct ferry_target *target,
                                               const struct ferry_undefined_use *use) {
  for (size_t i = 0; i < target->pieces.count; i++)
    if (has_user(target->pieces.items[i], use))
      return target->pieces.items[i];
  return NULL;
}

/* Reads into its own list, because other jobs are looking at the pieces. */
static bool defines(struct ferry_bytes object, const char *name) {
  struct ferry_symbols symbols = {0};
  ferry_status_free(ferry_object_symbols(object, &symbols));
  bool found = ferry_symbols_define(&symbols, name);
  free(symbols.items);
  return found;
}

static bool is_in_host_libc(const char *name) {
  void *libc = dlopen(LIBC_SO, RTLD_LAZY), *libm = dlopen(LIBM_SO, RTLD_LAZY);
  return (libc && dlsym(libc, name)) || (libm && dlsym(libm, name));
}

static const char *how_to_build(const struct ferry_target *target) {
  if (target->offload_kinds & FERRY_OFFLOAD_OPENMP)
    return "mark its definition 'declare target', and compile that file with the offloading flags";
  if (target->offload_kinds)
    return "mark its definition __device__, and compile both files with -fgpu-rdc";
  return "compile the file that defines it with --gpu";
}

static void append_fix(const struct ferry_link *link, const struct ferry_target *target,
                       const char *symbol, struct ferry_buffer *text) {
  const struct ferry_input *on_host = NULL;
  for (size_t i = 0; i < link->inputs.count; i++) {
    const struct ferry_input *input = link->inputs.items[i];
    for (size_t j = 0; j < input->pieces.count; j++) {
      const struct ferry_image *image = &input->pieces.items[j].image;
      if (!defines(image->bytes, symbol))
        continue;
      ferry_buffer_printf(text, "%s defines it for %s; compile that file for %s too", input->name,
                          ferry_arch_name(&image->arch).text, ferry_arch_name(&target->arch).text);
      return;
    }
    if (!on_host && defines(input->host, symbol))
      on_host = input;
  }
  bool in_system = on_host && strstr(on_host->name, "/libstdc++.so");
  if (is_in_host_libc(symbol) || in_system)
    ferry_buffer_printf(text, "ferry's device library does not support it; call it from the host, "
                              "or define your own");
  else if (on_host && strstr(on_host->name, "/libferry-cuda"))
    ferry_buffer_printf(text,
                        "kernels have only a part of the runtime API, and only with -rdc=true; "
                        "add that option, or make the call on the host");
  else if (on_host && !on_host->object.is_relocatable)
    ferry_buffer_printf(text,
                        "%s is a shared library, whose device code cannot be called from "
                        "outside it; link a static archive with device code",
                        on_host->name);
  else if (on_host)
    ferry_buffer_printf(text, "%s defines it only for the host; %s", on_host->name,
                        how_to_build(target));
  else if (target->offload_kinds & (FERRY_OFFLOAD_CUDA | FERRY_OFFLOAD_HIP))
    ferry_buffer_printf(text, "no input offers it; to use device code of another file, compile "
                              "both with -fgpu-rdc (nvcc: -rdc=true)");
  else
    ferry_buffer_printf(text, "no input defines it; add the object or archive that does");
}

static void append_user(const struct ferry_target *target, const struct ferry_undefined_use *use,
                        struct ferry_buffer *text) {
  const struct ferry_piece *piece = piece_of_user(target, use);
  FERRY_AUTO_FREE char *stem = ferry_strndup(use->user, strcspn(use->user, "."));
  FERRY_AUTO_FREE char *user = ferry_demangle(stem);
  ferry_buffer_printf(text, "\n  needed by '%s'%s%s", user, *use->location ? " at " : "",
                      use->location);
  /* The folder of the driver's temporary objects tells the user nothing. */
  FERRY_AUTO_FREE char *temporary = ferry_format("%s/ferry-", ferry_env("TMPDIR") ?: "/tmp");
  const char *name = piece ? piece->input->name : "ferry's device library";
  ferry_buffer_printf(text, " in %s",
                      ferry_after_prefix(name, temporary) ? ferry_path_name(name) : name);
}

ferry_status ferry_undefined_explain(struct ferry_link *link, const struct ferry_target *target,
                                     const struct ferry_reply *reply) {
  struct ferry_buffer text = {0};
  struct ferry_undefined_use use;
  size_t index = 0;
  bool more = ferry_reply_undefined(reply, index, &use);
  for (size_t count = 0; more && count < MAX_SYMBOLS; count++) {
    const char *symbol = use.symbol, *last_user = NULL;
    FERRY_AUTO_FREE char *readable = ferry_demangle(symbol);
    ferry_buffer_printf(&text, "%sundefined device symbol '%s' for %s", count ? "\n" : "", readable,
                        ferry_arch_name(&target->arch).text);
    for (size_t users = 0; more && strcmp(use.symbol, symbol) == 0;) {
      bool is_new_user = !last_user || strcmp(last_user, use.user) != 0;
      if (is_new_user && users++ < MAX_USERS)
        append_user(target, &use, &text);
      last_user = use.user;
      more = ferry_reply_undefined(reply, ++index, &use);
    }
    ferry_buffer_printf(&text, "\n  ");
    append_fix(link, target, symbol, &text);
  }
  ferry_status status = ferry_fail(FERRY_COMPILE, "%s%s", ferry_buffer_text(&text),
                                   more ? "\nand more undefined symbols" : "");
  ferry_buffer_free(&text);
  return status;
}
