/* Gives an outline to bitcode that has none: an image from an older release, or from another tool.
 */
#include "compiler/ir/constructors.h"
#include "compiler/ir/module.h"
#include "compiler/jobs/jobs.h"
#include "compiler/slices/slices.h"
#include "support/file.h"

ferry_status ferry_job_outline(const struct ferry_request *request, struct ferry_reply *reply) {
  (void)reply;
  struct ferry_bytes input;
  LLVMModuleRef module;
  FERRY_TRY(ferry_file_map(request->input, &input));
  FERRY_TRY(ferry_module_parse(LLVMContextCreate(), input, "the image", false, &module));
  const char *triple = LLVMGetTarget(module);
  if (ferry_vendor_of_triple(triple) == FERRY_VENDOR_NONE)
    return ferry_fail(FERRY_UNSUPPORTED, "the bitcode is for '%s', not for nvptx64 or amdgcn",
                      triple);
  struct ferry_arch arch;
  FERRY_TRY(ferry_arch_parse(triple, request->arch, &arch));
  ferry_constructors_lower(module, NULL);
  static struct ferry_buffer output;
  FERRY_TRY(ferry_slices_write_outlined(module, &arch, &output));
  return ferry_file_write(request->output, output.data, output.size, 0666);
}
