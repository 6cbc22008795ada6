/* The driver API, as a program that knows nothing of ferry uses it. */
#include "expect.h"

#define HEADER ".version 7.0\n.target sm_70\n.address_size 64\n"

/* add(char unused, int *words, int step) adds step + bias to each thread's word. */
static const char adder[] =
    HEADER ".visible .global .u32 bias = 100;\n.global .u32 hidden;\n"
           ".entry add(.param .u8 unused, .param .u64 words, .param .u32 step) {\n"
           "  .reg .u64 at; .reg .u32 r<3>;\n"
           "  ld.param.u64 at, [words]; mov.u32 r0, %tid.x; mad.wide.u32 at, r0, 4, at;\n"
           "  ld.param.u32 r1, [step]; ld.global.u32 r2, [bias]; add.u32 r1, r1, r2;\n"
           "  red.global.add.u32 [at], r1;\n"
           "}\n";

static CUresult add(CUmodule module, CUdeviceptr words, int step, CUstream stream) {
  return launch(module, "add", 32, stream, (void *[]){"", &words, &step});
}

static void contexts_form_a_stack(void) {
  CUcontext first, second, primary, found;
  CUdeviceptr memory;
  EQUAL(cuDeviceGetCount(&(int){0}), CUDA_ERROR_NOT_INITIALIZED);
  OK(cuInit(0));
  EQUAL(cuMemAlloc(&memory, 4), CUDA_ERROR_INVALID_CONTEXT);
  EQUAL(cuCtxCreate(&first, 0, 99), CUDA_ERROR_INVALID_DEVICE);
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  OK(cuCtxGetCurrent(&found));
  EQUAL(found, NULL);
  OK(cuCtxCreate(&first, 0, 0));
  OK(cuCtxCreate(&second, 0, 0));
  OK(cuMemAlloc(&memory, 4));
  for (int i = 0; i < 1000; i++)
    OK(cuCtxPushCurrent(primary));
  for (int i = 0; i < 1000; i++)
    OK(cuCtxPopCurrent(&found));
  EQUAL(found, primary);
  OK(cuCtxDestroy(second));
  OK(cuCtxGetCurrent(&found));
  EQUAL(found, first);
  EQUAL(cuMemGetAddressRange(NULL, NULL, memory), CUDA_ERROR_NOT_FOUND);
  EQUAL(cuCtxPushCurrent(second), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EQUAL(cuCtxPushCurrent((CUcontext)&found), CUDA_ERROR_INVALID_CONTEXT);
  OK(cuCtxDestroy(first));
  OK(cuDevicePrimaryCtxRelease(0));
  EQUAL(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
}

static void every_call_is_found(void) {
  void *usual, *own_stream;
#define __FERRY_CU(name, version, per_thread, ...)                                                 \
  OK(cuGetProcAddress(#name, &usual, 12000, 0, NULL));                                             \
  OK(cuGetProcAddress(#name, &own_stream, 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,    \
                      NULL));                                                                      \
  EQUAL(name == usual, strcmp(#name, "cuCtxCreate") != 0);                                         \
  TRUE(own_stream && (own_stream == usual) == !*#per_thread);
#include <ferry/driver/calls.def>
  CUdriverProcAddressQueryResult found;
  OK(cuGetProcAddress("cuNothing", &usual, 12000, 0, &found));
  TRUE(!usual && found == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  const char *name;
  OK(cuGetErrorName(CUDA_ERROR_INVALID_PTX, &name));
  OK(strcmp(name, "CUDA_ERROR_INVALID_PTX"));
  EQUAL(cuGetErrorName(12345, &name), CUDA_ERROR_INVALID_VALUE);
}

static void arguments_come_either_way(CUmodule module, CUdeviceptr words) {
  CUfunction kernel;
  CUdeviceptr bias;
  size_t offset, size;
  EQUAL(cuModuleGetFunction(&kernel, module, "absent"), CUDA_ERROR_NOT_FOUND);
  OK(cuModuleGetFunction(&kernel, module, "add"));
  OK(cuFuncGetParamInfo(kernel, 2, &offset, &size));
  TRUE(offset == 16 && size == 4);
  OK(cuMemsetD32(words, 1000, 32));
  OK(add(module, words, 1, NULL));
  OK(cuModuleGetGlobal(&bias, &size, module, "bias"));
  OK(cuMemcpyHtoD(bias, &(int){0}, size));
  struct {
    char unused;
    CUdeviceptr words;
    int step;
  } block = {0, words, 20};
  size = 20;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &block, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, extra));
  EQUAL(word_at(words + 31 * 4), 1121);
  size = 19;
  EQUAL(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, extra), CUDA_ERROR_INVALID_VALUE);
  EQUAL(launch(module, "add", 5000, NULL, (void *[]){"", &words, &size}), CUDA_ERROR_INVALID_VALUE);
}

static void rows_are_copied_and_filled(CUdeviceptr words) {
  short rows[2][3] = {0};
  OK(cuMemsetD8(words, 0, 128));
  OK(cuMemsetD2D16(words + 16, 16, 7, 2, 2));
  CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                        .srcDevice = words,
                        .srcPitch = 16,
                        .srcXInBytes = 2,
                        .srcY = 1,
                        .dstMemoryType = CU_MEMORYTYPE_HOST,
                        .dstHost = rows,
                        .dstPitch = sizeof *rows,
                        .WidthInBytes = 4,
                        .Height = 2};
  OK(cuMemcpy2D(&copy));
  OK(memcmp(rows, (short[]){7, 0, 0, 7, 0, 0}, sizeof rows));
  unsigned type;
  OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, words + 8));
  EQUAL(type, CU_MEMORYTYPE_DEVICE);
  EQUAL(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)rows),
        CUDA_ERROR_INVALID_VALUE);
}

static void graphs_replay_a_stream(CUmodule module, CUdeviceptr words) {
  CUstream stream;
  CUgraph graph;
  CUgraphExec executable;
  OK(cuMemsetD32(words, 0, 32));
  OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(add(module, words, 3, stream));
  OK(cuStreamEndCapture(stream, &graph));
  OK(cuGraphInstantiate(&executable, graph, 0));
  for (int i = 0; i < 2; i++)
    OK(cuGraphLaunch(executable, stream));
  OK(cuStreamSynchronize(stream));
  EQUAL(word_at(words), 6);
  OK(cuGraphExecDestroy(executable));
  OK(cuGraphDestroy(graph));
}

/* One allocation is mapped twice, side by side, and a kernel crosses the seam. */
static void mappings_join(CUmodule module) {
  int is_supported;
  OK(cuDeviceGetAttribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                          0));
  CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                    .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t size;
  EQUAL(cuMemGetAllocationGranularity(&size, &properties, 0),
        is_supported ? 0 : CUDA_ERROR_NOT_SUPPORTED);
  if (!is_supported)
    return;
  CUdeviceptr start;
  CUmemGenericAllocationHandle handle;
  OK(cuMemAddressReserve(&start, 2 * size, 0, 0, 0));
  properties.allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_GENERIC;
  OK(cuMemCreate(&handle, size, &properties, 0));
  OK(cuMemGetAllocationPropertiesFromHandle(&properties, handle));
  EQUAL(properties.allocFlags.compressionType, CU_MEM_ALLOCATION_COMP_NONE);
  for (size_t at = 0; at < 2 * size; at += size) {
    OK(cuMemMap(start + at, size, 0, handle, 0));
    OK(cuMemSetAccess(start + at, size, &access, 1));
  }
  EQUAL(cuMemMap(start, size, 0, handle, 0), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemRelease(handle));
  OK(cuMemsetD32(start + size - 64, 1, 32));
  OK(add(module, start + size - 64, 4, NULL));
  EQUAL(word_at(start), 5);
  EQUAL(cuMemAddressFree(start, 2 * size), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemUnmap(start, 2 * size));
  OK(cuMemAddressFree(start, 2 * size));
}

static void modules_are_linked(CUdeviceptr words) {
  static char caller[] =
      HEADER ".extern .func (.param .b32 r) give();\n.global .u32 own = 2;\n"
             ".visible .entry k(.param .u64 out) { .reg .u64 at; .reg .u32 a, b;\n"
             "call (a), give; ld.global.u32 b, [own]; add.u32 a, a, b;\n"
             "ld.param.u64 at, [out]; st.u32 [at], a; }";
  static char callee[] = HEADER ".global .u32 own = 40;\n.visible .func (.param .b32 r) give() {\n"
                                ".reg .u32 a; ld.global.u32 a, [own]; st.param.u32 [r], a; }";
  static char broken[] = HEADER ".entry k() {\nret\n}";
  char log[200];
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  CUlinkState link;
  CUmodule module;
  void *image, *values[] = {log, (void *)sizeof log};
  OK(cuLinkCreate(2, options, values, &link));
  EQUAL(cuLinkAddData(link, CU_JIT_INPUT_PTX, broken, sizeof broken, "broken.ptx", 0, NULL, NULL),
        CUDA_ERROR_INVALID_PTX);
  TRUE(strstr(log, "broken.ptx: line 6: expected"));
  OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, caller, sizeof caller, "caller.ptx", 0, NULL, NULL));
  EQUAL(cuLinkComplete(link, &image, NULL), CUDA_ERROR_INVALID_PTX);
  TRUE(strstr(log, "k uses give, which nothing defines"));
  OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, callee, sizeof callee, NULL, 0, NULL, NULL));
  OK(cuLinkComplete(link, &image, NULL));
  OK(cuModuleLoadData(&module, image));
  OK(cuLinkDestroy(link));
  OK(launch(module, "k", 1, NULL, (void *[]){&words}));
  EQUAL(word_at(words), 42);
}

/* A real driver has other words for these. */
/* LLVM's libomptarget launches and waits from threads that have no context. */
static void streams_need_no_current_context(CUcontext context, CUdeviceptr words) {
  CUstream stream;
  CUevent event;
  CUcontext current;
  OK(cuStreamCreate(&stream, 0));
  OK(cuEventCreate(&event, 0));
  CUmodule module;
  CUfunction kernel;
  OK(cuModuleLoadData(&module, adder));
  OK(cuModuleGetFunction(&kernel, module, "add"));
  OK(cuCtxPopCurrent(NULL));
  OK(cuMemsetD32Async(words, 40, 32, stream));
  OK(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream, (void *[]){"", &words, &(int){-98}},
                    NULL));
  OK(cuEventRecord(event, stream));
  OK(cuStreamWaitEvent(stream, event, 0));
  OK(cuStreamSynchronize(stream));
  OK(cuStreamQuery(stream));
  OK(cuCtxGetCurrent(&current));
  EQUAL(current, NULL);
  OK(cuCtxPushCurrent(context));
  EQUAL(word_at(words), 42);
}

static void errors_are_explained(CUcontext context, CUmodule module) {
  char log[200];
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER};
  CUmodule other;
  OK(cuModuleGetGlobal(&(CUdeviceptr){0}, NULL, module, "hidden"));
  EQUAL(cuModuleLoadDataEx(&other, HEADER ".entry k() { add.u32 1, 2; }", 2, options,
                           (void *[]){(void *)sizeof log, log}),
        CUDA_ERROR_INVALID_PTX);
  TRUE(strstr(log, "line 4: add.u32 1, 2: it takes 3 operands"));
  EQUAL(cuModuleLoadData(&other, "\x50\xed\x55\xba\1"), CUDA_ERROR_NO_BINARY_FOR_GPU);
  EQUAL(cuModuleLoadData(&other, ""), CUDA_ERROR_INVALID_IMAGE);
  EQUAL(cuModuleLoad(&other, "absent.ptx"), CUDA_ERROR_FILE_NOT_FOUND);

  add(module, 8, 1, NULL);
  EQUAL(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
  OK(cuCtxDestroy(context));
  start_context();
  OK(cuCtxSynchronize());
}

int main(int argc, char **argv) {
  (void)argv;
  contexts_form_a_stack();
  every_call_is_found();
  CUcontext context = start_context();
  CUmodule module;
  CUdeviceptr words;
  OK(cuModuleLoadData(&module, adder));
  OK(cuMemAlloc(&words, 128));
  arguments_come_either_way(module, words);
  rows_are_copied_and_filled(words);
  graphs_replay_a_stream(module, words);
  mappings_join(module);
  modules_are_linked(words);
  streams_need_no_current_context(context, words);
  if (argc > 1)
    errors_are_explained(context, module);
  else
    OK(cuCtxDestroy(context));
  return 0;
}
