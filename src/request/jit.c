#include "request/jit.h"

#include "request/request.h"
#include "support/alloc.h"
#include "support/cache.h"
#include "support/file.h"
#include "support/layout.h"

#define BITCODE_SUFFIX "bc"
#define PTX_SUFFIX "ptx"

ferry_status ferry_jit_add(struct ferry_jit *jit, const struct ferry_image *image,
                           const char *name) {
  /* The device libraries need at least this. */
  if (!jit->arch.vendor)
    FERRY_TRY(ferry_arch_parse(NULL, FERRY_PORTABLE_ARCH, &jit->arch));
  if (ferry_arch_sm(&image->arch) > ferry_arch_sm(&jit->arch))
    jit->arch = image->arch;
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
  const bool options[] = {jit->unoptimised, jit->keeps_functions, jit->keeps_lines};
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

static ferry_status run_link(const struct ferry_jit *jit, const char *ptx_path,
                             struct ferry_buffer *out_bitcode) {
  struct ferry_arch_name arch = ferry_arch_name(&jit->arch);
  struct ferry_request request = {.kind = FERRY_REQUEST_LINK,
                                  .arch = arch.text,
                                  .link = {.level = jit->unoptimised ? "0" : "2",
                                           .closed_world = !jit->keeps_functions,
                                           .debug = jit->keeps_lines,
                                           .input_names = jit->names,
                                           .code = ptx_path}};
  struct ferry_reply reply;
  ferry_status status = ferry_request_run(request, jit->names.items[0],
                                          ferry_buffer_bytes(&jit->inputs), out_bitcode, &reply);
  if (!status && reply.outcome == FERRY_OUTCOME_UNDEFINED)
    status = explain_undefined(&reply);
  ferry_reply_free(&reply);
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

void ferry_jit_free(struct ferry_jit *jit) {
  ferry_buffer_free(&jit->inputs);
  ferry_strings_free(&jit->names);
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
