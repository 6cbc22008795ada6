/* Which GPUs a command builds for. */
#include "driver/build.h"
#include "runtime/runtime.h"

#include <string.h>

/* AMD has no portable form of code, so a triple alone gets the most widespread of its GPUs. */
#define DEFAULT_AMD_ARCH "gfx90a"

static void add(struct ferry_build *build, struct ferry_arch arch) {
  for (size_t i = 0; i < build->archs.count; i++)
    if (ferry_arch_equal(&build->archs.items[i], &arch))
      return;
  FERRY_PUSH(&build->archs, arch);
}

static ferry_status add_named(struct ferry_build *build, const char *name) {
  struct ferry_arch arch;
  FERRY_TRY(ferry_arch_parse(NULL, name, &arch));
  if (arch.vendor == FERRY_NVIDIA && ferry_arch_sm(&arch) < 70) {
    ferry_warn("ferry needs sm_70 or later; building for sm_70 in place of %s", name);
    return add_named(build, "sm_70");
  }
  add(build, arch);
  return NULL;
}

/* Adds the GPUs of one vendor, or of any. With none, adds what the virtual GPU should model. */
static ferry_status add_present(struct ferry_build *build, enum ferry_vendor vendor) {
  bool found = false;
  const struct ferry_platform *platform;
  for (size_t i = 0; (platform = ferry_platform_at(i)); i++)
    for (size_t j = 0; j < platform->devices.count; j++) {
      const struct ferry_device_info *info = ferry_device_info(platform->devices.items[j]);
      struct ferry_arch arch = info->arch;
      arch.xnack = arch.sramecc = FERRY_ANY;
      if (!(info->caps & FERRY_CAP_BITCODE) && (!vendor || vendor == arch.vendor)) {
        add(build, arch);
        found = true;
      }
    }
  if (found)
    return NULL;
  const char *modelled = ferry_env("FERRY_VIRTUAL_ARCH");
  if (modelled && !vendor)
    return add_named(build, modelled);
  return add_named(build, vendor == FERRY_AMD ? DEFAULT_AMD_ARCH : FERRY_PORTABLE_ARCH);
}

ferry_status ferry_build_add_archs(struct ferry_build *build, const char *names) {
  struct ferry_strings list = {0};
  ferry_strings_split(&list, names, ",");
  ferry_status status = list.count ? NULL : add_named(build, names);
  for (size_t i = 0; i < list.count && !status; i++)
    status = strcasecmp(list.items[i], "native") == 0 ? add_present(build, FERRY_VENDOR_NONE)
                                                      : add_named(build, list.items[i]);
  build->archs_named = true;
  ferry_strings_free(&list);
  return status;
}

ferry_status ferry_build_choose_archs(struct ferry_build *build) {
  unsigned covered = 0;
  for (size_t i = 0; i < build->archs.count; i++) {
    const struct ferry_arch *arch = &build->archs.items[i];
    if (build->vendors && !build->any_vendor && !(build->vendors & 1u << arch->vendor))
      return ferry_fail(FERRY_INVALID, "%s needs the target %s, which is not among those named",
                        arch->processor, ferry_vendor_triple(arch->vendor));
    covered |= 1u << arch->vendor;
  }
  for (enum ferry_vendor vendor = FERRY_NVIDIA; vendor <= FERRY_AMD; vendor++)
    if (build->vendors & ~covered & 1u << vendor)
      FERRY_TRY(add_present(build, vendor));
  return build->archs.count ? NULL : add_present(build, FERRY_VENDOR_NONE);
}
