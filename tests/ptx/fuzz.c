#include "ptx/fuzz.h"

#include "compiler/ir/module.h"
#include "compiler/ptx/ptx.h"
#include "image/manifest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct ferry_image image = {.kind = FERRY_IMAGE_PTX, .bytes = {data, size}};
  struct ferry_manifest manifest = {0};
  ferry_status_free(ferry_manifest_read(&image, &manifest));
  ferry_manifest_free(&manifest);

  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module;
  ferry_status status =
      ferry_ptx_translate(context, image.bytes, "input", FERRY_PTX_CHECK_ALIGNMENT, &module);
  if (!status && ferry_status_report(ferry_module_verify(module)))
    abort();
  ferry_status_free(status);
  LLVMContextDispose(context);
  return 0;
}
