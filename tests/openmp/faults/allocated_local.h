static int allocated_local(void) {
  int total = 0, mine = 0;
#pragma omp target map(total)
#pragma omp parallel num_threads(4) private(mine) allocate(omp_default_mem_alloc : mine)
  {
    mine = omp_get_thread_num();
#pragma omp barrier
#pragma omp atomic
    total += mine;
  }
  return total == 6;
}
