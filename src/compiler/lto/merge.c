/* Each call of LLVM's linker first walks all of the module that it links into, so adding inputs to
 * one module takes quadratic time. They are merged as a tree instead. */
#include "compiler/lto/link.h"

#include "compiler/fixes/fixes.h"
#include "compiler/ptx/nvvm_ir.h"
#include "compiler/ptx/ptx.h"

#include <llvm-c/Linker.h>
#include <string.h>

enum { FAN_IN = 4 };

static bool is_from_clang(LLVMModuleRef module) {
  if (LLVMGetNamedMetadataNumOperands(module, "llvm.ident") != 1)
    return false;
  LLVMValueRef node;
  LLVMGetNamedMetadataOperands(module, "llvm.ident", &node);
  unsigned size = 0;
  const char *text =
      LLVMGetMDNodeNumOperands(node) ? LLVMGetMDString(LLVMGetOperand(node, 0), &size) : NULL;
  return text && memmem(text, size, "clang version", strlen("clang version"));
}

/* The faults cannot be seen in the IR any more. One warning stands for all such inputs. */
static void warn_if_unmended(struct ferry_device_link *link, LLVMModuleRef module,
                             const char *name) {
  if (link->has_unmended_input || !is_from_clang(module) ||
      LLVMGetModuleFlag(module, FERRY_VARIADIC_FLAG, strlen(FERRY_VARIADIC_FLAG)))
    return;
  link->has_unmended_input = true;
  ferry_warn("%s lacks ferry's mends for clang's faults, so it may give wrong results; compile it "
             "again, and any other object from an earlier ferry or from clang alone",
             name);
}

static ferry_status load(struct ferry_device_link *link, size_t index, LLVMModuleRef *out_module) {
  const struct ferry_image *image = &link->inputs.items[index];
  const char *name = link->input_names.items[index];
  if (image->kind == FERRY_IMAGE_PTX) {
    unsigned flags = link->inputs.count == 1 ? FERRY_PTX_ALONE : 0;
    if (link->level == '0')
      flags |= FERRY_PTX_CHECK_ALIGNMENT;
    FERRY_TRY(ferry_ptx_translate(link->context, image->bytes, name, flags, out_module));
  } else if (link->nvvm_options.count) {
    FERRY_TRY(ferry_nvvm_parse(link->context, image->bytes, name, &link->nvvm_options, out_module));
  } else {
    FERRY_TRY(ferry_module_parse(link->context, image->bytes, name, false, out_module));
    warn_if_unmended(link, *out_module, name);
  }
  LLVMSetTarget(*out_module, ferry_vendor_triple(link->arch.vendor));
  ferry_exports_note(link, *out_module, image->offload_kinds);
  /* The merge drops a linkonce function unless it has met a user by then. C++ repeats such a
   * function wherever it is used, but NVVM IR need not. */
  if (link->nvvm_options.count)
    ferry_nvvm_keep_linkonce(*out_module);
  return NULL;
}

static ferry_status merge(struct ferry_device_link *link, size_t first, size_t end,
                          LLVMModuleRef *out_module) {
  if (end - first == 1)
    return load(link, first, out_module);
  size_t step = (end - first + FAN_IN - 1) / FAN_IN;
  FERRY_TRY(merge(link, first, first + step, out_module));
  for (size_t at = first + step; at < end; at += step) {
    LLVMModuleRef part;
    size_t part_end = FERRY_MIN(at + step, end);
    FERRY_TRY(merge(link, at, part_end, &part));
    if (LLVMLinkModules2(*out_module, part))
      return ferry_fail(FERRY_COMPILE, "%sthe device code of %s%s does not fit that of %s%s",
                        ferry_buffer_text(&link->errors), link->input_names.items[at],
                        part_end - at > 1 ? " or a later input" : "",
                        link->input_names.items[first], at - first > 1 ? " or a later one" : "");
  }
  return NULL;
}

ferry_status ferry_merge_inputs(struct ferry_device_link *link) {
  if (link->inputs.count)
    return merge(link, 0, link->inputs.count, &link->module);
  link->module = LLVMModuleCreateWithNameInContext("libraries", link->context);
  LLVMSetTarget(link->module, ferry_vendor_triple(link->arch.vendor));
  return NULL;
}
