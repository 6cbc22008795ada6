/* Runs the kernels through ferry's C API, from IMAGE in the current folder. */
#include "driver.h"

#include <ferry.h>

#ifndef IMAGE
#define IMAGE "kernels.image"
#endif

static ol_device_handle_t device, host;
static ol_queue_handle_t queue;
static ol_program_handle_t program;
static ol_symbol_handle_t kernel;
static struct {
  void *arrays[ARRAYS];
  int n;
} arguments;

static void need(ol_result_t error) {
  if (error) {
    fprintf(stderr, "%s\n", error->Details);
    exit(1);
  }
}

static bool note_device(ol_device_handle_t found, void *unused) {
  (void)unused;
  device = device ?: found;
  host = found;
  return true;
}

static void upload(void *const arrays[ARRAYS], size_t bytes) {
  if (!queue) {
    need(olInit());
    need(olIterateDevices(note_device, NULL));
    need(olCreateQueue(device, &queue));
  }
  for (int i = 0; i < ARRAYS; i++) {
    need(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, bytes, &arguments.arrays[i]));
    need(olMemcpy(NULL, arguments.arrays[i], device, arrays[i], host, bytes));
  }
}

static void load(const struct test *test) {
  static char image[1 << 22];
  if (!program) {
    FILE *file = fopen(IMAGE, "rb");
    if (!file) {
      perror(IMAGE);
      exit(1);
    }
    need(olCreateProgram(device, image, fread(image, 1, sizeof image, file), &program));
    fclose(file);
  }
  need(olGetSymbol(program, test->name, OL_SYMBOL_KIND_KERNEL, &kernel));
  arguments.n = test->n;
}

static void launch_and_wait(const struct test *test) {
  ol_kernel_launch_size_args_t size = {
      2, {test->grid[0], test->grid[1], 1}, {test->block[0], test->block[1], 1}, 0};
  need(olLaunchKernel(queue, device, kernel, &arguments, sizeof arguments, &size));
  need(olSyncQueue(queue));
}

static void download(float *out, size_t bytes) {
  need(olMemcpy(NULL, out, host, arguments.arrays[0], device, bytes));
  for (int i = 0; i < ARRAYS; i++)
    need(olMemFree(arguments.arrays[i]));
}
