#include "standins/cuda/standin.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CUBIN_ABI_OF_CUDA_13 = 8 };

struct CUfunc_st {
  struct standin_kernel *kernel;
  uint32_t max_dynamic_shared;
  bool allows_large_clusters;
};

struct launch_task {
  struct task task;
  struct standin_kernel *kernel;
  struct ferry_launch launch;
  _Alignas(8) char grid_barrier[FERRY_GRID_BARRIER_BYTES];
  _Alignas(16) char arguments[];
};

/* The driver is given no size: a cubin ends with its headers, and PTX with a NUL. */
static size_t image_size(const void *image) {
  if (memcmp(image, ELFMAG, SELFMAG) != 0)
    return strlen(image);
  REQUIRE((uintptr_t)image % 8 == 0, "the cubin is not aligned");
  const Elf64_Ehdr *header = image;
  return FERRY_MAX(header->e_shoff + header->e_shnum * header->e_shentsize,
                   header->e_phoff + header->e_phnum * header->e_phentsize);
}

static CUresult judge_image(const struct standin_program *program, char *log, size_t log_size) {
  struct ferry_arch device = standin_arch("sm_90");
  int version = standin_cuda_version();
  if (program->image.kind == FERRY_IMAGE_CUBIN) {
    REQUIRE(ferry_arch_runs_native(&program->image.arch, &device), "the cubin is for another GPU");
    bool too_new = version < 13000 && program->native.data[EI_ABIVERSION] >= CUBIN_ABI_OF_CUDA_13;
    return too_new ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
  }
  REQUIRE(program->image.kind == FERRY_IMAGE_PTX &&
              ferry_arch_runs_ptx(&program->image.arch, &device),
          "the image is no PTX for this GPU");
  /* CUDA 11.8 knows PTX 7.8, 12.0 knows 8.0, and so on closely enough. */
  unsigned newest = (version / 1000 - 4) * 10 + version % 1000 / 10;
  if (program->manifest.version <= newest)
    return CUDA_SUCCESS;
  snprintf(log, log_size, "ptxas fatal: Unsupported .version; current version is '%u.%u'",
           newest / 10, newest % 10);
  return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
}

CUresult cuModuleLoadDataEx(CUmodule *out_module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  ENTER(NEEDS_CONTEXT | ALLOCATES);
  REQUIRE(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
              options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
          "without a log, the user could not see why PTX fails");
  struct standin_program *program = standin_program_read(image, image_size(image));
  if (!program)
    return CUDA_ERROR_INVALID_IMAGE;
  CUresult result = judge_image(program, values[0], (size_t)values[1]);
  if (result) {
    standin_program_destroy(program);
    return result;
  }
  standin_program_start(program, current_context->device);
  *out_module = (CUmodule)program;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER_TO_RELEASE();
  struct standin_program *program = HANDLE("module", module);
  standin_cuda_drain_context();
  size_t cursor = 0;
  for (CUfunction function; (function = standin_next("function", &cursor));)
    if (function->kernel->program == program) {
      standin_retire(function);
      free(function);
      cursor = 0;
    }
  standin_program_destroy(program);
  return result;
}

CUresult cuModuleGetFunction(CUfunction *out_function, CUmodule module, const char *name) {
  ENTER(NEEDS_CONTEXT | ALLOCATES);
  struct standin_kernel *kernel = standin_program_kernel(HANDLE("module", module), name);
  if (!kernel)
    return CUDA_ERROR_NOT_FOUND;
  REQUIRE(!kernel->program->running, "lazy loading may wait for the module's running kernel");
  CUfunction function = standin_create("function", sizeof *function);
  *function = (struct CUfunc_st){.kernel = kernel,
                                 .max_dynamic_shared = SHARED_BYTES - kernel->record->shared_bytes};
  *out_function = function;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *out_address, size_t *out_size, CUmodule module,
                              const char *name) {
  ENTER(NEEDS_CONTEXT);
  struct standin_block *block = standin_program_global(HANDLE("module", module), name);
  if (!block && standin_program_kernel((struct standin_program *)module, name))
    return CUDA_ERROR_INVALID_VALUE;
  if (!block)
    return CUDA_ERROR_NOT_FOUND;
  *out_address = block->range.start;
  *out_size = block->range.size;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *out_value, CUfunction_attribute attribute, CUfunction function) {
  ENTER(NEEDS_CONTEXT);
  HANDLE("function", function);
  const struct ferry_manifest_kernel *record = function->kernel->record;
  const uint32_t values[] = {[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] =
                                 record->max_threads ?: MAX_THREADS,
                             [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = record->shared_bytes,
                             [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = record->stack_bytes,
                             [CU_FUNC_ATTRIBUTE_NUM_REGS] = record->registers ?: 32};
  REQUIRE(attribute < FERRY_COUNT(values), "attribute %d is not modelled", attribute);
  *out_value = (int)values[attribute];
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER(NEEDS_CONTEXT);
  HANDLE("function", function);
  if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
    function->allows_large_clusters = value;
    return CUDA_SUCCESS;
  }
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
              value + function->kernel->record->shared_bytes <= OPTIN_SHARED_BYTES,
          "attribute %d cannot be %d", attribute, value);
  function->max_dynamic_shared = value;
  return CUDA_SUCCESS;
}

static CUresult run_launch(struct task *task) {
  struct launch_task *launch = (struct launch_task *)task;
  switch (standin_run(launch->kernel, &launch->launch)) {
  case FERRY_OK:
    return CUDA_SUCCESS;
  case FERRY_BAD_ACCESS:
  case FERRY_STACK_OVERFLOW:
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  case FERRY_MISALIGNED:
    return CUDA_ERROR_MISALIGNED_ADDRESS;
  default:
    return CUDA_ERROR_LAUNCH_FAILED;
  }
}

static void finish_launch(struct task *task) {
  ((struct launch_task *)task)->kernel->program->running--;
}

static struct launch_task *gather_arguments(const struct ferry_manifest_kernel *record,
                                            void **parameters) {
  const struct ferry_manifest_argument *arguments = record->arguments.items;
  size_t count = record->arguments.count;
  size_t size = count ? arguments[count - 1].offset + arguments[count - 1].size : 0;
  struct launch_task *task = ferry_alloc(1, sizeof *task + size);
  for (size_t i = 0; i < count; i++) {
    REQUIRE(parameters && parameters[i], "parameter %zu of %s is missing", i, record->name);
    memcpy(task->arguments + arguments[i].offset, parameters[i], arguments[i].size);
  }
  task->launch.arguments = task->arguments;
  task->launch.arguments_size = size;
  return task;
}

static void check_launch(CUfunction function, const struct ferry_launch *launch) {
  const struct ferry_manifest_kernel *record = function->kernel->record;
  const uint32_t *grid = launch->grid, *block = launch->block;
  uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
  REQUIRE(function->kernel->program->device == current_context->device,
          "the kernel belongs to another context");
  REQUIRE(threads && threads <= (record->max_threads ?: MAX_THREADS) && block[2] <= 64,
          "%s cannot have this block", record->name);
  REQUIRE(grid[0] - 1 < INT32_MAX && grid[1] - 1 < UINT16_MAX && grid[2] - 1 < UINT16_MAX,
          "the grid is empty or too large");
  REQUIRE(launch->shared_bytes <= function->max_dynamic_shared,
          "%s has not opted in to %u bytes of shared memory", record->name, launch->shared_bytes);
  const uint32_t *cluster = launch->cluster;
  REQUIRE(cluster[0] * cluster[1] * cluster[2] <= (function->allows_large_clusters ? 16 : 8),
          "%s has not opted in to clusters of this size", record->name);
  REQUIRE(!function->kernel->recurses || current_context->stack_bytes > DEFAULT_STACK_BYTES,
          "%s may recurse, but has the default stack", record->name);
}

static void apply_attribute(const CUlaunchAttribute *attribute, struct launch_task *task) {
  const CUlaunchAttributeValue *value = &attribute->value;
  if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && value->cooperative) {
    task->launch.flags |= FERRY_LAUNCH_COOPERATIVE;
    task->launch.grid_barrier = task->grid_barrier;
    return;
  }
  REQUIRE(attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, "attribute %d is not modelled",
          attribute->id);
  task->launch.cluster[0] = value->clusterDim.x;
  task->launch.cluster[1] = value->clusterDim.y;
  task->launch.cluster[2] = value->clusterDim.z;
}

static CUresult submit_launch(const char *caller, const CUlaunchConfig *config, CUfunction function,
                              void **parameters, void **extra) {
  REQUIRE(!extra, "a buffer of parameters must have the driver's layout, which is not documented");
  HANDLE("function", function);
  struct launch_task *task = gather_arguments(function->kernel->record, parameters);
  task->task = (struct task){.run = run_launch, .finish = finish_launch};
  task->kernel = function->kernel;
  const uint32_t grid[] = {config->gridDimX, config->gridDimY, config->gridDimZ};
  const uint32_t block[] = {config->blockDimX, config->blockDimY, config->blockDimZ};
  memcpy(task->launch.grid, grid, sizeof grid);
  memcpy(task->launch.block, block, sizeof block);
  task->launch.shared_bytes = config->sharedMemBytes;
  for (unsigned i = 0; i < config->numAttrs; i++)
    apply_attribute(&config->attrs[i], task);
  check_launch(function, &task->launch);
  function->kernel->program->running++;
  standin_cuda_submit(caller, config->hStream, &task->task);
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra) {
  ENTER(NEEDS_CONTEXT);
  return submit_launch(__func__, config, function, parameters, extra);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
  ENTER(NEEDS_CONTEXT);
  CUlaunchConfig config = {grid_x,  grid_y,       grid_z, block_x, block_y,
                           block_z, shared_bytes, stream, NULL,    0};
  return submit_launch(__func__, &config, function, parameters, extra);
}
