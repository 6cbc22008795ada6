#include "compiler/lto/link.h"

#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

static bool is_built_for_target(const struct ferry_device_link *link, LLVMValueRef function) {
  const char *processor = ferry_attribute_text(function, "target-cpu") ?: "";
  return strcmp(processor, link->arch.processor) == 0 && !ferry_library_owns(function);
}

/* The newest PTX version that any input may rely on. */
static char *nvidia_features(const struct ferry_device_link *link) {
  unsigned long version = FERRY_MAX(link->ptx_version, ferry_arch_ptx_version(&link->arch));
  FERRY_EACH_FUNCTION (function, link->module) {
    const char *features = ferry_attribute_text(function, "target-features") ?: "";
    for (char *at = strstr(features, "+ptx"); at; at = strstr(at, "+ptx")) {
      unsigned long stated = strtoul(at + strlen("+ptx"), &at, 10);
      version = FERRY_MAX(version, stated);
    }
  }
  return ferry_format("+ptx%lu,+%s", version, link->arch.processor);
}

static char *amd_features(const struct ferry_device_link *link) {
  static const char *const xnack[] = {"", ",-xnack", ",+xnack"};
  static const char *const sramecc[] = {"", ",-sramecc", ",+sramecc"};
  unsigned wave = ferry_arch_warp_size(&link->arch);
  FERRY_EACH_FUNCTION (function, link->module) {
    const char *features = ferry_attribute_text(function, "target-features") ?: "";
    if (strstr(features, "+wavefrontsize64") && is_built_for_target(link, function))
      wave = 64;
  }
  return ferry_format("+wavefrontsize%u%s%s", wave, xnack[link->arch.xnack],
                      sramecc[link->arch.sramecc]);
}

ferry_status ferry_target_create(struct ferry_device_link *link) {
  link->features = link->arch.vendor == FERRY_NVIDIA ? nvidia_features(link) : amd_features(link);
  LLVMCodeGenOptLevel level = link->level == '0'   ? LLVMCodeGenLevelNone
                              : link->level == '1' ? LLVMCodeGenLevelLess
                              : link->level == '3' ? LLVMCodeGenLevelAggressive
                                                   : LLVMCodeGenLevelDefault;
  FERRY_TRY(ferry_machine_create(ferry_vendor_triple(link->arch.vendor), link->arch.processor,
                                 link->features, level, &link->machine));
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(link->machine);
  LLVMSetModuleDataLayout(link->module, layout);
  LLVMDisposeTargetData(layout);
  return NULL;
}

static void define_constant(struct ferry_device_link *link, const char *name, uint64_t value) {
  LLVMValueRef variable = LLVMGetNamedGlobal(link->module, name);
  if (!variable || !LLVMIsDeclaration(variable) ||
      LLVMGetTypeKind(LLVMGlobalGetValueType(variable)) != LLVMIntegerTypeKind)
    return;
  LLVMSetInitializer(variable, LLVMConstInt(LLVMGlobalGetValueType(variable), value, false));
  LLVMSetGlobalConstant(variable, true);
  LLVMSetLinkage(variable, LLVMInternalLinkage);
}

/* Code that suits every AMD GPU reads these, which ROCm keeps in its control libraries. */
static void define_amd_constants(struct ferry_device_link *link) {
  const char *key = "amdhsa_code_object_version";
  LLVMMetadataRef flag = LLVMGetModuleFlag(link->module, key, strlen(key));
  uint64_t version =
      flag ? LLVMConstIntGetZExtValue(LLVMGetOperand(LLVMMetadataAsValue(link->context, flag), 0))
           : 600;
  define_constant(link, "__oclc_ABI_version", version);
  define_constant(link, "__oclc_wavefrontsize64",
                  strstr(link->features, "wavefrontsize64") != NULL);
}

void ferry_target_stamp(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    /* An AMD function may have features of its own, such as -mcumode. */
    if (LLVMIsDeclaration(function) || (link->arch.vendor == FERRY_AMD && !link->arch.xnack &&
                                        !link->arch.sramecc && is_built_for_target(link, function)))
      continue;
    ferry_attribute_set_text(function, "target-cpu", link->arch.processor);
    ferry_attribute_set_text(function, "target-features", link->features);
  }
  if (link->arch.vendor == FERRY_AMD)
    define_amd_constants(link);
}
