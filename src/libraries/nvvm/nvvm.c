/* libNVVM is a device link of the program's modules, which stops at PTX. */
#include "image/bitcode.h"
#include "request/jit.h"
#include "support/alloc.h"

#include <nvvm.h>
#include <string.h>

struct _nvvmProgram {
  struct ferry_jit jit;
  struct ferry_buffer ptx, log;
};

const char *nvvmGetErrorString(nvvmResult result) {
#define NAME(value) [value] = #value
  static const char *const names[] = {NAME(NVVM_SUCCESS),
                                      NAME(NVVM_ERROR_OUT_OF_MEMORY),
                                      NAME(NVVM_ERROR_PROGRAM_CREATION_FAILURE),
                                      NAME(NVVM_ERROR_IR_VERSION_MISMATCH),
                                      NAME(NVVM_ERROR_INVALID_INPUT),
                                      NAME(NVVM_ERROR_INVALID_PROGRAM),
                                      NAME(NVVM_ERROR_INVALID_IR),
                                      NAME(NVVM_ERROR_INVALID_OPTION),
                                      NAME(NVVM_ERROR_NO_MODULE_IN_PROGRAM),
                                      NAME(NVVM_ERROR_COMPILATION)};
  return (size_t)result < FERRY_COUNT(names) ? names[result] : "NVVM_ERROR unknown";
}

static nvvmResult give_version(int *out_major, int *out_minor, int major, int minor) {
  if (!out_major || !out_minor)
    return NVVM_ERROR_INVALID_INPUT;
  *out_major = major;
  *out_minor = minor;
  return NVVM_SUCCESS;
}

nvvmResult nvvmVersion(int *out_major, int *out_minor) {
  return give_version(out_major, out_minor, 2, 0);
}

nvvmResult nvvmIRVersion(int *out_major, int *out_minor, int *out_debug_major,
                         int *out_debug_minor) {
  return give_version(out_major, out_minor, 2, 0)
             ?: give_version(out_debug_major, out_debug_minor, 3, 1);
}

nvvmResult nvvmCreateProgram(nvvmProgram *out_program) {
  if (!out_program)
    return NVVM_ERROR_INVALID_PROGRAM;
  *out_program = ferry_alloc(1, sizeof **out_program);
  (*out_program)->jit =
      (struct ferry_jit){.is_for_driver = true, .is_relocatable = true, .keeps_lines = true};
  return NVVM_SUCCESS;
}

nvvmResult nvvmDestroyProgram(nvvmProgram *program) {
  if (!program || !*program)
    return NVVM_ERROR_INVALID_PROGRAM;
  ferry_jit_free(&(*program)->jit);
  ferry_buffer_free(&(*program)->ptx);
  ferry_buffer_free(&(*program)->log);
  free(*program);
  *program = NULL;
  return NVVM_SUCCESS;
}

/* Puts a failure in the log, and gives `result` for it. */
static nvvmResult log_failure(nvvmProgram program, ferry_status status, nvvmResult result) {
  if (!status)
    return NVVM_SUCCESS;
  ferry_buffer_printf(&program->log, "%s\n", ferry_status_message(status));
  ferry_status_free(status);
  return result;
}

nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char *ir, size_t size,
                                  const char *name) {
  if (!program)
    return NVVM_ERROR_INVALID_PROGRAM;
  if (!ir)
    return NVVM_ERROR_INVALID_INPUT;
  struct ferry_image image = {.kind = FERRY_IMAGE_BITCODE,
                              .arch = {.vendor = FERRY_NVIDIA, .processor = "generic"},
                              .bytes = {(const uint8_t *)ir, size}};
  return log_failure(program, ferry_jit_add(&program->jit, &image, name ?: "<unnamed>"),
                     NVVM_ERROR_INVALID_INPUT);
}

static bool is_libdevice(struct ferry_bytes bytes) {
  struct ferry_symbols symbols = {0};
  if (ferry_is_bitcode(bytes))
    ferry_status_free(ferry_bitcode_scan(bytes, &(struct ferry_triple){0}, &symbols));
  bool found = ferry_symbols_define(&symbols, "__nv_sinf");
  free(symbols.items);
  return found;
}

/* The link takes what it needs of ferry's libdevice by itself. */
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char *ir, size_t size,
                                      const char *name) {
  if (program && ir && is_libdevice((struct ferry_bytes){(const uint8_t *)ir, size}))
    return NVVM_SUCCESS;
  return nvvmAddModuleToProgram(program, ir, size, name);
}

/* The options of arithmetic, with their defaults. */
static const struct {
  const char *prefix, *usual, *unoptimised;
} switches[] = {
    {"-fma=", "1", "0"}, {"-ftz=", "0", "0"}, {"-prec-div=", "1", "1"}, {"-prec-sqrt=", "1", "1"}};

/* Passes on the last value of each switch. */
static ferry_status apply_switches(nvvmProgram program, int count, const char **options) {
  for (size_t i = 0; i < FERRY_COUNT(switches); i++) {
    const char *value = program->jit.unoptimised ? switches[i].unoptimised : switches[i].usual;
    for (int j = 0; j < count; j++)
      value = ferry_after_prefix(options[j], switches[i].prefix) ?: value;
    FERRY_AUTO_FREE char *option = ferry_format("%s%s", switches[i].prefix, value);
    if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
      return ferry_fail(FERRY_INVALID, "%s: the value is 0 or 1", option);
    ferry_strings_add(&program->jit.nvvm_options, option);
  }
  return NULL;
}

static bool is_switch(const char *option) {
  for (size_t i = 0; i < FERRY_COUNT(switches); i++)
    if (ferry_after_prefix(option, switches[i].prefix))
      return true;
  return false;
}

static ferry_status apply_option(nvvmProgram program, const char *option) {
  /* Lines are always kept, and the others tune machine code. */
  static const char *const ignored[] = {"-generate-line-info",
                                        "-maxreg=", "-jump-table-density=", NULL};
  const char *arch = ferry_after_prefix(option, "-arch="),
             *level = ferry_after_prefix(option, "-opt=");
  struct ferry_arch wanted;
  if (level && strcmp(level, "0") != 0 && strcmp(level, "3") != 0)
    return ferry_fail(FERRY_INVALID, "%s: the level is 0 or 3", option);
  if (level) {
    program->jit.unoptimised = *level == '0';
  } else if (arch) {
    FERRY_TRY(ferry_arch_parse(ferry_vendor_triple(FERRY_NVIDIA), arch, &wanted));
    ferry_jit_raise_arch(&program->jit, &wanted);
  } else if (strcmp(option, "-g") == 0) {
    ferry_strings_add(&program->jit.nvvm_options, option);
  } else if (!is_switch(option) && !ferry_has_any_prefix(option, ignored)) {
    return ferry_fail(FERRY_INVALID, "ferry's libNVVM does not know the option %s", option);
  }
  return NULL;
}

static nvvmResult compile(nvvmProgram program, int count, const char **options,
                          nvvmResult failure) {
  if (!program)
    return NVVM_ERROR_INVALID_PROGRAM;
  if (!program->jit.names.count)
    return NVVM_ERROR_NO_MODULE_IN_PROGRAM;
  ferry_buffer_free(&program->log);
  ferry_buffer_free(&program->ptx);
  ferry_strings_free(&program->jit.nvvm_options);
  program->jit.unoptimised = false;
  ferry_status status = NULL;
  for (int i = 0; i < count && !status; i++)
    status = apply_option(program, options[i]);
  status = status ?: apply_switches(program, count, options);
  if (status)
    return log_failure(program, status, NVVM_ERROR_INVALID_OPTION);
  struct ferry_buffer bitcode = {0};
  status = ferry_jit_link(&program->jit, &bitcode, &program->ptx);
  ferry_buffer_free(&bitcode);
  return log_failure(program, status, failure);
}

nvvmResult nvvmVerifyProgram(nvvmProgram program, int count, const char **options) {
  return compile(program, count, options, NVVM_ERROR_INVALID_IR);
}

nvvmResult nvvmCompileProgram(nvvmProgram program, int count, const char **options) {
  return compile(program, count, options, NVVM_ERROR_COMPILATION);
}

/* Sizes count the NUL at the end. */
static nvvmResult give_size(const struct ferry_buffer *text, size_t *out_size) {
  if (!out_size)
    return NVVM_ERROR_INVALID_INPUT;
  *out_size = text->size + 1;
  return NVVM_SUCCESS;
}

static nvvmResult give_text(const struct ferry_buffer *text, char *out_text) {
  if (!out_text)
    return NVVM_ERROR_INVALID_INPUT;
  memcpy(out_text, ferry_buffer_text(text), text->size + 1);
  return NVVM_SUCCESS;
}

nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t *out_size) {
  return program ? give_size(&program->ptx, out_size) : NVVM_ERROR_INVALID_PROGRAM;
}

nvvmResult nvvmGetCompiledResult(nvvmProgram program, char *out_ptx) {
  return program ? give_text(&program->ptx, out_ptx) : NVVM_ERROR_INVALID_PROGRAM;
}

nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t *out_size) {
  return program ? give_size(&program->log, out_size) : NVVM_ERROR_INVALID_PROGRAM;
}

nvvmResult nvvmGetProgramLog(nvvmProgram program, char *out_log) {
  return program ? give_text(&program->log, out_log) : NVVM_ERROR_INVALID_PROGRAM;
}
