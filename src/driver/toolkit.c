#include "driver/toolkit.h"

#include "support/alloc.h"
#include "support/file.h"

static bool is_vendors(const char *folder) {
  FERRY_AUTO_FREE char *nvidia = ferry_format("%s/crt/host_config.h", folder);
  FERRY_AUTO_FREE char *amd = ferry_format("%s/hip/amd_detail", folder);
  return ferry_file_exists(nvidia) || ferry_file_exists(amd);
}

static bool uses_toolkit(const struct ferry_build *build) {
  static const char *const libraries[] = {"-lcudart", "-lcublas",   "-lcurand", "-lcufft",
                                          "-lhip",    "-lamdhip64", NULL};
  for (size_t i = 0; i < build->sources.count; i++)
    if (ferry_cuda_mode.takes(build, &build->sources.items[i]))
      return true;
  for (size_t i = 0; i < build->link_words.count; i++)
    if (ferry_has_any_prefix(build->link_words.items[i], libraries))
      return true;
  return ferry_strings_has(&build->compile_flags, "-D__NVCC__");
}

/* Thrust, CUB and libcu++ have a folder of their own since CUDA 13. */
static void keep_cccl(const char *folder, struct ferry_strings *flags) {
  FERRY_AUTO_FREE char *cccl = ferry_format("%s/cccl", folder);
  if (ferry_file_exists(cccl))
    FERRY_STRINGS_ADD(flags, "-isystem", cccl);
}

void ferry_toolkit_replace_vendors(struct ferry_build *build) {
  if (!uses_toolkit(build))
    return;
  struct ferry_strings kept = {0};
  for (char **flag = build->compile_flags.items; flag && *flag; flag++) {
    const char *folder = ferry_after_prefix(*flag, "-I");
    if (!folder)
      folder = ferry_after_prefix(*flag, "-isystem");
    bool has_two_words = folder && !*folder;
    if (has_two_words)
      folder = flag[1];
    if (folder && is_vendors(folder)) {
      keep_cccl(folder, &kept);
      flag += has_two_words;
    } else {
      ferry_strings_add(&kept, *flag);
    }
  }
  ferry_strings_free(&build->compile_flags);
  build->compile_flags = kept;
}
