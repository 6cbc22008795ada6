/* Runs ferry-nvcc on the program's files in a temporary folder, and links the result to PTX. */
#include "libraries/nvrtc/program.h"
#include "ptx/ptx.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/process.h"

#include <string.h>

/* The variable that holds the address of name expression N is this and N. */
#define NAME_PREFIX "__ferry_nvrtc_name_"

struct settings {
  struct ferry_strings command;
  struct ferry_arch arch;
  bool is_all_device; /* a function that says nothing is for the device */
};

static bool is_any(const char *option, const char *first, const char *second) {
  return strcmp(option, first) == 0 || strcmp(option, second) == 0;
}

/* The value of -SHORT=VALUE or --LONG=VALUE, or null. */
static const char *value_of(const char *option, const char *short_name, const char *long_name) {
  const char *rest =
      ferry_after_prefix(option, short_name) ?: ferry_after_prefix(option, long_name);
  return rest && (*rest == '=' || *rest == ' ') ? rest + 1 : NULL;
}

/* NVRTC's options are nvcc's, but for these. */
static ferry_status apply_option(nvrtcProgram program, struct settings *settings,
                                 const char *option) {
  static const char *const hints[] = {"-extra-device-vectorization",
                                      "--extra-device-vectorization",
                                      "-builtin-",
                                      "--builtin-",
                                      "-device-int128",
                                      "--device-int128",
                                      "-no-source-include",
                                      "--no-source-include",
                                      "-minimal",
                                      "--minimal",
                                      NULL};
  const char *arch = value_of(option, "-arch", "--gpu-architecture");
  const char *relocatable = value_of(option, "-rdc", "--relocatable-device-code");
  const char *header = value_of(option, "-include", "--pre-include");
  if (arch) {
    program->wants_cubin = ferry_after_prefix(arch, "sm_");
    return ferry_arch_parse(ferry_vendor_triple(FERRY_NVIDIA), arch, &settings->arch);
  }
  if (is_any(option, "-dlto", "--dlink-time-opt") || is_any(option, "-optix-ir", "--optix-ir"))
    return ferry_fail(FERRY_UNSUPPORTED, "ferry's NVRTC does not support %s", option);
  if (relocatable)
    program->jit.is_relocatable = strcmp(relocatable, "true") == 0;
  else if (is_any(option, "-dc", "--device-c") || is_any(option, "-dw", "--device-w"))
    program->jit.is_relocatable = is_any(option, "-dc", "--device-c");
  else if (is_any(option, "-default-device", "--device-as-default-execution-space"))
    settings->is_all_device = true;
  else if (is_any(option, "-lineinfo", "--generate-line-info") ||
           is_any(option, "-G", "--device-debug"))
    program->jit.keeps_lines = true;
  else if (header)
    FERRY_STRINGS_ADD(&settings->command, "-include", header);
  else if (!ferry_has_any_prefix(option, hints))
    ferry_strings_add(&settings->command, option);
  return NULL;
}

static ferry_status write_header(const char *folder, const char *name, const char *text) {
  if (*name == '/' || strstr(name, "../"))
    return ferry_fail(FERRY_UNSUPPORTED, "the header name %s must be relative, and without ../",
                      name);
  FERRY_AUTO_FREE char *path = ferry_format("%s/%s", folder, name);
  FERRY_AUTO_FREE char *parent = ferry_path_directory(path);
  FERRY_TRY(ferry_directory_create(parent));
  return ferry_file_write(path, text, strlen(text), 0600);
}

static ferry_status write_source(nvrtcProgram program, const struct settings *settings,
                                 const char *path) {
  struct ferry_buffer text = {0};
  /* Such a source need not make sense to the host's pass. */
  ferry_buffer_printf(&text, "#ifdef __CUDA_ARCH__\n");
  if (settings->is_all_device)
    ferry_buffer_printf(&text, "#pragma clang force_cuda_host_device begin\n");
  ferry_buffer_printf(&text, "#line 1 ");
  ferry_buffer_json(&text, program->name);
  const char *source = ferry_after_prefix(program->source, "\xef\xbb\xbf") ?: program->source;
  ferry_buffer_printf(&text, "\n%s\n#line 1 \"name expressions\"\n", source);
  for (size_t i = 0; i < program->expressions.count; i++)
    ferry_buffer_printf(&text, "__device__ void *" NAME_PREFIX "%zu = (void *)(%s);\n", i,
                        program->expressions.items[i]);
  ferry_buffer_printf(&text, "#endif\n");
  ferry_status status = ferry_file_write(path, text.data, text.size, 0600);
  ferry_buffer_free(&text);
  return status;
}

static ferry_status add_object(nvrtcProgram program, const char *path) {
  struct ferry_bytes object, bundle;
  FERRY_TRY(ferry_file_map(path, &object));
  struct ferry_images images = {0};
  ferry_status status = ferry_jit_bundle_of_object(object, program->name, &bundle);
  if (!status)
    status = ferry_images_parse(bundle, &images);
  if (!status && images.count)
    status = ferry_jit_add(&program->jit, &images.items[0], program->name);
  free(images.items);
  ferry_file_unmap(object);
  return status;
}

static ferry_status compile_in(const char *folder, nvrtcProgram program,
                               struct settings *settings) {
  FERRY_AUTO_FREE char *headers = ferry_format("%s/headers", folder);
  FERRY_AUTO_FREE char *source = ferry_format("%s/program.cu", folder);
  FERRY_AUTO_FREE char *object = ferry_format("%s/program.o", folder);
  FERRY_AUTO_FREE char *source_folder = ferry_path_directory(program->name);
  for (size_t i = 0; i < program->headers.count; i++)
    FERRY_TRY(write_header(headers, program->header_names.items[i], program->headers.items[i]));
  FERRY_TRY(write_source(program, settings, source));

  FERRY_AUTO_FREE char *nvcc = ferry_layout_path("bin/ferry-nvcc");
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, nvcc, "-D__FERRY_RTC__", "-dc", source, "-o", object, "-I", headers,
                    "-arch", settings->arch.processor);
  /* No other file will join this one, so its static variables can keep their names. */
  if (!program->jit.is_relocatable)
    ferry_strings_add(&command, "-fplugin-arg-ferry-named-statics");
  ferry_strings_extend(&command, &settings->command);
  FERRY_STRINGS_ADD(&command, "-I", source_folder);
  ferry_status status = ferry_process_run(&(struct ferry_process){
      .argv = command.items, .output = &program->log, .errors = &program->log, .no_input = true});
  ferry_strings_free(&command);
  return status ?: add_object(program, object);
}

/* "" if the expression names no kernel or variable. */
static const char *lowered_name(const struct ptx_module *module, size_t index) {
  FERRY_AUTO_FREE char *holder = ferry_format(NAME_PREFIX "%zu", index);
  for (size_t i = 0; i < module->symbols.count; i++) {
    const struct ptx_symbol *symbol = module->symbols.items[i];
    if (symbol->relocations.count && strcmp(symbol->name, holder) == 0)
      return symbol->relocations.items[0].symbol->name;
  }
  return "";
}

static ferry_status find_lowered_names(nvrtcProgram program) {
  struct ptx_module module;
  ferry_status status = ferry_ptx_parse(ferry_buffer_bytes(&program->ptx), &module);
  for (size_t i = 0; !status && i < program->expressions.count; i++)
    ferry_strings_add(&program->lowered_names, lowered_name(&module, i));
  ferry_ptx_free(&module);
  return status;
}

static ferry_status compile(nvrtcProgram program, struct settings *settings) {
  FERRY_AUTO_FREE char *folder = NULL;
  FERRY_TRY(ferry_directory_temporary(&folder));
  ferry_status status = compile_in(folder, program, settings);
  ferry_directory_remove(folder);
  FERRY_TRY(status);
  struct ferry_buffer bitcode = {0};
  status = ferry_jit_link(&program->jit, &bitcode, &program->ptx);
  ferry_buffer_free(&bitcode);
  return status || !program->expressions.count ? status : find_lowered_names(program);
}

nvrtcResult ferry_nvrtc_compile(nvrtcProgram program, int count, const char *const *options) {
  struct settings settings = {0};
  ferry_status status = ferry_arch_parse(NULL, FERRY_PORTABLE_ARCH, &settings.arch);
  for (int i = 0; i < count && !status; i++)
    status = apply_option(program, &settings, options[i]);
  nvrtcResult failure = status ? NVRTC_ERROR_INVALID_OPTION : NVRTC_ERROR_COMPILATION;
  if (!status)
    status = compile(program, &settings);
  ferry_strings_free(&settings.command);
  if (!status)
    return NVRTC_SUCCESS;
  ferry_buffer_printf(&program->log, "%s\n", ferry_status_message(status));
  ferry_status_free(status);
  return failure;
}
