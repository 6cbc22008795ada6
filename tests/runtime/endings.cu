/* Ways for a process to end or fork while a kernel runs. The argument chooses one. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static __global__ void wait_for(volatile int *flags) {
  printf("device\n");
  flags[1] = 1;
  while (!flags[0]) {
  }
}

static __global__ void greet(int who) { printf("hello %d\n", who); }

static volatile int *flags;

static void start_endless_kernel() {
  cudaMallocHost(&flags, 2 * sizeof *flags);
  flags[0] = flags[1] = 0;
  wait_for<<<1, 1>>>(flags);
}

static void await_start() {
  while (!flags[1])
    usleep(1000);
}

static struct owner {
  void *memory;
  ~owner() {
    if (memory)
      printf("freed %d\n", cudaFree(memory));
  }
} owner;

static int status_of_child(void (*body)()) {
  fflush(stdout);
  if (!fork()) {
    body();
    exit(0);
  }
  int status;
  wait(&status);
  return status;
}

static void in_thread(void (*body)()) {
  pthread_t thread;
  auto run = [](void *function) -> void * { return ((void (*)())function)(), nullptr; };
  pthread_create(&thread, nullptr, run, (void *)body);
}

int main(int, char **argv) {
  auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
  printf("host\n");
  if (is("unfinished")) {
    greet<<<1, 1>>>(1);
    return 0;
  }
  if (is("callback")) {
    cudaLaunchHostFunc(0, [](void *) { exit(7); }, nullptr);
    return cudaDeviceSynchronize();
  }
  if (is("fork-idle")) {
    greet<<<1, 1>>>(1);
    cudaDeviceSynchronize();
    return status_of_child([] {
      greet<<<1, 1>>>(2);
      /* Only the stream's own thread can finish this. */
      while (cudaStreamQuery(0) == cudaErrorNotReady)
        usleep(1000);
    });
  }
  cudaMalloc(&owner.memory, 4);
  start_endless_kernel();
  if (is("exit")) {
    await_start();
    return 7;
  }
  if (is("fork-busy")) {
    await_start();
    int status = status_of_child([] { printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize())); });
    flags[0] = 1;
    return status || cudaDeviceSynchronize();
  }
  if (is("handler")) {
    signal(SIGINT, [](int) { exit(7); });
    in_thread([] {
      await_start();
      kill(getpid(), SIGINT);
    });
  }
  return cudaDeviceSynchronize();
}
