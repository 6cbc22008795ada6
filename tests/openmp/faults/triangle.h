static int triangle(void) {
  int last = -1;
#pragma omp target teams distribute parallel for collapse(2) lastprivate(last) map(last)
  for (int i = 0; i < 70; i++)
    for (int j = i; j < 60; j++)
      last = i * 100 + j;
  return last == 5959;
}
