#include "driver/host_check.h"

#include "support/layout.h"

void ferry_build_add_host_check(struct ferry_build *build) {
  /* Plain accesses are all that matter. By default a read is left out if a write to the same place
   * follows it. */
  static const char *const choices[] = {"atomics=0", "func-entry-exit=0", "read-before-write"};
  struct ferry_strings *flags = &build->compile_flags;
  FERRY_STRINGS_ADD(flags, "-Xarch_host", "-fsanitize=thread");
  for (size_t i = 0; i < FERRY_COUNT(choices); i++) {
    ferry_strings_add(flags, "-mllvm");
    ferry_strings_addf(flags, "-tsan-instrument-%s", choices[i]);
  }

  FERRY_AUTO_FREE char *folder = ferry_layout_path("lib");
  struct ferry_strings *words = &build->link_words;
  ferry_strings_add(words, "-Wl,--wrap=free,--wrap=realloc");
  ferry_strings_add(words, "-Wl,--wrap=_ZdlPv,--wrap=_ZdlPvm,--wrap=_ZdaPv,--wrap=_ZdaPvm");
  /* The library comes before the objects that need it. */
  ferry_strings_add(words, "-Wl,--push-state,--no-as-needed");
  ferry_strings_addf(words, "%s/libferry-host-check.so", folder);
  FERRY_STRINGS_ADD(words, "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", folder);
}
