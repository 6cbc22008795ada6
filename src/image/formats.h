/* The readers of each kind of image, behind image.h and manifest.h. */
#pragma once

#include "image/elf.h"
#include "image/manifest.h"

ferry_status ferry_cubin_arch(const struct ferry_elf *elf, struct ferry_arch *out_arch);
ferry_status ferry_cubin_read_kernels(const struct ferry_elf *elf, struct ferry_manifest *manifest);

ferry_status ferry_hsaco_arch(const struct ferry_elf *elf, struct ferry_arch *out_arch);
ferry_status ferry_hsaco_read_kernels(const struct ferry_elf *elf, struct ferry_manifest *manifest);

ferry_status ferry_ptx_arch(struct ferry_bytes bytes, struct ferry_arch *out_arch);
ferry_status ferry_ptx_read(struct ferry_bytes bytes, struct ferry_manifest *manifest);

/* Fills `out_image` for a bare image. */
ferry_status ferry_image_identify(struct ferry_bytes bytes, struct ferry_image *out_image);
