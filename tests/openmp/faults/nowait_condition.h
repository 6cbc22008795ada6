static int nowait_condition(void) {
  int done = 0;
#pragma omp target map(done) nowait(zero)
  for (volatile int i = 0; i < 100000; i++)
    done = 1;
  int was_done = *(volatile int *)&done;
#pragma omp taskwait
  return was_done;
}
