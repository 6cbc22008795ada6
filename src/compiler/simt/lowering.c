#include "compiler/simt/lowering.h"

#include <llvm-c/Support.h>
#include <string.h>

void ferry_lower_configure_llvm(void) {
  static const char *const options[] = {"ferry-compiler", "-expand-variadics-override=lowering",
                                        "-trap-unreachable"};
  LLVMParseCommandLineOptions(FERRY_COUNT(options), options, NULL);
}

/* An AMD kernel may be built for the other wave size that its processor has. */
static unsigned find_warp_size(const struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module) {
    if (LLVMGetFunctionCallConv(function) != LLVMAMDGPUKERNELCallConv)
      continue;
    const char *features = ferry_attribute_text(function, "target-features") ?: "";
    if (strstr(features, "+wavefrontsize64"))
      return 64;
    if (strstr(features, "+wavefrontsize32"))
      return 32;
  }
  return ferry_arch_warp_size(&lowering->arch);
}

ferry_status ferry_lower_open(struct ferry_lowering *lowering, LLVMModuleRef module,
                              const struct ferry_arch *arch) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  *lowering = (struct ferry_lowering){
      .context = context,
      .module = module,
      .arch = *arch,
      .builder = LLVMCreateBuilderInContext(context),
      .i1 = LLVMInt1TypeInContext(context),
      .i8 = LLVMInt8TypeInContext(context),
      .i32 = LLVMInt32TypeInContext(context),
      .i64 = LLVMInt64TypeInContext(context),
      .pointer = LLVMPointerTypeInContext(context, 0),
      .nothing = LLVMVoidTypeInContext(context),
      .cpu = LLVMGetHostCPUName(),
      .features = LLVMGetHostCPUFeatures(),
  };
  lowering->warp_size = find_warp_size(lowering);
  lowering->gpu_layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(lowering->module));

  char *host = LLVMGetDefaultTargetTriple();
  ferry_status status = ferry_machine_create(host, lowering->cpu, lowering->features,
                                             LLVMCodeGenLevelDefault, &lowering->machine);
  LLVMDisposeMessage(host);
  FERRY_TRY(status);
  lowering->layout = LLVMCreateTargetDataLayout(lowering->machine);
  return NULL;
}

struct ferry_pipeline ferry_lower_pipeline(struct ferry_lowering *lowering) {
  unsigned conditions = lowering->arch.vendor == FERRY_AMD ? FERRY_FOR_AMD : FERRY_FOR_NVIDIA;
  conditions |= lowering->observer ? FERRY_IF_OBSERVED : FERRY_IF_UNOBSERVED;
  if (lowering->observer == FERRY_CHECKER)
    conditions |= FERRY_IF_CHECKED;
  if (lowering->observer == FERRY_DEBUGGER)
    conditions |= FERRY_IF_DEBUGGED;
  return (struct ferry_pipeline){.module = &lowering->module,
                                 .machine = &lowering->machine,
                                 .lowering = lowering,
                                 .conditions = conditions};
}

ferry_status ferry_lower_parse_block(const char *text, uint32_t block[3]) {
  struct ferry_strings sizes = {0};
  ferry_strings_split(&sizes, text, ",");
  ferry_status status = NULL;
  for (size_t i = 0; i < 3 && !status; i++) {
    uint64_t size = 1;
    if (i < sizes.count)
      status = ferry_parse_number("--block", sizes.items[i], 1, 1024, &size);
    block[i] = size;
  }
  ferry_strings_free(&sizes);
  return status;
}
