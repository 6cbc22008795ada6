/* Runs the kernels on the OpenCL platform PLATFORM. KERNELS is the folder that holds kernels.inc.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include "driver.h"

#include <CL/cl.h>

#ifndef KERNELS
#define KERNELS "."
#endif
#ifndef PLATFORM
#define PLATFORM "Portable Computing Language"
#endif

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffers[ARRAYS];

static void need(cl_int error, const char *what) {
  if (error) {
    fprintf(stderr, "%s: OpenCL error %d\n", what, error);
    exit(1);
  }
}

static void open_device(void) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  need(clGetPlatformIDs(16, platforms, &count), "listing platforms");
  for (cl_uint i = 0; i < count && i < 16; i++) {
    char name[256] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strcmp(name, PLATFORM) == 0)
      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  }
  need(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "finding " PLATFORM);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
}

static void upload(void *const arrays[ARRAYS], size_t bytes) {
  if (!queue)
    open_device();
  for (int i = 0; i < ARRAYS; i++)
    buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, arrays[i], NULL);
}

static void load(const struct test *test) {
  if (!program) {
    const char *source = "#include \"" KERNELS "/kernels.inc\"\n";
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    need(clBuildProgram(program, 1, &device, "", NULL, NULL), "building");
  }
  kernel = clCreateKernel(program, test->name, NULL);
  for (int i = 0; i < ARRAYS; i++)
    need(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), test->name);
  need(clSetKernelArg(kernel, ARRAYS, sizeof test->n, &test->n), test->name);
}

static void launch_and_wait(const struct test *test) {
  size_t block[] = {test->block[0], test->block[1]};
  size_t grid[] = {test->grid[0] * block[0], test->grid[1] * block[1]};
  need(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, grid, block, 0, NULL, NULL), test->name);
  need(clFinish(queue), test->name);
}

static void download(float *out, size_t bytes) {
  need(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, bytes, out, 0, NULL, NULL), "reading");
  for (int i = 0; i < ARRAYS; i++)
    clReleaseMemObject(buffers[i]);
}
