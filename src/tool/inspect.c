#include "image/archive.h"
#include "image/host_object.h"
#include "image/manifest.h"
#include "support/file.h"
#include "support/json.h"
#include "support/options.h"
#include "tool/command.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JSON_VERSION = 1 };

struct inspection {
  bool json;
  const char *path, *extract_folder;
  size_t image_count;
  struct ferry_buffer report; /* printed only if all of the file can be read */
  struct ferry_json writer;   /* into `report` */
};

static const struct {
  unsigned bit;
  const char *name;
} models[] = {
    {FERRY_OFFLOAD_OPENMP, "openmp"}, {FERRY_OFFLOAD_CUDA, "cuda"}, {FERRY_OFFLOAD_HIP, "hip"}};

/* Bitcode has no figures yet, and PTX no registers. */
static bool knows_memory(const struct ferry_image *image) {
  return image->kind != FERRY_IMAGE_BITCODE;
}
static bool knows_registers(const struct ferry_image *image) {
  return knows_memory(image) && image->kind != FERRY_IMAGE_PTX;
}

static void describe_kernel(struct ferry_buffer *out, const struct ferry_image *image,
                            const struct ferry_manifest_kernel *kernel) {
  ferry_buffer_printf(out, "  kernel %s", kernel->name);
  if (knows_memory(image)) {
    ferry_buffer_printf(out, ":");
    if (image->kind == FERRY_IMAGE_HSACO)
      ferry_buffer_printf(out, " %u vector and %u scalar registers,", kernel->registers,
                          kernel->scalar_registers);
    else if (knows_registers(image))
      ferry_buffer_printf(out, " %u registers,", kernel->registers);
    if (kernel->spilled_registers)
      ferry_buffer_printf(out, " %u spilled,", kernel->spilled_registers);
    ferry_buffer_printf(out, " %u bytes shared, %u bytes stack%s", kernel->shared_bytes,
                        kernel->stack_bytes, kernel->dynamic_stack ? " + dynamic stack" : "");
    if (kernel->max_threads)
      ferry_buffer_printf(out, ", at most %u threads", kernel->max_threads);
  }
  ferry_buffer_printf(out, "\n");
}

static void describe(struct inspection *inspection, const char *member,
                     const struct ferry_image *image, const struct ferry_manifest *manifest) {
  struct ferry_buffer *out = &inspection->report;
  ferry_buffer_printf(out, "image %zu: %s %s", inspection->image_count,
                      ferry_arch_name(&image->arch).text, ferry_image_kind_name(image->kind));
  for (size_t i = 0; i < FERRY_COUNT(models); i++)
    if (image->offload_kinds & models[i].bit)
      ferry_buffer_printf(out, ", %s", models[i].name);
  ferry_buffer_printf(out, ", %s%s%s%s\n", ferry_size_text(image->bytes.size).text,
                      image->compressed ? " compressed" : "", member ? ", in " : "", member ?: "");
  for (size_t i = 0; i < manifest->kernels.count; i++)
    describe_kernel(out, image, &manifest->kernels.items[i]);
  for (size_t i = 0; i < manifest->globals.count; i++) {
    ferry_buffer_printf(out, "  global %s", manifest->globals.items[i].name);
    if (knows_memory(image))
      ferry_buffer_printf(out, ": %" PRIu64 " bytes", manifest->globals.items[i].size);
    ferry_buffer_printf(out, "\n");
  }
}

static void json_figure(struct ferry_json *json, const char *key, bool known, uint64_t value) {
  if (known)
    ferry_json_integer(json, key, value);
  else
    ferry_json_null(json, key);
}

static void json_kernel(struct ferry_json *json, const struct ferry_image *image,
                        const struct ferry_manifest_kernel *kernel) {
  bool is_amd = image->kind == FERRY_IMAGE_HSACO;
  ferry_json_begin_object(json, NULL);
  ferry_json_text(json, "name", kernel->name);
  json_figure(json, "registers", knows_registers(image), kernel->registers);
  json_figure(json, "scalar_registers", is_amd, kernel->scalar_registers);
  json_figure(json, "spilled_registers", is_amd, kernel->spilled_registers);
  json_figure(json, "shared_bytes", knows_memory(image), kernel->shared_bytes);
  json_figure(json, "stack_bytes", knows_memory(image), kernel->stack_bytes);
  json_figure(json, "parameter_bytes", knows_memory(image), kernel->parameter_bytes);
  json_figure(json, "max_threads", kernel->max_threads, kernel->max_threads);
  if (knows_memory(image))
    ferry_json_boolean(json, "dynamic_stack", kernel->dynamic_stack);
  else
    ferry_json_null(json, "dynamic_stack");
  ferry_json_end_object(json);
}

static void describe_as_json(struct inspection *inspection, const char *member,
                             const struct ferry_image *image,
                             const struct ferry_manifest *manifest) {
  struct ferry_json *json = &inspection->writer;
  ferry_json_begin_object(json, NULL);
  ferry_json_text(json, "arch", ferry_arch_name(&image->arch).text);
  ferry_json_text(json, "kind", ferry_image_kind_name(image->kind));
  ferry_json_integer(json, "bytes", image->bytes.size);
  ferry_json_boolean(json, "compressed", image->compressed);
  if (member)
    ferry_json_text(json, "member", member);
  else
    ferry_json_null(json, "member");
  ferry_json_begin_array(json, "models");
  for (size_t i = 0; i < FERRY_COUNT(models); i++)
    if (image->offload_kinds & models[i].bit)
      ferry_json_text(json, NULL, models[i].name);
  ferry_json_end_array(json);
  ferry_json_begin_array(json, "kernels");
  for (size_t i = 0; i < manifest->kernels.count; i++)
    json_kernel(json, image, &manifest->kernels.items[i]);
  ferry_json_end_array(json);
  ferry_json_begin_array(json, "globals");
  for (size_t i = 0; i < manifest->globals.count; i++) {
    ferry_json_begin_object(json, NULL);
    ferry_json_text(json, "name", manifest->globals.items[i].name);
    json_figure(json, "bytes", knows_memory(image), manifest->globals.items[i].size);
    ferry_json_end_object(json);
  }
  ferry_json_end_array(json);
  ferry_json_end_object(json);
}

static ferry_status extract(const struct inspection *inspection, const struct ferry_image *image) {
  FERRY_TRY(ferry_directory_create(inspection->extract_folder));
  FERRY_AUTO_FREE char *path =
      ferry_format("%s/%zu.%s%s", inspection->extract_folder, inspection->image_count,
                   ferry_arch_name(&image->arch).text, ferry_image_kind_extension(image->kind));
  struct ferry_buffer storage = {0};
  struct ferry_bytes bytes;
  ferry_status status = ferry_image_contents(image, &storage, &bytes);
  status = status ?: ferry_file_write(path, bytes.data, bytes.size, 0666);
  ferry_buffer_free(&storage);
  return status;
}

static ferry_status inspect_images(struct inspection *inspection, const char *member,
                                   struct ferry_bytes bytes) {
  struct ferry_images images = {0};
  ferry_status status = bytes.size ? ferry_images_parse(bytes, &images) : NULL;
  for (size_t i = 0; !status && i < images.count; i++, inspection->image_count++) {
    const struct ferry_image *image = &images.items[i];
    struct ferry_manifest manifest = {0};
    status = ferry_manifest_read(image, &manifest);
    if (!status)
      (inspection->json ? describe_as_json : describe)(inspection, member, image, &manifest);
    if (!status && inspection->extract_folder)
      status = extract(inspection, image);
    ferry_manifest_free(&manifest);
  }
  free(images.items);
  return status;
}

static ferry_status inspect_object(struct inspection *inspection, const char *member,
                                   struct ferry_bytes bytes) {
  if (!ferry_is_host_object(bytes))
    return member && !ferry_is_bundle(bytes) && !ferry_image_kind_of(bytes)
               ? NULL
               : inspect_images(inspection, member, bytes);
  struct ferry_host_object object = {0};
  ferry_status status = ferry_host_object_read(bytes, &object);
  status = status ?: inspect_images(inspection, member, object.linked);
  status = status ?: inspect_images(inspection, member, object.unlinked);
  ferry_buffer_free(&object.storage);
  return status;
}

static ferry_status inspect_file(struct inspection *inspection, struct ferry_bytes bytes) {
  if (!ferry_is_archive(bytes))
    return inspect_object(inspection, NULL, bytes);
  struct ferry_archive archive = {0};
  ferry_status status = ferry_archive_load(inspection->path, bytes, &archive);
  for (size_t i = 0; !status && i < archive.members.count; i++) {
    const struct ferry_archive_member *member = &archive.members.items[i];
    status = ferry_status_note(inspect_object(inspection, member->name, member->bytes), "%s",
                               member->name);
  }
  ferry_archive_free(&archive);
  return status;
}

static ferry_status parse_arguments(int argc, char **argv, struct inspection *inspection) {
  const struct ferry_option options[] = {{"--json", .flag = &inspection->json},
                                         {"--extract", .value = &inspection->extract_folder},
                                         {0}};
  static struct ferry_strings files;
  FERRY_TRY(ferry_options_parse(options, argc, argv, &files));
  if (inspection->extract_folder && !*inspection->extract_folder)
    return ferry_fail(FERRY_INVALID, "--extract needs a folder");
  if (files.count != 1)
    return ferry_fail(FERRY_INVALID, "%s to inspect; see 'ferry inspect --help'",
                      files.count ? "more than one file" : "no file");
  inspection->path = files.items[0];
  return NULL;
}

static ferry_status inspect(int argc, char **argv, struct inspection *inspection) {
  struct ferry_bytes bytes;
  FERRY_TRY(parse_arguments(argc, argv, inspection));
  FERRY_TRY(ferry_file_map(inspection->path, &bytes));
  struct ferry_json *json = &inspection->writer;
  json->out = &inspection->report;
  if (inspection->json) {
    ferry_json_begin_object(json, NULL);
    ferry_json_integer(json, "version", JSON_VERSION);
    ferry_json_begin_array(json, "images");
  }
  FERRY_TRY(ferry_status_note(inspect_file(inspection, bytes), "%s", inspection->path));
  if (inspection->json) {
    ferry_json_end_array(json);
    ferry_json_end_object(json);
    ferry_buffer_printf(json->out, "\n");
  } else if (!inspection->image_count) {
    ferry_buffer_printf(&inspection->report, "%s has no device code\n", inspection->path);
  }
  fputs(ferry_buffer_text(&inspection->report), stdout);
  return fflush(stdout) == 0 ? NULL : ferry_fail_errno("cannot write the report");
}

static int run(int argc, char **argv) {
  struct inspection inspection = {0};
  ferry_status status = inspect(argc, argv, &inspection);
  ferry_buffer_free(&inspection.report);
  return ferry_status_report(status);
}

const struct ferry_command ferry_inspect_command = {
    .name = "inspect",
    .summary = "list the images, kernels and resource use in a file",
    .help = "Usage: ferry inspect [--json] [--extract DIR] FILE\n\n"
            "Lists the device images in a program, shared library, archive, object or bare image,\n"
            "with their kernels, their variables, and each kernel's registers, shared memory and\n"
            "stack.\n\n"
            "Options:\n"
            "  --json         print JSON; a figure that an image does not state is null\n"
            "  --extract DIR  also write each image to DIR/NUMBER.ARCH.EXTENSION\n\n"
            "Examples:\n"
            "  ferry inspect ./prog\n"
            "  ferry inspect --extract images ./prog && less images/*.ptx\n",
    .run = run,
};
