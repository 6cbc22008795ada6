#include "driver/toolkit.h"

#include "support/alloc.h"
#include "support/file.h"
#include "support/json.h"

#include <stdlib.h>

static bool is_vendors(const char *folder) {
  FERRY_AUTO_FREE char *nvidia = ferry_format("%s/crt/host_config.h", folder);
  FERRY_AUTO_FREE char *amd = ferry_format("%s/hip/amd_detail", folder);
  return ferry_file_exists(nvidia) || ferry_file_exists(amd);
}

static bool uses_toolkit(const struct ferry_build *build) {
  static const char *const libraries[] = {"-lcuda", "-lcublas", "-lcurand",   "-lcufft", "-lnvrtc",
                                          "-lnvvm", "-lhip",    "-lamdhip64", NULL};
  for (size_t i = 0; i < build->sources.count; i++)
    if (ferry_cuda_mode.takes(build, &build->sources.items[i]))
      return true;
  for (size_t i = 0; i < build->link_words.count; i++)
    if (ferry_has_any_prefix(build->link_words.items[i], libraries))
      return true;
  return ferry_strings_has(&build->compile_flags, "-D__NVCC__");
}

/* Writes the file with which clang sees a folder `shown` that holds only the CCCL of `folder`. */
static ferry_status write_overlay(const char *folder, const char *shown, const char *path) {
  static const char *const parts[] = {"cub", "cuda", "nv", "thrust"};
  struct ferry_buffer text = {0};
  struct ferry_json json = {.out = &text};
  ferry_json_begin_object(&json, NULL);
  ferry_json_integer(&json, "version", 0);
  ferry_json_begin_array(&json, "roots");
  for (size_t i = 0; i < FERRY_COUNT(parts); i++) {
    FERRY_AUTO_FREE char *name = ferry_format("%s/%s", shown, parts[i]);
    FERRY_AUTO_FREE char *real = ferry_format("%s/%s", folder, parts[i]);
    ferry_json_begin_object(&json, NULL);
    ferry_json_text(&json, "type", "directory-remap");
    ferry_json_text(&json, "name", name);
    ferry_json_text(&json, "external-contents", real);
    ferry_json_end_object(&json);
  }
  ferry_json_end_array(&json);
  ferry_json_end_object(&json);
  ferry_status status = ferry_file_write(path, text.data, text.size, 0600);
  ferry_buffer_free(&text);
  return status;
}

/* Thrust, CUB and libcu++ have a folder of their own only since CUDA 13. */
static ferry_status keep_cccl(struct ferry_build *build, const char *folder,
                              struct ferry_strings *flags) {
  FERRY_AUTO_FREE char *own_folder = ferry_format("%s/cccl", folder);
  if (ferry_file_exists(own_folder)) {
    FERRY_STRINGS_ADD(flags, "-isystem", own_folder);
    return NULL;
  }
  FERRY_AUTO_FREE char *thrust = ferry_format("%s/thrust", folder);
  FERRY_AUTO_FREE char *absolute = realpath(folder, NULL);
  if (!absolute || !ferry_file_exists(thrust))
    return NULL;
  FERRY_AUTO_FREE char *shown = ferry_format("%s/cccl", absolute);
  FERRY_AUTO_FREE char *overlay = NULL;
  FERRY_TRY(ferry_build_scratch(build, "overlay.json", &overlay));
  FERRY_STRINGS_ADD(flags, "-ivfsoverlay", overlay, "-isystem", shown);
  return write_overlay(absolute, shown, overlay);
}

ferry_status ferry_toolkit_replace_vendors(struct ferry_build *build) {
  if (!uses_toolkit(build))
    return NULL;
  ferry_status status = NULL;
  struct ferry_strings kept = {0};
  for (char **flag = build->compile_flags.items; flag && *flag && !status; flag++) {
    const char *folder = ferry_after_prefix(*flag, "-I");
    if (!folder)
      folder = ferry_after_prefix(*flag, "-isystem");
    bool has_two_words = folder && !*folder;
    if (has_two_words)
      folder = flag[1];
    if (folder && is_vendors(folder)) {
      status = keep_cccl(build, folder, &kept);
      flag += has_two_words;
    } else {
      ferry_strings_add(&kept, *flag);
    }
  }
  ferry_strings_free(&build->compile_flags);
  build->compile_flags = kept;
  return status;
}
