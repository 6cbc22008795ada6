/* Which image of a bundle a device runs. */
#include "runtime/objects.h"

#include <string.h>

unsigned rt_image_rank(const struct ferry_device_info *device, const struct ferry_image *image) {
  const struct ferry_arch *code = &image->arch, *hardware = &device->arch;
  if (device->caps & FERRY_CAP_BITCODE) {
    /* Any bitcode beats PTX, which must first be turned into bitcode. */
    if (image->kind != FERRY_IMAGE_BITCODE)
      return image->kind == FERRY_IMAGE_PTX;
    return 2 + (code->vendor == hardware->vendor) +
           (strcmp(code->processor, hardware->processor) == 0) + ferry_arch_equal(code, hardware);
  }
  /* Machine code beats PTX, and then the most specific wins. */
  unsigned detail =
      1 + 2 * ferry_arch_sm(code) + (code->xnack != FERRY_ANY) + (code->sramecc != FERRY_ANY);
  switch (image->kind) {
  case FERRY_IMAGE_CUBIN:
  case FERRY_IMAGE_HSACO:
    return ferry_arch_runs_native(code, hardware) ? 10000 + detail : 0;
  case FERRY_IMAGE_PTX:
    return ferry_arch_runs_ptx(code, hardware) ? detail : 0;
  default:
    return 0;
  }
}

static ferry_status none_fits(const struct ferry_device_info *device,
                              const struct ferry_images *images) {
  struct ferry_buffer text = {0};
  bool has_bitcode = false;
  ferry_buffer_printf(&text, "no image fits %s (%s); the images are", device->id, device->name);
  for (size_t i = 0; i < images->count; i++) {
    ferry_buffer_printf(&text, "%s %s %s", i ? "," : "",
                        ferry_arch_name(&images->items[i].arch).text,
                        ferry_image_kind_name(images->items[i].kind));
    has_bitcode |= images->items[i].kind == FERRY_IMAGE_BITCODE;
  }
  if (!images->count)
    ferry_buffer_printf(&text, " none");
  if (device->caps & FERRY_CAP_BITCODE)
    ferry_buffer_printf(&text,
                        ". The virtual GPU runs bitcode and PTX: build with 'ferry cc' or "
                        "'ferry-nvcc', or give clang -foffload-lto and link with 'ferry link'");
  else
    ferry_buffer_printf(&text, ". Rebuild with --offload-arch=%s%s", device->arch.processor,
                        has_bitcode ? ", or set FERRY_DEVICE=virtual" : "");
  ferry_status status = ferry_fail(FERRY_NO_IMAGE, "%s", text.data);
  ferry_buffer_free(&text);
  return status;
}

ferry_status rt_choose_images(const struct ferry_device_info *device, struct ferry_bytes bytes,
                              struct ferry_images *out_images) {
  /* A bundle can be long, so only the best few are kept. */
  enum { MAX_CHOICES = 4 };
  struct ferry_images all = {0};
  ferry_status status = ferry_images_parse(bytes, &all);
  while (!status && out_images->count < MAX_CHOICES) {
    struct ferry_image *best = NULL;
    for (size_t i = 0; i < all.count; i++)
      if (rt_image_rank(device, &all.items[i]) > (best ? rt_image_rank(device, best) : 0))
        best = &all.items[i];
    if (!best)
      break;
    FERRY_PUSH(out_images, *best);
    best->kind = FERRY_IMAGE_UNKNOWN;
  }
  if (!status && !out_images->count)
    status = none_fits(device, &all);
  free(all.items);
  return status;
}

ferry_status ferry_program_fits(struct ferry_device *device, struct ferry_bytes bytes) {
  struct ferry_images images = {0};
  ferry_status status = rt_choose_images(&device->info, bytes, &images);
  free(images.items);
  return status;
}
