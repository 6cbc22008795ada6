/* run-kernels IMAGE [BLOCKS]: for each line "KERNEL X Y Z" of its input, runs that kernel of
 * generate.py on blocks of that shape, and prints a hash of all that it wrote. */
#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 1 << 17 };

static ol_device_handle_t device;

static void need(ol_result_t error) {
  if (error) {
    fprintf(stderr, "%s\n", error->Details);
    exit(1);
  }
}

static bool take_device(ol_device_handle_t found, void *unused) {
  (void)unused;
  device = found;
  return false;
}

int main(int argc, char **argv) {
  static char image[1 << 24];
  FILE *file = argc >= 2 ? fopen(argv[1], "rb") : NULL;
  if (!file)
    return 2;
  uint32_t blocks = argc > 2 ? strtoul(argv[2], NULL, 10) : 2;
  ol_program_handle_t program;
  need(olInit());
  need(olIterateDevices(take_device, NULL));
  need(olCreateProgram(device, image, fread(image, 1, sizeof image, file), &program));
  fclose(file);
  struct {
    uint32_t *out, *in;
    int n;
  } arguments = {.n = 37};
  need(olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, WORDS * 4, (void **)&arguments.out));
  need(olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, WORDS * 4, (void **)&arguments.in));
  for (char name[64], x[8], y[8], z[8]; scanf("%63s %7s %7s %7s", name, x, y, z) == 4;) {
    for (uint32_t i = 0, seed = 1; i < WORDS; i++) {
      seed = seed * 1664525 + 1013904223;
      arguments.in[i] = seed ^ seed >> 15;
      arguments.out[i] = 0;
    }
    ol_symbol_handle_t kernel;
    ol_kernel_launch_size_args_t size = {
        3, {blocks, 1, 1}, {strtoul(x, NULL, 10), strtoul(y, NULL, 10), strtoul(z, NULL, 10)}, 0};
    need(olGetSymbol(program, name, OL_SYMBOL_KIND_KERNEL, &kernel));
    need(olLaunchKernel(NULL, device, kernel, &arguments, sizeof arguments, &size));
    uint64_t hash = 0;
    for (size_t i = 0; i < WORDS; i++)
      hash = (hash ^ arguments.out[i]) * 0x100000001b3 + 1;
    printf("%s %s,%s,%s %016llx\n", name, x, y, z, (unsigned long long)hash);
    fflush(stdout);
  }
}
