static int generic_lambda(void) {
  auto count = [](auto limit) {
    int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
    for (int i = 0; i < limit; i++)
      total++;
    return total;
  };
  return count(9) == 9;
}
