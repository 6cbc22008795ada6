static int triangle_variable(void) {
  int i, j = -1;
#pragma omp target parallel for collapse(2) lastprivate(i, j) map(i, j)
  for (i = 0; i < 9; i++)
    for (j = i; j < 12; j++)
      ;
  return i == 9 && j == 12;
}
