/* NVRTC and libNVVM make code that the driver API runs. */
#include "expect.h"

#include <nvrtc.h>
#include <nvvm.h>

static char output[1 << 20];

static void expect_result(const char *kernel, CUdeviceptr words, int expected) {
  CUmodule module;
  OK(cuModuleLoadData(&module, output));
  OK(launch(module, kernel, 32, NULL, (void *[]){&words}));
  EQUAL(word_at(words), expected);
}

static void use_nvrtc(CUdeviceptr words) {
  static const char source[] = "#include <parts/seven.h>\n"
                               "template <class T> __global__ void fill(T *out) {\n"
                               "  if (!threadIdx.x) printf(\"%d\\n\", *out = seven() * SCALE);\n"
                               "}\n";
  const char *header = "int seven() { return 7; }", *name;
  nvrtcProgram program;
  OK(nvrtcCreateProgram(&program, source, "my \"kernel\".cu", 1, &header,
                        &(const char *){"parts/seven.h"}));
  OK(nvrtcAddNameExpression(program, "fill<int>"));
  EQUAL(nvrtcCompileProgram(program, 1, (const char *[]){"-arch=vax"}), NVRTC_ERROR_INVALID_OPTION);
  EQUAL(nvrtcCompileProgram(program, 1, (const char *[]){"-default-device"}),
        NVRTC_ERROR_COMPILATION);
  OK(nvrtcGetProgramLog(program, output));
  TRUE(strstr(output, "my \"kernel\".cu:3:") && strstr(output, "SCALE"));
  OK(nvrtcCompileProgram(
      program, 3, (const char *[]){"-default-device", "-DSCALE=6", "--gpu-architecture=sm_80"}));
  OK(nvrtcGetLoweredName(program, "fill<int>", &name));
  OK(strcmp(name, "_Z4fillIiEvPT_"));
  OK(nvrtcGetPTX(program, output));
  TRUE(strstr(output, ".target sm_80"));
  expect_result(name, words, 42);
  OK(nvrtcGetCUBIN(program, output));
  expect_result(name, words, 42);
  OK(nvrtcDestroyProgram(&program));
}

/* The typed pointers, the annotation and the shuffle with a mode are NVVM's own. */
static void use_nvvm(CUdeviceptr words) {
  static const char ir[] =
      "declare {i32, i1} @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)\n"
      "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
      "declare i32 @__nv_popc(i32)\n"
      "declare i8* @malloc(i64)\n"
      "define i8* @unused() { %block = call i8* @malloc(i64 1) ret i8* %block }\n"
      "define void @k(i32* %out) {\n"
      "  %self = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
      "  %both = call {i32, i1} @llvm.nvvm.shfl.sync.i32(i32 -1, i32 3, i32 %self, i32 7, i32 31)\n"
      "  %other = extractvalue {i32, i1} %both, 0\n"
      "  %ones = call i32 @__nv_popc(i32 %other)\n"
      "  %own = getelementptr i32, i32* %out, i32 %self\n"
      "  store i32 %ones, i32* %own\n"
      "  ret void\n"
      "}\n"
      "!nvvm.annotations = !{!0}\n"
      "!0 = !{void (i32*)* @k, !\"kernel\", i32 1}\n";
  nvvmProgram program;
  OK(nvvmCreateProgram(&program));
  EQUAL(nvvmCompileProgram(program, 0, NULL), NVVM_ERROR_NO_MODULE_IN_PROGRAM);
  OK(nvvmAddModuleToProgram(program, ir, sizeof ir, "k.ll"));
  EQUAL(nvvmCompileProgram(program, 1, (const char *[]){"-frob"}), NVVM_ERROR_INVALID_OPTION);
  OK(nvvmCompileProgram(program, 1, (const char *[]){"-arch=compute_75"}));
  OK(nvvmGetCompiledResult(program, output));
  TRUE(!strstr(output, "__ferry_heap"));
  expect_result("k", words, 3);
  OK(nvvmAddModuleToProgram(program, "\nwrong", 6, "wrong.ll"));
  EQUAL(nvvmCompileProgram(program, 0, NULL), NVVM_ERROR_COMPILATION);
  OK(nvvmGetProgramLog(program, output));
  TRUE(strstr(output, "wrong.ll:2:"));
  OK(nvvmDestroyProgram(&program));
}

int main(void) {
  CUdeviceptr words;
  CUcontext context = start_context();
  OK(cuMemAlloc(&words, 128));
  use_nvrtc(words);
  use_nvvm(words);
  OK(cuCtxDestroy(context));
  return 0;
}
