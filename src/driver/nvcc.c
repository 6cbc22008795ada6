/* What nvcc does for a command, as runs of the driver.
 *
 * Build systems hand nvcc's objects to the host's own linker. So without -rdc each object is
 * device-linked by itself, and registers its own image; with it, -dlink makes an object that does.
 */
#include "driver/nvcc.h"

#include "driver/build.h"
#include "driver/driver.h"
#include "driver/toolkit.h"
#include "image/image.h"
#include "image/unsized.h"
#include "support/file.h"
#include "support/interrupt.h"
#include "support/layout.h"
#include "support/process.h"

#include <string.h>
#include <unistd.h>

/* The release whose API ferry follows; CUDART_VERSION says the same. */
#define MAJOR "12"
#define MINOR "8"

static int drive(struct ferry_strings *arguments) {
  int status = ferry_driver_main(true, (int)arguments->count, arguments->items);
  ferry_strings_free(arguments);
  return status;
}

static int run(struct ferry_strings *command) {
  ferry_status status = ferry_process_run(&(struct ferry_process){.argv = command->items});
  ferry_strings_free(command);
  return ferry_status_report(status);
}

static const char *language_of(const struct ferry_nvcc *nvcc, const char *path) {
  const char *extension = ferry_path_extension(path);
  bool is_binary = !strcmp(extension, ".o") || !strcmp(extension, ".a") ||
                   !strcmp(extension, ".so") || strstr(ferry_path_name(path), ".so.");
  if (nvcc->language && !is_binary)
    return nvcc->language;
  return ferry_source_language(path, false);
}

static bool has_kernels(const char *language) {
  return ferry_cuda_mode.takes(NULL, &(struct ferry_source){.language = language});
}

/* Clang makes errors of these warnings, where nvcc or GCC 12 only warns. */
static void add_leniency(struct ferry_strings *arguments) {
  static const char *const warnings[] = {"c++11-narrowing",
                                         "implicit-function-declaration",
                                         "implicit-int",
                                         "incompatible-pointer-types",
                                         "increment-bool",
                                         "int-conversion",
                                         "missing-template-arg-list-after-template-kw",
                                         "parentheses",
                                         "register",
                                         "reserved-user-defined-literal",
                                         "return-mismatch",
                                         "static-float-init"};
  FERRY_STRINGS_ADD(arguments, "-Wno-unknown-warning-option", "-Wno-invalid-constexpr",
                    "-fno-strict-return");
  for (size_t i = 0; i < FERRY_COUNT(warnings); i++)
    ferry_strings_addf(arguments, "-Wno-error=%s", warnings[i]);
}

static bool wants_image(const struct ferry_nvcc *nvcc) {
  return nvcc->goal == FERRY_NVCC_PTX || nvcc->goal == FERRY_NVCC_CUBIN ||
         nvcc->goal == FERRY_NVCC_FATBIN;
}

/* With no `output`, the driver's default. */
static int compile(const struct ferry_nvcc *nvcc, const char *path, const char *output) {
  const char *language = language_of(nvcc, path);
  struct ferry_strings arguments = {0};
  FERRY_AUTO_FREE char *headers = ferry_layout_path(FERRY_TOOLKIT "/include");
  FERRY_STRINGS_ADD(&arguments, "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=" MAJOR,
                    "-D__CUDACC_VER_MINOR__=" MINOR, "-D__CUDACC_VER_BUILD__=0", "-isystem",
                    headers);
  add_leniency(&arguments);
  ferry_strings_extend(&arguments, &nvcc->common);
  ferry_strings_extend(&arguments, &nvcc->compile);
  if (strcmp(language, "c") != 0)
    ferry_strings_extend(&arguments, &nvcc->cxx);
  if (has_kernels(language)) {
    FERRY_STRINGS_ADD(&arguments, "-D__CUDACC_EXTENDED_LAMBDA__", "-D__CUDACC_RELAXED_CONSTEXPR__");
    if (wants_image(nvcc))
      ferry_strings_add(&arguments, "-D__FERRY_MODULE__");
    /* An image is searched for variables by name, and only -fgpu-rdc leaves those as they are. If
     * no other file will join it, the static ones can be found too. */
    if (wants_image(nvcc) && !ferry_strings_has(&nvcc->compile, "-fgpu-rdc"))
      FERRY_STRINGS_ADD(&arguments, "-fgpu-rdc", "-fplugin-arg-ferry-named-statics");
    ferry_strings_extend(&arguments, &nvcc->cuda);
    ferry_strings_extend(&arguments, &nvcc->device_link);
  }
  for (size_t i = 0; i < nvcc->host.count; i++) {
    if (has_kernels(language))
      ferry_strings_add(&arguments, "-Xarch_host");
    ferry_strings_add(&arguments, nvcc->host.items[i]);
  }
  FERRY_STRINGS_ADD(&arguments, "-c", "-x", language, path);
  if (output)
    FERRY_STRINGS_ADD(&arguments, "-o", output);
  return drive(&arguments);
}

static ferry_status extract_ptx(struct ferry_bytes bundle, struct ferry_buffer *out_text) {
  struct ferry_images images = {0};
  ferry_status status = ferry_images_parse(bundle, &images);
  size_t count = 0;
  for (size_t i = 0; i < images.count; i++)
    if (images.items[i].kind == FERRY_IMAGE_PTX)
      images.items[count++] = images.items[i];
  if (!status && count != 1)
    status = ferry_fail(FERRY_INVALID,
                        "-ptx needs exactly one NVIDIA architecture; name one, or use -fatbin");
  struct ferry_buffer storage = {0};
  struct ferry_bytes text;
  if (!status)
    status = ferry_image_contents(images.items, &storage, &text);
  if (!status)
    ferry_buffer_append(out_text, text.data, text.size);
  ferry_buffer_free(&storage);
  free(images.items);
  return status;
}

/* Copies the file `linked` to `output`, in the form that the user asked for. A cubin alone would
 * not run on the virtual GPU, so -cubin gives the whole bundle, as -fatbin does. */
static ferry_status deliver(const struct ferry_nvcc *nvcc, const char *linked, const char *output) {
  struct ferry_buffer file = {0}, ptx = {0};
  ferry_status status = ferry_file_read(linked, &file);
  if (!status && nvcc->goal == FERRY_NVCC_PTX)
    status = extract_ptx(ferry_buffer_bytes(&file), &ptx);
  if (nvcc->goal == FERRY_NVCC_CUBIN || nvcc->goal == FERRY_NVCC_FATBIN)
    ferry_unsized_end_bundle(&file);
  const struct ferry_buffer *result = nvcc->goal == FERRY_NVCC_PTX ? &ptx : &file;
  if (!status)
    status = ferry_file_write(output, result->data, result->size, 0666);
  ferry_buffer_free(&file);
  ferry_buffer_free(&ptx);
  return status;
}

/* Links device code alone, which needs none of the host compiler's flags. It is never verbose,
 * because CMake would take its line for the program's link. Frees `arguments`. */
static int link_device_code(const struct ferry_nvcc *nvcc, struct ferry_strings *arguments,
                            const char *output) {
  FERRY_AUTO_FREE char *linked = ferry_format("%s/linked", nvcc->scratch);
  if (ferry_strings_has(&nvcc->common, "-g"))
    ferry_strings_add(arguments, "-g");
  ferry_strings_extend(arguments, &nvcc->device_link);
  FERRY_STRINGS_ADD(arguments, "-o", linked);
  return drive(arguments) ?: ferry_status_report(deliver(nvcc, linked, output));
}

static int compile_alone(const struct ferry_nvcc *nvcc, const char *path, const char *output) {
  bool is_cuda = has_kernels(language_of(nvcc, path));
  if (wants_image(nvcc) && !is_cuda)
    return ferry_status_report(ferry_fail(FERRY_INVALID, "%s has no device code; add -x cu", path));
  int status = compile(nvcc, path, output);
  bool has_output = !ferry_strings_has(&nvcc->common, "-###") && strcmp(output, "/dev/null") != 0;
  bool is_linked_later = !wants_image(nvcc) && ferry_strings_has(&nvcc->compile, "-fgpu-rdc");
  if (status || !is_cuda || !has_output || is_linked_later)
    return status;
  /* The object gives way to its linked form, or to the image. */
  struct ferry_strings arguments = {0};
  FERRY_STRINGS_ADD(&arguments, wants_image(nvcc) ? "--image" : "-r", "-Xlinker", output);
  status = link_device_code(nvcc, &arguments, output);
  if (status)
    unlink(output);
  return status;
}

/* Of the file that is made from each source. Null if the sources are linked or archived. */
static const char *output_extension(enum ferry_nvcc_goal goal) {
  static const char *const extensions[FERRY_NVCC_VERSION] = {[FERRY_NVCC_COMPILE] = ".o",
                                                             [FERRY_NVCC_PREPROCESS] = "",
                                                             [FERRY_NVCC_PTX] = ".ptx",
                                                             [FERRY_NVCC_CUBIN] = ".cubin",
                                                             [FERRY_NVCC_FATBIN] = ".fatbin"};
  return extensions[goal];
}

static int compile_each(const struct ferry_nvcc *nvcc) {
  if (nvcc->output && nvcc->files.count > 1)
    return ferry_status_report(ferry_fail(FERRY_INVALID,
                                          "-o names one file, but there are %zu inputs and no link",
                                          nvcc->files.count));
  int status = 0;
  for (size_t i = 0; i < nvcc->files.count; i++) {
    const char *path = nvcc->files.items[i];
    FERRY_AUTO_FREE char *usual_output =
        ferry_source_output(&(struct ferry_source){.path = path}, output_extension(nvcc->goal));
    if (!language_of(nvcc, path))
      ferry_warn("%s is not a source, and is unused without a link", path);
    else if (nvcc->goal == FERRY_NVCC_PREPROCESS)
      status |= compile(nvcc, path, nvcc->output);
    else
      status |= compile_alone(nvcc, path, nvcc->output ?: usual_output);
  }
  return status;
}

/* Replaces each source among the link's words, and among the files, by its object. */
static int compile_for_link(struct ferry_nvcc *nvcc) {
  int status = 0;
  for (size_t i = 0, file = 0; i < nvcc->link.count && file < nvcc->files.count; i++) {
    char **word = &nvcc->link.items[i], **path = &nvcc->files.items[file];
    if (strcmp(*word, *path) != 0)
      continue;
    file++;
    if (!language_of(nvcc, *path))
      continue;
    char *object = ferry_format("%s/%zu-%s.o", nvcc->scratch, file, ferry_path_name(*path));
    if (nvcc->goal == FERRY_NVCC_ARCHIVE)
      status |= compile_alone(nvcc, *path, object);
    else
      status |= compile(nvcc, *path, object);
    free(*word);
    free(*path);
    *word = object;
    *path = ferry_strdup(object);
  }
  return status;
}

static int archive(const struct ferry_nvcc *nvcc) {
  const char *output = nvcc->output ?: "a.a";
  FERRY_AUTO_FREE char *ar = ferry_layout_llvm_tool("llvm-ar");
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, ar, "qcsL", "--", output);
  ferry_strings_extend(&command, &nvcc->files);
  unlink(output);
  return run(&command);
}

/* nvcc puts libraries behind all files, so Makefiles name them anywhere. One that comes too early
 * also keeps its place, where a flag such as --whole-archive may apply to it. */
static void add_link_words(const struct ferry_nvcc *nvcc, struct ferry_strings *arguments) {
  ferry_strings_extend(arguments, &nvcc->link);
  const char *last_file = nvcc->files.items[nvcc->files.count - 1];
  for (char **word = nvcc->link.items; strcmp(*word, last_file) != 0; word++) {
    if (strcmp(*word, "-Xlinker") == 0)
      word++;
    else if (ferry_after_prefix(*word, "-l"))
      ferry_strings_add(arguments, *word);
  }
}

static int link_objects(const struct ferry_nvcc *nvcc) {
  struct ferry_strings arguments = {0};
  if (nvcc->goal == FERRY_NVCC_DEVICE_LINK) {
    add_link_words(nvcc, &arguments);
    FERRY_STRINGS_ADD(&arguments, "-lcudart", "-Xlinker", "--registration-only");
    return link_device_code(nvcc, &arguments, nvcc->output ?: "a_dlink.o");
  }
  ferry_strings_extend(&arguments, &nvcc->common);
  ferry_strings_extend(&arguments, &nvcc->device_link);
  add_link_words(nvcc, &arguments);
  FERRY_STRINGS_ADD(&arguments, "-lcudart", "-o", nvcc->output ?: "a.out");
  return drive(&arguments);
}

static int build_together(struct ferry_nvcc *nvcc) {
  int status = compile_for_link(nvcc);
  if (status || ferry_strings_has(&nvcc->common, "-###"))
    return status;
  return nvcc->goal == FERRY_NVCC_ARCHIVE ? archive(nvcc) : link_objects(nvcc);
}

/* A build system learns the host compiler with a command such as `nvcc .c -Xcompiler --version`.
 * The file need not exist, since that compiler answers without reading it. */
static const char *host_query(const struct ferry_nvcc *nvcc) {
  static const char *const queries[] = {"--version", "-dumpversion", "-dumpmachine"};
  for (size_t i = 0; i < FERRY_COUNT(queries); i++)
    if (ferry_strings_has(&nvcc->common, queries[i]))
      return queries[i];
  /* Only GCC tells this one from -dumpversion. */
  return ferry_strings_has(&nvcc->common, "-dumpfullversion") ? "-dumpversion" : NULL;
}

static int build(struct ferry_nvcc *nvcc) {
  const char *query = host_query(nvcc);
  if (query) {
    struct ferry_strings arguments = {0};
    ferry_strings_add(&arguments, query);
    return drive(&arguments);
  }
  if (!nvcc->files.count)
    return ferry_status_report(
        ferry_fail(FERRY_INVALID, "no input files; see 'ferry nvcc --help'"));
  if (ferry_status_report(ferry_directory_temporary(&nvcc->scratch)))
    return 1;
  int status = output_extension(nvcc->goal) ? compile_each(nvcc) : build_together(nvcc);
  ferry_directory_remove(nvcc->scratch);
  return status;
}

/* CMake learns from these lines where the toolkit is, how to link, and the default architecture. */
static void describe_toolkit(void) {
  FERRY_AUTO_FREE char *top = ferry_layout_path(FERRY_TOOLKIT);
  FERRY_AUTO_FREE char *linker = ferry_layout_path("bin/ferry-c++");
  fprintf(stderr, "#$ TOP=%s\n#$ PATH=%s/bin\n#$ INCLUDES=\"-I%s/include\"\n", top, top, top);
  fprintf(stderr, "#$ LIBRARIES=\"-L%s/lib64\"\n", top);
  struct ferry_build defaults = {0};
  ferry_status_free(ferry_build_choose_archs(&defaults));
  unsigned sm = defaults.archs.count ? ferry_arch_sm(defaults.archs.items) : 0;
  fprintf(stderr, "#$ default: -arch compute_%u\n", sm ?: 70);
  fprintf(stderr, "#$ \"%s\" \"-L%s/lib64\" -lcudart\n", linker, top);
  free(defaults.archs.items);
}

/* Build systems recognise the command line by the words of the second and third line. */
static int print_version(void) {
  return printf("ferry-nvcc %s, which is not NVIDIA's compiler, but takes the options of\n"
                "nvcc: NVIDIA (R) Cuda compiler driver\n"
                "Cuda compilation tools, release " MAJOR "." MINOR ", V" MAJOR "." MINOR ".0\n",
                ferry_version()) < 0;
}

static ferry_status parse_variable(struct ferry_nvcc *nvcc, const char *name) {
  struct ferry_strings words = {0};
  ferry_strings_split(&words, ferry_env(name) ?: "", " \t\r\n");
  ferry_status status = ferry_nvcc_parse(nvcc, (int)words.count, words.items);
  ferry_strings_free(&words);
  return ferry_status_note(status, "%s", name);
}

static ferry_status parse(struct ferry_nvcc *nvcc, int argc, char **argv) {
  FERRY_TRY(parse_variable(nvcc, "NVCC_PREPEND_FLAGS"));
  FERRY_TRY(ferry_nvcc_parse(nvcc, argc, argv));
  return parse_variable(nvcc, "NVCC_APPEND_FLAGS");
}

int ferry_nvcc_main(int argc, char **argv) {
  struct ferry_nvcc nvcc = {0};
  int status = ferry_status_report(parse(&nvcc, argc, argv));
  if (!status && (ferry_strings_has(&nvcc.common, "-v") || ferry_strings_has(&nvcc.common, "-###")))
    describe_toolkit();
  ferry_interrupts_defer();
  if (!status)
    status = nvcc.goal == FERRY_NVCC_VERSION ? print_version() : build(&nvcc);
  ferry_interrupts_resume();
  ferry_nvcc_free(&nvcc);
  return status;
}
