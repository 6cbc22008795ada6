static int data_in_lambda(void) {
  int count = zero + 3, step = zero + 2, values[3] = {};
  [&] {
#pragma omp target data map(values[0 : count])
    {
#pragma omp target map(alloc : values)
      values[1] = step;
      step++;
    }
  }();
  return values[1] == 2 && step == 3;
}
