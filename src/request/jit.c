#include "request/jit.h"

#include "image/elf.h"
#include "image/unsized.h"
#include "request/request.h"
#include "support/alloc.h"
#include "support/cache.h"
#include "support/file.h"
#include "support/layout.h"

#define BITCODE_SUFFIX "bc"
#define PTX_SUFFIX "ptx"

void ferry_jit_raise_arch(struct ferry_jit *jit, const struct ferry_arch *arch) {
  /* The device libraries need at least this. */
  if (!jit->arch.vendor)
    jit->arch = (struct ferry_arch){.vendor = FERRY_NVIDIA, .processor = FERRY_PORTABLE_ARCH};
  if (ferry_arch_sm(arch) > ferry_arch_sm(&jit->arch))
    jit->arch = *arch;
}

ferry_status ferry_jit_add(struct ferry_jit *jit, const struct ferry_image *image,
                           const char *name) {
  ferry_jit_raise_arch(jit, &image->arch);
  struct ferry_buffer storage = {0};
  struct ferry_image plain = {.kind = image->kind, .arch = image->arch};
  ferry_status status = ferry_image_contents(image, &storage, &plain.bytes);
  if (!status) {
    ferry_bundle_append(&jit->inputs, &plain);
    ferry_strings_add(&jit->names, name);
  }
  ferry_buffer_free(&storage);
  return status;
}

static struct ferry_hash key_of(const struct ferry_jit *jit) {
  static const char *const libraries[] = {"lib/ferry/nvptx64/libc.bc", "lib/ferry/nvptx64/libm.bc",
                                          "lib/ferry/nvptx64/openmp.bc"};
  const bool options[] = {jit->unoptimised, jit->is_for_driver, jit->is_relocatable,
                          jit->keeps_lines};
  struct ferry_hash key = {0};
  ferry_hash_add_text(&key, "jit");
  ferry_layout_hash_compiler(&key);
  for (size_t i = 0; i < FERRY_COUNT(libraries); i++) {
    FERRY_AUTO_FREE char *path = ferry_layout_path(libraries[i]);
    ferry_layout_hash_file(&key, path);
  }
  ferry_hash_add_text(&key, ferry_arch_name(&jit->arch).text);
  ferry_hash_add(&key, options, sizeof options);
  for (size_t i = 0; i < jit->names.count; i++)
    ferry_hash_add_text(&key, jit->names.items[i]);
  for (size_t i = 0; i < jit->nvvm_options.count; i++)
    ferry_hash_add_text(&key, jit->nvvm_options.items[i]);
  ferry_hash_add(&key, jit->inputs.data, jit->inputs.size);
  return key;
}

static ferry_status explain_undefined(const struct ferry_reply *reply) {
  enum { MAX_NAMED = 10 };
  struct ferry_buffer text = {0};
  struct ferry_undefined_use use;
  for (size_t i = 0; i < MAX_NAMED && ferry_reply_undefined(reply, i, &use); i++)
    ferry_buffer_printf(&text, "%s%s%s%s uses %s, which nothing defines", i ? "\n" : "",
                        use.location, *use.location ? ": " : "", use.user, use.symbol);
  ferry_status status = ferry_fail(FERRY_COMPILE, "%s", ferry_buffer_text(&text));
  ferry_buffer_free(&text);
  return status;
}

/* `foreign` has the symbols that stay undefined. */
static ferry_status send_request(const struct ferry_jit *jit, const char *ptx_path,
                                 const struct ferry_strings *foreign,
                                 struct ferry_buffer *out_bitcode, struct ferry_reply *out_reply) {
  struct ferry_arch_name arch = ferry_arch_name(&jit->arch);
  struct ferry_request request = {.kind = FERRY_REQUEST_LINK,
                                  .arch = arch.text,
                                  .link = {.level = jit->unoptimised ? "0" : "2",
                                           .closed_world = !jit->is_relocatable,
                                           .debug = jit->keeps_lines,
                                           .input_names = jit->names,
                                           .native_definitions = *foreign,
                                           .nvvm_options = jit->nvvm_options,
                                           .code = ptx_path}};
  return ferry_request_run(request, jit->names.items[0], ferry_buffer_bytes(&jit->inputs),
                           out_bitcode, out_reply);
}

static ferry_status run_link(const struct ferry_jit *jit, const char *ptx_path,
                             struct ferry_buffer *out_bitcode) {
  struct ferry_strings foreign = {0};
  if (jit->is_for_driver)
    FERRY_STRINGS_ADD(&foreign, "vprintf", "malloc", "free", "__assertfail",
                      "cudaCGGetIntrinsicHandle", "cudaCGSynchronize");
  struct ferry_reply reply;
  ferry_status status = send_request(jit, ptx_path, &foreign, out_bitcode, &reply);
  if (!status && reply.outcome == FERRY_OUTCOME_UNDEFINED && jit->is_relocatable) {
    struct ferry_undefined_use use;
    for (size_t i = 0; ferry_reply_undefined(&reply, i, &use); i++)
      ferry_strings_add(&foreign, use.symbol);
    ferry_reply_free(&reply);
    status = send_request(jit, ptx_path, &foreign, out_bitcode, &reply);
  }
  if (!status && reply.outcome == FERRY_OUTCOME_UNDEFINED)
    status = explain_undefined(&reply);
  ferry_reply_free(&reply);
  ferry_strings_free(&foreign);
  return status;
}

static ferry_status run_link_to_ptx(const struct ferry_jit *jit, struct ferry_buffer *out_bitcode,
                                    struct ferry_buffer *out_ptx) {
  FERRY_AUTO_FREE char *folder = NULL;
  FERRY_TRY(ferry_directory_temporary(&folder));
  FERRY_AUTO_FREE char *path = ferry_format("%s/linked.ptx", folder);
  ferry_status status = run_link(jit, path, out_bitcode);
  if (!status)
    status = ferry_file_read(path, out_ptx);
  ferry_directory_remove(folder);
  return status;
}

ferry_status ferry_jit_link(const struct ferry_jit *jit, struct ferry_buffer *out_bitcode,
                            struct ferry_buffer *out_ptx) {
  if (!jit->names.count)
    return ferry_fail(FERRY_INVALID, "there is nothing to link");
  struct ferry_hash key = key_of(jit);
  if (ferry_cache_read(key, BITCODE_SUFFIX, out_bitcode) &&
      (!out_ptx || ferry_cache_read(key, PTX_SUFFIX, out_ptx)))
    return NULL;
  ferry_buffer_free(out_bitcode);
  FERRY_TRY(out_ptx ? run_link_to_ptx(jit, out_bitcode, out_ptx)
                    : run_link(jit, NULL, out_bitcode));
  free(ferry_cache_store(key, BITCODE_SUFFIX, ferry_buffer_bytes(out_bitcode)));
  if (out_ptx)
    free(ferry_cache_store(key, PTX_SUFFIX, ferry_buffer_bytes(out_ptx)));
  return NULL;
}

ferry_status ferry_jit_link_bundle(const struct ferry_jit *jit, bool with_ptx,
                                   struct ferry_buffer *out_bundle) {
  struct ferry_buffer bitcode = {0}, ptx = {0};
  ferry_status status = ferry_jit_link(jit, &bitcode, with_ptx ? &ptx : NULL);
  struct ferry_image image = {
      .kind = FERRY_IMAGE_PTX, .arch = jit->arch, .bytes = ferry_buffer_bytes(&ptx)};
  if (!status && with_ptx)
    ferry_bundle_append(out_bundle, &image);
  image.kind = FERRY_IMAGE_BITCODE;
  image.bytes = ferry_buffer_bytes(&bitcode);
  if (!status) {
    ferry_bundle_append(out_bundle, &image);
    ferry_unsized_end_bundle(out_bundle);
  }
  ferry_buffer_free(&bitcode);
  ferry_buffer_free(&ptx);
  return status;
}

void ferry_jit_free(struct ferry_jit *jit) {
  ferry_buffer_free(&jit->inputs);
  ferry_strings_free(&jit->names);
  ferry_strings_free(&jit->nvvm_options);
}

ferry_status ferry_jit_bundle_of_object(struct ferry_bytes object, const char *name,
                                        struct ferry_bytes *out_bundle) {
  struct ferry_elf elf;
  FERRY_TRY(ferry_status_note(ferry_elf_parse(object, &elf), "%s", name));
  size_t index = ferry_elf_find_section(&elf, FERRY_OBJECT_SECTION);
  if (!index)
    return ferry_fail(FERRY_NO_IMAGE,
                      "%s has no device code that ferry can link; rebuild it with ferry-nvcc -dc",
                      name);
  *out_bundle = ferry_elf_section(&elf, index).bytes;
  return NULL;
}

ferry_status ferry_jit_to_bitcode(struct ferry_image *image, const char *name, bool unoptimised,
                                  struct ferry_buffer *storage) {
  struct ferry_jit jit = {.unoptimised = unoptimised};
  ferry_status status = ferry_jit_add(&jit, image, name);
  ferry_buffer_free(storage);
  if (!status)
    status = ferry_jit_link(&jit, storage, NULL);
  *image = (struct ferry_image){
      .kind = FERRY_IMAGE_BITCODE, .arch = jit.arch, .bytes = ferry_buffer_bytes(storage)};
  ferry_jit_free(&jit);
  return status;
}
