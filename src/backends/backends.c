#include "backends/virtual/observe.h"
#include "runtime/backend.h"

#include <pthread.h>

extern const struct ferry_backend ferry_cuda_backend, ferry_hsa_backend, ferry_virtual_backend;

enum { BACKEND_LIMIT = 3 };
static const struct ferry_backend *backends[BACKEND_LIMIT + 1];

static void list_backends(void) {
  size_t count = 0;
#ifdef FERRY_BACKEND_CUDA
  backends[count++] = &ferry_cuda_backend;
#endif
#ifdef FERRY_BACKEND_HSA
  backends[count++] = &ferry_hsa_backend;
#endif
  ferry_virtual_observer = ferry_observer();
  backends[count] = &ferry_virtual_backend;
}

const struct ferry_backend *const *ferry_backends(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, list_backends);
  return backends;
}
