static int empty_triangle(void) {
  int count = 0, top = zero + 9, end = zero + 1, step = zero + 2;
#pragma omp target parallel for collapse(2) reduction(+ : count)
  for (int i = top; i > 3; i -= step)
    for (int j = i + 1; j <= end; j++)
      count++;
  return count == 0;
}
