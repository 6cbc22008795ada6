static int task_global(void) {
#pragma omp target map(global)
  {
#pragma omp task
    global[3] = 8;
  }
  return global[3] == 8;
}
