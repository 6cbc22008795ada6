/* Uses the virtual back end directly, as several threads and processes of a program would. */
#include "backends/virtual/virtual.h"
#include "check.h"
#include "support/file.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct ferry_backend *const backend = &ferry_virtual_backend;
static struct ferry_image image;
static void *device, *module;

static ferry_status launch(void *in, const char *name, uint32_t blocks, uint32_t threads,
                           const void *arguments, size_t size) {
  void *kernel;
  struct ferry_kernel_info info;
  FERRY_TRY(backend->find_kernel(device, in, name, &kernel, &info));
  struct ferry_launch shape = {.grid = {blocks, 1, 1},
                               .block = {threads, 1, 1},
                               .arguments = arguments,
                               .arguments_size = size};
  return backend->launch(device, NULL, kernel, &shape);
}

static uint32_t counter_of(void *in) {
  void *address;
  size_t size;
  enum ferry_memory_kind kind;
  CHECK_OK(backend->find_global(device, in, "counter", &address, &size, &kind));
  CHECK(size == sizeof(uint32_t) && kind == FERRY_MEMORY_DEVICE);
  return *(uint32_t *)address;
}

static void each_load_has_its_own_variables(void) {
  for (int round = 0; round < 2; round++) {
    void *second;
    CHECK_OK(backend->load(device, &image, &second));
    CHECK_OK(launch(module, "count", 3, 64, NULL, 0));
    CHECK_OK(launch(second, "count", 1, 64, NULL, 0));
    CHECK_OK(launch(second, "count", 1, 1, NULL, 0));
    CHECK(counter_of(module) == 100 + 192u * (round + 1) && counter_of(second) == 165);
    backend->unload(device, second);
  }
}

static void parameters_are_laid_out_as_a_struct(void) {
  double sum = 0;
  struct {
    char letter;
    struct {
      char letter;
      double weight;
    } odd;
    short number;
    double *out;
  } arguments = {1, {20, 0.5}, 300, &sum};
  CHECK_OK(launch(module, "mixed", 1, 1, &arguments, sizeof arguments));
  CHECK(sum == 321.5);
  CHECK_FAILS(launch(module, "mixed", 1, 1, &arguments, 8), FERRY_INVALID, "takes 40 bytes");
  CHECK_FAILS(launch(module, "absent", 1, 1, NULL, 0), FERRY_NOT_FOUND, "absent");
}

static void check_numbering(uint32_t blocks, uint32_t threads, uint32_t first) {
  uint32_t count = blocks * threads;
  struct {
    uint32_t *out, first;
  } arguments = {calloc(count + 1, sizeof(uint32_t)), first};
  CHECK_OK(launch(module, "number", blocks, threads, &arguments, sizeof arguments));
  for (uint32_t i = 0; i < count; i++)
    CHECK(arguments.out[i] == first + i);
  CHECK(arguments.out[count] == 0);
  free(arguments.out);
}

static void *launch_often(void *seed) {
  uint64_t state = (uintptr_t)seed;
  for (uint32_t i = 0; i < 300; i++)
    check_numbering(1 + random_below(&state, i % 8 ? 8 : 600), 64, i);
  return NULL;
}

static void *linger(void *flags) {
  CHECK_OK(launch(module, "linger", 64, 1, &flags, sizeof flags));
  return NULL;
}

static void a_waiting_launch_starves_no_other(void) {
  uint32_t flags[2] = {0};
  pthread_t waiter, others[3];
  CHECK(!pthread_create(&waiter, NULL, linger, flags));
  while (__atomic_load_n(&flags[0], __ATOMIC_RELAXED) < 64)
    sched_yield();
  for (uintptr_t i = 0; i < 3; i++)
    CHECK(!pthread_create(&others[i], NULL, launch_often, (void *)i));
  for (int i = 0; i < 3; i++)
    pthread_join(others[i], NULL);
  __atomic_store_n(&flags[1], 1, __ATOMIC_RELAXED);
  pthread_join(waiter, NULL);
}

static void device_code_ignores_the_rounding_mode(void) {
  float values[] = {1, 3}, *argument = values;
  fesetround(FE_DOWNWARD);
  CHECK_OK(launch(module, "divide", 1, 1, &argument, sizeof argument));
  CHECK(fegetround() == FE_DOWNWARD);
  fesetround(FE_TONEAREST);
  CHECK(values[0] == 0x1.555556p-2f);
}

static void a_child_process_can_launch(void) {
  pid_t child = fork();
  if (!child) {
    check_numbering(500, 64, 7);
    _exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static sigjmp_buf after_signal;
static void on_signal(int number) { siglongjmp(after_signal, number); }

static void only_device_faults_are_caught(void) {
  long page = sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED && !mprotect(pages + page, page, PROT_NONE));
  struct {
    uint32_t *out, first;
  } arguments = {(uint32_t *)(pages + page) - (2 * 64 + 37), 0};
  CHECK_FAILS(launch(module, "number", 3, 64, &arguments, sizeof arguments), FERRY_BAD_ACCESS,
              "in kernel number, block (2,0,0), thread (37,0,0)");
  check_numbering(3, 64, 0);
  if (!sigsetjmp(after_signal, true)) {
    *(volatile char *)(pages + page) = 1;
    CHECK(!"the program's own handler ran");
  }
}

static void memory_is_counted_and_filled(void) {
  size_t before, during, size = (5 << 20) + 3 * 3;
  void *address;
  CHECK_OK(backend->free_bytes(device, &before));
  CHECK_FAILS(backend->allocate(device, FERRY_MEMORY_DEVICE, before + 1, NULL, &address),
              FERRY_NO_MEMORY, "no room");
  CHECK_OK(backend->allocate(device, FERRY_MEMORY_DEVICE, size, NULL, &address));
  CHECK_OK(backend->free_bytes(device, &during));
  CHECK((uintptr_t)address % 256 == 0 && during == before - size);
  CHECK_OK(backend->fill(
      device, NULL,
      &(struct ferry_fill){.to = address, .size = 99999, .pattern = "abc", .pattern_size = 3}));
  for (size_t i = 0; i < 100000; i++)
    CHECK(((char *)address)[i] == (i < 99999 ? "abc"[i % 3] : 0));
  CHECK_OK(backend->release(device, FERRY_MEMORY_DEVICE, address, size, NULL));
}

int main(int argc, char **argv) {
  struct ferry_bytes bytes;
  struct ferry_images images = {0};
  struct ferry_backend_devices devices = {0};
  CHECK(argc == 2);
  CHECK_OK(ferry_file_map(argv[1], &bytes));
  CHECK_OK(ferry_images_parse(bytes, &images));
  image = images.items[0];
  signal(SIGSEGV, on_signal);
  CHECK_OK(backend->discover(&devices));
  CHECK_OK(backend->open(0, &(struct ferry_backend_host){0}, &device));
  CHECK_OK(backend->load(device, &image, &module));

  each_load_has_its_own_variables();
  parameters_are_laid_out_as_a_struct();
  a_waiting_launch_starves_no_other();
  device_code_ignores_the_rounding_mode();
  a_child_process_can_launch();
  only_device_faults_are_caught();
  memory_is_counted_and_filled();
  for (uint32_t threads = 2; threads < 40; threads++)
    check_numbering(9, threads, 1);

  backend->unload(device, module);
  backend->close(device);
  free(devices.items);
  free(images.items);
  return 0;
}
