static int aligned_variable(void) {
  long offsets = 0;
#pragma omp target map(offsets)
  {
    alignas(256) char first = 0, second = 0;
#pragma omp parallel num_threads(1)
    offsets = (long)&first % 256 + (long)&second % 256;
  }
  return offsets == 0;
}
