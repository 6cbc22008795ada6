// build: -fopenmp -O2
// build: -fopenmp -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64
/* Offloaded code calls the library through the host's headers, and shares the host's streams. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ferry/rpc.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int64_t twice(void *context, const void *input, size_t size, void *output, size_t room) {
  (void)context, (void)size, (void)output, (void)room;
  return 2 * *(const int *)input;
}

static int describe(int c) {
  return (*__ctype_b_loc())[c] | toupper(c) << 16 | (tolower(c) - c) << 24;
}

int main(int argc, char **argv) {
  (void)argv;
  int classes[256], number = 0, mismatches = 0, least_char = CHAR_MIN;
  double real = 0;
  ferry_host_register("twice", twice, NULL);
  setenv("FROM_HOST", "yes", 1);
  printf("host, ");
#pragma omp target map(from : classes) map(tofrom : number, real)
  {
    assert(!omp_is_initial_device());
    for (int c = 0; c < 256; c++)
      classes[c] = describe(c);
    char text[32], copy[32];
    snprintf(text, sizeof text, "%d %.2f", 41 + argc, 2.5);
    assert(sscanf(strcpy(copy, text), "%d %lf", &number, &real) == 2);
    assert(ferry_host_call("twice", &number, sizeof number, NULL, 0) == 84);
    assert(!fopen("/no/such/file", "r") && errno == ENOENT);
    struct stat facts;
    assert(!stat("/", &facts) && S_ISDIR(facts.st_mode));
    assert(open("/dev/null", O_RDONLY | O_DIRECTORY) < 0 && errno == ENOTDIR);
    assert(CHAR_MIN == least_char);
    assert(!strcmp(getenv("FROM_HOST"), "yes") && !getenv("FROM_DEVICE"));
    assert(!setenv("FROM_DEVICE", "too", 1) && getenv("FROM_HOST") && getenv("FROM_DEVICE"));
    printf("device %s, ", text);
    fputs("device, ", stdout);
  }
  puts("host");
  assert(number == 42 && real == 2.5 && !strcmp(getenv("FROM_DEVICE"), "too"));
  for (int c = 0; c < 256; c++)
    mismatches += classes[c] != describe(c);
  assert(!mismatches);
}
