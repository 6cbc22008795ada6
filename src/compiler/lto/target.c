#include "compiler/lto/link.h"
#include "compiler/lto/ptx_version.h"

#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

static bool is_built_for_target(const struct ferry_device_link *link, LLVMValueRef function) {
  const char *processor = ferry_attribute_text(function, "target-cpu") ?: "";
  return strcmp(processor, link->arch.processor) == 0 && !ferry_library_owns(function);
}

static char *nvidia_features(const struct ferry_device_link *link) {
  unsigned needed = ferry_ptx_version_needed(link->module, &link->arch);
  return ferry_format("+ptx%u,+%s", FERRY_MAX(link->ptx_version, needed), link->arch.processor);
}

static LLVMCodeGenOptLevel code_generator_level(char level) {
  switch (level) {
  case '0':
    return LLVMCodeGenLevelNone;
  case '1':
    return LLVMCodeGenLevelLess;
  case '3':
    return LLVMCodeGenLevelAggressive;
  default:
    return LLVMCodeGenLevelDefault;
  }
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
  FERRY_TRY(ferry_machine_create(ferry_vendor_triple(link->arch.vendor), link->arch.processor,
                                 link->features, code_generator_level(link->level),
                                 &link->machine));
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
