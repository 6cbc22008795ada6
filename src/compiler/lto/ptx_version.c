/* The versions are from the release notes in NVIDIA's PTX ISA. */
#include "compiler/lto/ptx_version.h"

#include "compiler/ir/values.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { OLD_PARAMETER_LIMIT = 4352, LARGE_PARAMETERS_VERSION = 81 };

/* A pattern is tried on each word of inline PTX, such as "mbarrier.arrive.expect_tx.b64", and on
 * the name of each intrinsic. */
static const struct feature {
  const char *pattern;
  unsigned version;
} features[] = {
    {"*barrier.cluster.*.re*", 80}, /* .relaxed and .release */
    {"*barrier.cluster.*.acquire*", 80},
    {"*mbarrier*expect[._]tx*", 80},
    {"*mbarrier*complete[._]tx*", 80},
    {"*mbarrier*cluster*", 80},
    {"*mbarrier*.release*", 80},
    {"*mbarrier*.acquire*", 80},
    {"*mbarrier*.scope.*", 80},
    {"*fence.mbarrier[._]init*", 80},
    {"*fence.proxy.async*", 80},
    {"*.async.bulk*", 80},
    {"*elect.sync*", 80},
    {"*e[45]m[23]*", 81}, /* 7.8 has these for sm_90 alone */
    {"*cvt*.satfinite*", 81},
    {"*.nvvm.f*.satfinite*", 81},
    {"*st.async*", 81},
    {"*red.async*", 81},
    {"*multimem.*", 81},
    {"atom.*.v[248].*", 81},
    {"red.*.v[248].*", 81},
    {"*aggr_smem_size*", 81},
    {"*.mmio*", 82},
    {"wgmma*.sp.*", 82},
    {"*.b128*", 83},
    {"*tensormap*", 83},
    {"*.sys*.b128*", 84},
    {"*mma*e[45]m[23]*", 84},
    {"wgmma*.[su]8.[su]8*", 84},
    {"*ordered[._]metadata*", 85},
    {"*mbarrier*.relaxed*", 86},
    {"fence.acquire*", 86},
    {"fence.release*", 86},
    {"*fence.*sync[._]restrict*", 86},
    {"*.async.bulk*shared::cta.global*", 86},
    {"*.async.bulk*global.to.shared.cta*", 86},
    {"*.async.bulk*g2s.cta*", 86},
    {"*mma*.f16.e[45]m[23]*", 87},
    {"*mma*m16n8k16*e[45]m[23]*", 87},
    {"*cvt.rs.*", 87},
    {"*.nvvm.f*.rs*", 87},
    {"*tcgen05.mma*", 88},
    {"*tcgen05.ld.red*", 88},
    {"[ls][dt].*.v8.?32", 88},
    {"[ls][dt].*.v4.?64", 88},
};

static unsigned version_of_word(const char *word) {
  unsigned version = 0;
  for (size_t i = 0; i < FERRY_COUNT(features); i++)
    if (features[i].version > version && fnmatch(features[i].pattern, word, 0) == 0)
      version = features[i].version;
  return version;
}

static unsigned version_of_assembly(LLVMValueRef assembly) {
  size_t length;
  const char *source = LLVMGetInlineAsmAsmString(assembly, &length);
  FERRY_AUTO_FREE char *text = ferry_strndup(source, length);
  unsigned version = 0;
  char *rest = text;
  for (char *word; (word = strtok_r(rest, " \t\r\n;,{}[]", &rest));)
    if (strchr(word, '.') || *word == '%')
      version = FERRY_MAX(version, version_of_word(word));
  return version;
}

/* An upper bound: the padding before a parameter depends on where the driver puts the first. */
static uint64_t parameter_bytes(LLVMValueRef kernel) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
  uint64_t bytes = 0;
  for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
    LLVMAttributeRef copied = ferry_attribute_get(kernel, i + 1, "byval");
    LLVMAttributeRef aligned = copied ? ferry_attribute_get(kernel, i + 1, "align") : NULL;
    LLVMTypeRef type =
        copied ? LLVMGetTypeAttributeValue(copied) : LLVMTypeOf(LLVMGetParam(kernel, i));
    bytes +=
        aligned ? LLVMGetEnumAttributeValue(aligned) - 1 : LLVMABIAlignmentOfType(layout, type) - 1;
    bytes += LLVMABISizeOfType(layout, type);
  }
  return bytes;
}

unsigned ferry_ptx_version_needed(LLVMModuleRef module, const struct ferry_arch *arch) {
  unsigned version = ferry_arch_ptx_version(arch);
  FERRY_EACH_FUNCTION (function, module) {
    if (LLVMGetIntrinsicID(function) && LLVMGetFirstUse(function))
      version = FERRY_MAX(version, version_of_word(ferry_name_of(function)));
    if (ferry_value_is_kernel(function) && parameter_bytes(function) > OLD_PARAMETER_LIMIT)
      version = FERRY_MAX(version, LARGE_PARAMETERS_VERSION);
    FERRY_EACH_INSTRUCTION (instruction, function)
      if (ferry_value_is_assembly(instruction))
        version = FERRY_MAX(version, version_of_assembly(LLVMGetCalledValue(instruction)));
  }
  return version;
}
