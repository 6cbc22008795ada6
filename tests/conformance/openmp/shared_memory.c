// build: -fopenmp -O1
// skip: cuda-standin it models a GPU that cannot reach host memory
// skip: hsa-standin it models a GPU that cannot reach host memory
/* With unified shared memory, device code uses the host's own storage, unless `close` asks for a
 * copy. */
#include "expect.h"

#pragma omp requires unified_shared_memory

int global = 1;
#pragma omp declare target to(global)

struct node {
  int value;
  struct node *next;
};

int main(void) {
  struct node tail = {2}, head = {3, &tail}, *list = &head;
  /* Not every GPU can reach ordinary host memory. */
  if (!omp_target_is_accessible(list, sizeof *list, omp_get_default_device()))
    return puts("the device cannot reach host memory"), 77;
  int shared = 0, copied = 0;
  global = 10;
#pragma omp target map(to : shared) map(close, to : copied)
  {
    for (struct node *node = list; node; node = node->next)
      global += node->value++;
    shared = copied = 1;
  }
  EXPECT(global == 15 && tail.value == 3 && shared == 1 && copied == 0);

  int *memory = omp_target_alloc(sizeof *memory, omp_get_default_device());
  *memory = 1;
#pragma omp target is_device_ptr(memory)
  ++*memory;
  EXPECT(*memory == 2);
  omp_target_free(memory, omp_get_default_device());
}
