/* libNVVM, which compiles NVVM IR to PTX. Link with -lnvvm. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  NVVM_SUCCESS,
  NVVM_ERROR_OUT_OF_MEMORY,
  NVVM_ERROR_PROGRAM_CREATION_FAILURE,
  NVVM_ERROR_IR_VERSION_MISMATCH,
  NVVM_ERROR_INVALID_INPUT,
  NVVM_ERROR_INVALID_PROGRAM,
  NVVM_ERROR_INVALID_IR,
  NVVM_ERROR_INVALID_OPTION,
  NVVM_ERROR_NO_MODULE_IN_PROGRAM,
  NVVM_ERROR_COMPILATION
} nvvmResult;

typedef struct _nvvmProgram *nvvmProgram;

const char *nvvmGetErrorString(nvvmResult result);
nvvmResult nvvmVersion(int *major, int *minor);
nvvmResult nvvmIRVersion(int *major, int *minor, int *debug_major, int *debug_minor);
nvvmResult nvvmCreateProgram(nvvmProgram *program);
nvvmResult nvvmDestroyProgram(nvvmProgram *program);
nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char *ir, size_t size,
                                  const char *name);
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char *ir, size_t size,
                                      const char *name);
nvvmResult nvvmVerifyProgram(nvvmProgram program, int count, const char **options);
nvvmResult nvvmCompileProgram(nvvmProgram program, int count, const char **options);
nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t *size);
nvvmResult nvvmGetCompiledResult(nvvmProgram program, char *ptx);
nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t *size);
nvvmResult nvvmGetProgramLog(nvvmProgram program, char *log);

#ifdef __cplusplus
}
#endif
