/* Finds the PTX of a cubin, or the bitcode of an hsaco: it is in the bundle that holds the same
 * bytes. Bundles are looked for in $STANDIN_BUNDLES, in the files on the command line, and in the
 * program and its libraries. */
#include "standins/core/standin.h"
#include "support/file.h"
#include "support/text.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t container_magic[] = {0x10, 0xff, 0x10, 0xad, 1, 0, 0, 0};

/* The containers that stand back to back from the start of `rest`. */
static struct ferry_bytes run_of_containers(struct ferry_bytes rest) {
  uint64_t length = 0, size;
  while (rest.size - length >= sizeof container_magic + sizeof size &&
         !memcmp(rest.data + length, container_magic, sizeof container_magic)) {
    memcpy(&size, rest.data + length + sizeof container_magic, sizeof size);
    if (!size || size > rest.size - length)
      break;
    length += size;
  }
  return (struct ferry_bytes){rest.data, length};
}

static bool holds_native(const struct ferry_image *image, const struct standin_program *program) {
  struct ferry_buffer storage = {0};
  struct ferry_bytes bytes = {0}, native = program->image.bytes;
  if (image->kind == program->image.kind)
    ferry_status_free(ferry_image_contents(image, &storage, &bytes));
  bool same =
      bytes.data && bytes.size >= native.size && !memcmp(bytes.data, native.data, native.size);
  ferry_buffer_free(&storage);
  return same;
}

/* A cubin does not tell which kernels recurse, and may place parameters unlike the bitcode. */
static void learn_from_ptx(const struct ferry_image *ptx, struct standin_program *program) {
  struct ferry_manifest manifest = {0};
  ferry_status_free(ferry_manifest_read(ptx, &manifest));
  for (size_t i = 0; i < manifest.kernels.count; i++) {
    const struct ferry_manifest_kernel *source = &manifest.kernels.items[i];
    struct standin_kernel *kernel = standin_program_kernel(program, source->name);
    if (!kernel)
      continue;
    kernel->recurses = source->dynamic_stack;
    for (size_t j = 0; j < source->arguments.count; j++)
      kernel->record->arguments.items[j].offset = source->arguments.items[j].offset;
  }
  ferry_manifest_free(&manifest);
}

static void take_twin(const struct ferry_image *bitcode, struct standin_program *program) {
  struct ferry_buffer storage = {0};
  struct ferry_bytes bytes = {0};
  ferry_status_free(ferry_image_contents(bitcode, &storage, &bytes));
  ferry_buffer_append(&program->bitcode, bytes.data, bytes.size);
  ferry_buffer_free(&storage);
  program->twin = *bitcode;
  program->twin.compressed = false;
  program->twin.bytes = ferry_buffer_bytes(&program->bitcode);
}

static void search_bundle(struct ferry_bytes bundle, struct standin_program *program) {
  struct ferry_images images = {0};
  ferry_status_free(ferry_images_parse(bundle, &images));
  size_t native = 0;
  while (native < images.count && !holds_native(&images.items[native], program))
    native++;
  for (size_t i = native; i < images.count && !program->bitcode.size; i++) {
    const struct ferry_image *image = &images.items[i];
    if (!ferry_arch_equal(&image->arch, &images.items[native].arch))
      continue;
    if (image->kind == FERRY_IMAGE_PTX)
      learn_from_ptx(image, program);
    if (image->kind == (image->arch.vendor == FERRY_NVIDIA ? FERRY_IMAGE_PTX : FERRY_IMAGE_BITCODE))
      take_twin(image, program);
  }
  free(images.items);
}

static void search_file(const char *path, struct standin_program *program) {
  struct ferry_bytes file = {0};
  ferry_status unreadable = program->bitcode.size ? NULL : ferry_file_map(path, &file);
  ferry_status_free(unreadable);
  if (unreadable || !file.size)
    return;
  const uint8_t *at = file.data, *end = file.data + file.size;
  while (!program->bitcode.size &&
         (at = memmem(at, end - at, container_magic, sizeof container_magic))) {
    struct ferry_bytes bundle = run_of_containers((struct ferry_bytes){at, end - at});
    if (bundle.size)
      search_bundle(bundle, program);
    at += FERRY_MAX(bundle.size, 1);
  }
  ferry_file_unmap(file);
}

static int add_library(struct dl_phdr_info *library, size_t size, void *paths) {
  (void)size;
  ferry_strings_add(paths, library->dlpi_name[0] ? library->dlpi_name : "/proc/self/exe");
  return 0;
}

void standin_find_twin(struct standin_program *program) {
  struct ferry_strings paths = {0};
  struct ferry_buffer words = {0};
  ferry_strings_split(&paths, ferry_env("STANDIN_BUNDLES") ?: "", ":");
  ferry_status_free(ferry_file_read("/proc/self/cmdline", &words));
  for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
    ferry_strings_add(&paths, words.data + at);
  dl_iterate_phdr(add_library, &paths);
  for (size_t i = 0; i < paths.count; i++)
    search_file(paths.items[i], program);
  ferry_strings_free(&paths);
  ferry_buffer_free(&words);
  REQUIRE(program->bitcode.size,
          "the image has no bitcode twin; name its bundle in STANDIN_BUNDLES");
}
