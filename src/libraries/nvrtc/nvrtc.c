/* NVRTC's calls. */
#include "image/unsized.h"
#include "libraries/nvrtc/program.h"
#include "support/alloc.h"

#include <cuda.h>
#include <string.h>

static const int supported_archs[] = {70, 72, 75, 80, 86, 87, 89, 90};

/* Returns from the calling function unless there is a program and `condition` holds. */
#define REQUIRE(program, condition)                                                                \
  do {                                                                                             \
    if (!(program))                                                                                \
      return NVRTC_ERROR_INVALID_PROGRAM;                                                          \
    if (!(condition))                                                                              \
      return NVRTC_ERROR_INVALID_INPUT;                                                            \
  } while (0)

const char *nvrtcGetErrorString(nvrtcResult result) {
#define NAME(value) [value] = #value
  static const char *const names[] = {NAME(NVRTC_SUCCESS),
                                      NAME(NVRTC_ERROR_OUT_OF_MEMORY),
                                      NAME(NVRTC_ERROR_PROGRAM_CREATION_FAILURE),
                                      NAME(NVRTC_ERROR_INVALID_INPUT),
                                      NAME(NVRTC_ERROR_INVALID_PROGRAM),
                                      NAME(NVRTC_ERROR_INVALID_OPTION),
                                      NAME(NVRTC_ERROR_COMPILATION),
                                      NAME(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE),
                                      NAME(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION),
                                      NAME(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION),
                                      NAME(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID),
                                      NAME(NVRTC_ERROR_INTERNAL_ERROR)};
  return (size_t)result < FERRY_COUNT(names) ? names[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *out_major, int *out_minor) {
  if (!out_major || !out_minor)
    return NVRTC_ERROR_INVALID_INPUT;
  *out_major = CUDA_VERSION / 1000;
  *out_minor = CUDA_VERSION % 1000 / 10;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *out_count) {
  if (!out_count)
    return NVRTC_ERROR_INVALID_INPUT;
  *out_count = FERRY_COUNT(supported_archs);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *out_archs) {
  if (!out_archs)
    return NVRTC_ERROR_INVALID_INPUT;
  memcpy(out_archs, supported_archs, sizeof supported_archs);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *out_program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names) {
  REQUIRE(out_program, source && header_count >= 0 && (!header_count || (headers && header_names)));
  for (int i = 0; i < header_count; i++)
    REQUIRE(out_program, headers[i] && header_names[i]);
  nvrtcProgram program = *out_program = ferry_alloc(1, sizeof *program);
  program->source = ferry_strdup(source);
  program->name = ferry_strdup(name && *name ? name : "default_program");
  for (int i = 0; i < header_count; i++) {
    ferry_strings_add(&program->headers, headers[i]);
    ferry_strings_add(&program->header_names, header_names[i]);
  }
  return NVRTC_SUCCESS;
}

static void forget_results(nvrtcProgram program) {
  ferry_jit_free(&program->jit);
  program->jit = (struct ferry_jit){0};
  program->wants_cubin = false;
  ferry_strings_free(&program->lowered_names);
  ferry_buffer_free(&program->log);
  ferry_buffer_free(&program->ptx);
  ferry_buffer_free(&program->cubin);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *handle) {
  nvrtcProgram program = handle ? *handle : NULL;
  REQUIRE(program, true);
  forget_results(program);
  ferry_strings_free(&program->headers);
  ferry_strings_free(&program->header_names);
  ferry_strings_free(&program->expressions);
  free(program->name);
  free(program->source);
  free(program);
  *handle = NULL;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
  REQUIRE(program, expression);
  if (program->is_compiled)
    return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  ferry_strings_add(&program->expressions, expression);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
  REQUIRE(program, count >= 0 && (!count || options));
  forget_results(program);
  nvrtcResult result = ferry_nvrtc_compile(program, count, options);
  program->is_compiled = !result;
  return result;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression,
                                const char **out_name) {
  REQUIRE(program, expression && out_name);
  if (!program->is_compiled)
    return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  for (size_t i = 0; i < program->expressions.count; i++) {
    if (strcmp(expression, program->expressions.items[i]) == 0 &&
        *program->lowered_names.items[i]) {
      *out_name = program->lowered_names.items[i];
      return NVRTC_SUCCESS;
    }
  }
  return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

/* Relocatable code stays as it was compiled, for cuLink. Other code is linked to run as it is. */
static nvrtcResult make_cubin(nvrtcProgram program) {
  if (!program->is_compiled || !program->wants_cubin || program->cubin.size)
    return NVRTC_SUCCESS;
  if (program->jit.is_relocatable) {
    ferry_buffer_append(&program->cubin, program->jit.inputs.data, program->jit.inputs.size);
    ferry_unsized_end_bundle(&program->cubin);
    return NVRTC_SUCCESS;
  }
  ferry_status status = ferry_jit_link_bundle(&program->jit, true, &program->cubin);
  return ferry_status_report(status) ? NVRTC_ERROR_INTERNAL_ERROR : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *out_size) {
  REQUIRE(program, out_size);
  nvrtcResult result = make_cubin(program);
  *out_size = program->cubin.size;
  return result;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *out_image) {
  REQUIRE(program, out_image);
  nvrtcResult result = make_cubin(program);
  memcpy(out_image, ferry_buffer_text(&program->cubin), program->cubin.size);
  return result;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *out_size) {
  REQUIRE(program, out_size);
  *out_size = program->ptx.size + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *out_ptx) {
  REQUIRE(program, out_ptx);
  memcpy(out_ptx, ferry_buffer_text(&program->ptx), program->ptx.size + 1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *out_size) {
  REQUIRE(program, out_size);
  *out_size = program->log.size + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *out_log) {
  REQUIRE(program, out_log);
  memcpy(out_log, ferry_buffer_text(&program->log), program->log.size + 1);
  return NVRTC_SUCCESS;
}
