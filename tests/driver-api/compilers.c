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
  const char *header = "#if !__CUDA_ARCH__\n#error for the host\n#endif\n#warning careful\n"
                       "int seven() { return __popc(127); }",
             *name;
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
  OK(nvrtcGetProgramLog(program, output));
  TRUE(strstr(output, "warning: careful"));
  OK(nvrtcGetLoweredName(program, "fill<int>", &name));
  OK(strcmp(name, "_Z4fillIiEvPT_"));
  OK(nvrtcGetPTX(program, output));
  TRUE(strstr(output, ".target sm_80"));
  expect_result(name, words, 42);
  OK(nvrtcGetCUBIN(program, output));
  expect_result(name, words, 42);
  OK(nvrtcDestroyProgram(&program));
}

/* Each half holds the variables through which ferry's libc reaches the host. */
static void link_relocatable_ptx(CUdeviceptr words) {
  static const char *const halves[] = {
      "__device__ int say() { return printf(\"one\\n\"), 9; }",
      "__device__ int say(); extern \"C\" __global__ void k(int *out) {\n"
      "  if (!threadIdx.x) printf(\"%d\\n\", *out = say());\n"
      "}"};
  CUlinkState link;
  OK(cuLinkCreate(0, NULL, NULL, &link));
  for (int i = 0; i < 2; i++) {
    nvrtcProgram program;
    OK(nvrtcCreateProgram(&program, halves[i], NULL, 0, NULL, NULL));
    OK(nvrtcCompileProgram(program, 1, (const char *[]){"-rdc=true"}));
    OK(nvrtcGetPTX(program, output));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, output, strlen(output) + 1, NULL, 0, NULL, NULL));
    OK(nvrtcDestroyProgram(&program));
  }
  void *image;
  size_t size;
  OK(cuLinkComplete(link, &image, &size));
  memcpy(output, image, size);
  OK(cuLinkDestroy(link));
  expect_result("k", words, 9);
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

static void compile_ir(const char *const modules[], const char *option) {
  nvvmProgram program;
  OK(nvvmCreateProgram(&program));
  for (size_t i = 0; modules[i]; i++)
    OK(nvvmAddModuleToProgram(program, modules[i], strlen(modules[i]), NULL));
  OK(nvvmCompileProgram(program, option != NULL, &option));
  OK(nvvmGetCompiledResult(program, output));
  OK(nvvmDestroyProgram(&program));
}

/* Each module has its own copy of the common variable. Only one has the linkonce function. */
static void link_nvvm_modules(CUdeviceptr words) {
  const char *callee = "@state = common addrspace(1) global i32 0\n"
                       "define linkonce_odr i32 @five() { ret i32 5 }\n";
  const char *caller = "@state = common addrspace(1) global i32 0\n"
                       "declare i32 @five()\n"
                       "define ptx_kernel void @k(i32* %out) {\n"
                       "  %value = call i32 @five() store i32 %value, i32* %out ret void\n"
                       "}\n";
  compile_ir((const char *[]){callee, caller, NULL}, NULL);
  TRUE(!strstr(output, "five"));
  expect_result("k", words, 5);

  CUlinkState link;
  OK(cuLinkCreate(0, NULL, NULL, &link));
  for (int i = 0; i < 3; i++) {
    compile_ir((const char *[]){i ? callee : caller, NULL}, "-g");
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, output, strlen(output) + 1, NULL, 0, NULL, NULL));
  }
  void *image;
  size_t size;
  OK(cuLinkComplete(link, &image, &size));
  memcpy(output, image, size);
  OK(cuLinkDestroy(link));
  OK(cuMemsetD32(words, 0, 1));
  expect_result("k", words, 5);
}

/* Each arm has its own lanes, so the two statements must not become one. */
static void keep_assembly_in_its_branch(CUdeviceptr words) {
  compile_ir((const char *[]){"declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
                              "define ptx_kernel void @k(i32* %out) {\n"
                              "  %self = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
                              "  %own = getelementptr i32, i32* %out, i32 %self\n"
                              "  %odd = trunc i32 %self to i1 br i1 %odd, label %a, label %b\n"
                              "a: %x = call i32 asm sideeffect \"activemask.b32 $0;\", \"=r\"()\n"
                              "  store i32 %x, i32* %own ret void\n"
                              "b: %y = call i32 asm sideeffect \"activemask.b32 $0;\", \"=r\"()\n"
                              "  store i32 %y, i32* %own ret void\n"
                              "}\n",
                              NULL},
             NULL);
  expect_result("k", words, 0x55555555);
}

static void choose_nvvm_arithmetic(void) {
  const char *modules[] = {"define float @f(float %x, float %y) {\n"
                           "  %a = fmul float %x, %x %b = fadd float %a, %y\n"
                           "  %c = fdiv float %b, %y %d = call float @__nv_sqrtf(float %c)\n"
                           "  ret float %d\n"
                           "}\n"
                           "declare float @__nv_sqrtf(float)\n",
                           NULL};
  static const char *const cases[][2] = {{NULL, "fma.rn.f32"},
                                         {"-fma=0", "mul.rn.f32"},
                                         {"-opt=0", "mul.rn.f32"},
                                         {"-ftz=1", "fma.rn.ftz.f32"},
                                         {"-prec-div=0", "div.full.f32"},
                                         {"-prec-sqrt=0", "sqrt.approx.f32"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    compile_ir(modules, cases[i][0]);
    TRUE(strstr(output, cases[i][1]));
  }
}

static void ask_about_clusters(void) {
  CUmodule module;
  CUfunction kernel;
  OK(cuModuleLoadData(&module, ".version 8.0 .target sm_90 .address_size 64\n"
                               ".entry k() .reqnctapercluster 2 {}"));
  OK(cuModuleGetFunction(&kernel, module, "k"));
  int answer;
  OK(cuFuncGetAttribute(&answer, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, kernel));
  EQUAL(answer, 2);
  CUlaunchAttribute pair = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {2, 1, 1}};
  CUlaunchConfig shape = {2, 1, 1, 32, 1, 1, .attrs = &pair, .numAttrs = 1};
  OK(cuOccupancyMaxPotentialClusterSize(&answer, kernel, &shape));
  TRUE(answer >= 2);
  OK(cuOccupancyMaxActiveClusters(&answer, kernel, &shape));
  TRUE(answer >= 1);
}

int main(void) {
  CUdeviceptr words;
  CUcontext context = start_context();
  OK(cuMemAlloc(&words, 128));
  use_nvrtc(words);
  link_relocatable_ptx(words);
  use_nvvm(words);
  link_nvvm_modules(words);
  keep_assembly_in_its_branch(words);
  choose_nvvm_arithmetic();
  ask_about_clusters();
  OK(cuCtxDestroy(context));
  return 0;
}
