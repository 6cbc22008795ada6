#include "compiler/simt/lowering.h"

#include "compiler/ir/kernels.h"

#include <llvm-c/Support.h>
#include <string.h>

void ferry_lower_configure_llvm(void) {
  static const char *const options[] = {
      "ferry-compiler", "-expand-variadics-override=lowering", "-trap-unreachable",
      /* That would undo carry-bfloats-as-bits. */
      "-cgp-optimize-phi-types=false",
      /* LLVM 22 recurses without end if it follows a copy round a loop of phis and bitcasts. */
      "-rewrite-phi-limit=1"};
  LLVMParseCommandLineOptions(FERRY_COUNT(options), options, NULL);
}

/* LLVM rounds to bfloat with these extensions where it can, and they flush subnormals to zero. */
static char *host_features(void) {
  static const char *const unwanted[] = {"+avx512bf16", "+avxneconvert"};
  char *features = LLVMGetHostCPUFeatures();
  for (size_t i = 0; i < FERRY_COUNT(unwanted); i++) {
    char *found = strstr(features, unwanted[i]);
    if (found)
      *found = '-';
  }
  return features;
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
      .features = host_features(),
  };
  lowering->warp_size = ferry_kernels_warp_size(module, arch);
  lowering->gpu_layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(lowering->module));

  char *host = LLVMGetDefaultTargetTriple();
  ferry_status status = ferry_machine_create(host, lowering->cpu, lowering->features,
                                             LLVMCodeGenLevelDefault, &lowering->machine);
  LLVMDisposeMessage(host);
  FERRY_TRY(status);
  lowering->layout = LLVMCreateTargetDataLayout(lowering->machine);
  return NULL;
}

static const struct {
  const char *name;
  enum ferry_observer_kind kind;
  enum ferry_condition condition;
} observers[] = {
    {"check", FERRY_CHECKER, FERRY_IF_CHECKED},
    {"debug", FERRY_DEBUGGER, FERRY_IF_DEBUGGED},
    {"profile", FERRY_PROFILER, FERRY_IF_PROFILED},
    {"coverage", FERRY_COVERAGE, FERRY_IF_COVERED},
};

ferry_status ferry_lower_set_observer(struct ferry_lowering *lowering, const char *names) {
  struct ferry_strings wanted = {0};
  ferry_strings_split(&wanted, names ?: "", ",");
  size_t unknown = wanted.count;
  for (size_t i = 0; i < FERRY_COUNT(observers); i++)
    if (ferry_strings_has(&wanted, observers[i].name)) {
      lowering->observer |= observers[i].kind;
      unknown--;
    }
  ferry_strings_free(&wanted);
  return unknown ? ferry_fail(FERRY_INVALID, "there is no observer '%s'", names) : NULL;
}

struct ferry_pipeline ferry_lower_pipeline(struct ferry_lowering *lowering) {
  unsigned conditions = lowering->arch.vendor == FERRY_AMD ? FERRY_FOR_AMD : FERRY_FOR_NVIDIA;
  conditions |= lowering->observer ? FERRY_IF_OBSERVED : FERRY_IF_UNOBSERVED;
  for (size_t i = 0; i < FERRY_COUNT(observers); i++)
    if (lowering->observer & observers[i].kind)
      conditions |= observers[i].condition;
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

ferry_status ferry_lower_choose_kernel(struct ferry_lowering *lowering) {
  for (size_t i = 0; i < lowering->kernels.count; i++) {
    struct ferry_kernel_plan *kernel = &lowering->kernels.items[i];
    if (lowering->kernel_name && strcmp(kernel->name, lowering->kernel_name) != 0)
      continue;
    lowering->kernel = kernel;
    lowering->entry = kernel->function;
    return NULL;
  }
  return ferry_fail(FERRY_NOT_FOUND, "there is no kernel %s", lowering->kernel_name ?: "at all");
}

bool ferry_lower_has_feature(const struct ferry_lowering *lowering, const char *feature) {
  const char *found = strstr(lowering->features, feature);
  return found && (found[strlen(feature)] == ',' || found[strlen(feature)] == '\0');
}
