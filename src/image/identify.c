#include "image/bitcode.h"
#include "image/bytes.h"
#include "image/formats.h"
#include "ptx/ptx.h"

static const struct {
  char name[8], extension[8];
} kinds[] = {
    [FERRY_IMAGE_UNKNOWN] = {"unknown", ".bin"}, [FERRY_IMAGE_BITCODE] = {"bitcode", ".bc"},
    [FERRY_IMAGE_PTX] = {"ptx", ".ptx"},         [FERRY_IMAGE_CUBIN] = {"cubin", ".cubin"},
    [FERRY_IMAGE_HSACO] = {"hsaco", ".hsaco"},
};

const char *ferry_image_kind_name(enum ferry_image_kind kind) { return kinds[kind].name; }
const char *ferry_image_kind_extension(enum ferry_image_kind kind) { return kinds[kind].extension; }

enum ferry_image_kind ferry_image_kind_of(struct ferry_bytes bytes) {
  uint16_t machine;
  if (ferry_is_elf(bytes) &&
      ferry_bytes_read(bytes, offsetof(Elf64_Ehdr, e_machine), &machine, sizeof machine))
    return machine == EM_CUDA     ? FERRY_IMAGE_CUBIN
           : machine == EM_AMDGPU ? FERRY_IMAGE_HSACO
                                  : FERRY_IMAGE_UNKNOWN;
  if (ferry_is_bitcode(bytes))
    return FERRY_IMAGE_BITCODE;
  return ferry_is_ptx(bytes) ? FERRY_IMAGE_PTX : FERRY_IMAGE_UNKNOWN;
}

static ferry_status bitcode_arch(struct ferry_bytes bytes, struct ferry_arch *out_arch) {
  struct ferry_triple triple;
  FERRY_TRY(ferry_bitcode_scan(bytes, &triple, NULL));
  if (ferry_vendor_of_triple(triple.text) == FERRY_VENDOR_NONE)
    return ferry_fail(FERRY_UNSUPPORTED, "bitcode for '%s', not for nvptx64 or amdgcn",
                      triple.text);
  return ferry_arch_parse(triple.text, "generic", out_arch);
}

ferry_status ferry_image_identify(struct ferry_bytes bytes, struct ferry_image *out_image) {
  *out_image = (struct ferry_image){.kind = ferry_image_kind_of(bytes), .bytes = bytes};
  struct ferry_elf elf;
  switch (out_image->kind) {
  case FERRY_IMAGE_BITCODE:
    return bitcode_arch(bytes, &out_image->arch);
  case FERRY_IMAGE_PTX:
    return ferry_ptx_arch(bytes, &out_image->arch);
  case FERRY_IMAGE_CUBIN:
    FERRY_TRY(ferry_elf_parse(bytes, &elf));
    return ferry_cubin_arch(&elf, &out_image->arch);
  case FERRY_IMAGE_HSACO:
    FERRY_TRY(ferry_elf_parse(bytes, &elf));
    return ferry_hsaco_arch(&elf, &out_image->arch);
  case FERRY_IMAGE_UNKNOWN:
    break;
  }
  return ferry_fail(FERRY_MALFORMED,
                    "not a device image: expected a bundle, a cubin, PTX, an hsaco or bitcode");
}
