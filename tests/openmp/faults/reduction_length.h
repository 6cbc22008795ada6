static int reduction_length(void) {
  int bins[7] = {0}, count = zero + 5;
#pragma omp target teams distribute parallel for reduction(+ : bins[1 : count])
  for (int i = 0; i < 500; i++)
    bins[1 + i % count] += i % count;
  return bins[5] == 400 && sum(bins, 7) == 1000;
}
