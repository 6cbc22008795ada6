static int unmapped_result(void) {
  int last = 0, count = 1;
#pragma omp target parallel for lastprivate(last) linear(count : 2)
  for (int i = 0; i < 50; i++)
    last = i + count, count += 2;
  return last == 49 + 99 && count == 101;
}
