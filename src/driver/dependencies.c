/* The rules for make that -M, -MD and their kin ask for. */
#include "driver/build.h"

#include <string.h>

static bool has_prefixed(const struct ferry_strings *flags, const char *prefix) {
  for (size_t i = 0; i < flags->count; i++)
    if (ferry_after_prefix(flags->items[i], prefix))
      return true;
  return false;
}

/* Whether the rules take the place of the command's output. */
static bool writes_only_rules(const struct ferry_build *build) {
  return ferry_strings_has(&build->compile_flags, "-M") ||
         ferry_strings_has(&build->compile_flags, "-MM");
}

static bool writes_rules_too(const struct ferry_build *build) {
  const struct ferry_strings *flags = &build->dependency_flags;
  return build->stage != FERRY_STAGE_PREPROCESS &&
         (ferry_strings_has(flags, "-MD") || ferry_strings_has(flags, "-MMD") ||
          has_prefixed(flags, "-Wp,-MD,") || has_prefixed(flags, "-Wp,-MMD,"));
}

bool ferry_build_writes_rules(const struct ferry_build *build) {
  return writes_only_rules(build) || writes_rules_too(build);
}

/* The file that the last such flag names, or null. */
static const char *named_file(const struct ferry_strings *flags) {
  const char *file = NULL;
  for (size_t i = 0; i < flags->count; i++) {
    const char *flag = flags->items[i];
    if (strcmp(flag, "-MF") == 0)
      file = flags->items[++i];
    else
      file = ferry_after_prefix(flag, "-MF")
                 ?: ferry_after_prefix(flag, "-Wp,-MD,")
                    ?: ferry_after_prefix(flag, "-Wp,-MMD,") ?: file;
  }
  return file;
}

static char *target_of(const struct ferry_build *build, const struct ferry_source *source) {
  return build->output ? ferry_strdup(build->output) : ferry_source_output(source, ".o");
}

char *ferry_build_rules_path(const struct ferry_build *build, const struct ferry_source *source) {
  const char *named = named_file(&build->dependency_flags);
  if (named)
    return ferry_strdup(named);
  if (writes_only_rules(build))
    return ferry_strdup(build->output ?: "-");
  FERRY_AUTO_FREE char *target = target_of(build, source);
  return ferry_with_extension(target, ".d");
}

void ferry_build_add_dependency_flags(const struct ferry_build *build,
                                      const struct ferry_source *source,
                                      struct ferry_strings *command) {
  const struct ferry_strings *flags = &build->dependency_flags;
  ferry_strings_extend(command, flags);
  if (!writes_rules_too(build))
    return;
  /* Clang would derive both from its own output, which may be a scratch file. */
  FERRY_AUTO_FREE char *target = target_of(build, source);
  FERRY_AUTO_FREE char *file = ferry_build_rules_path(build, source);
  if (!named_file(flags))
    FERRY_STRINGS_ADD(command, "-MF", file);
  if (!has_prefixed(flags, "-MT") && !has_prefixed(flags, "-MQ"))
    FERRY_STRINGS_ADD(command, "-MQ", target);
}
