static int debugged_array(void) {
  int count = zero + 6, total = 0;
#pragma omp target map(total)
  {
    int squares[count];
#pragma omp parallel for
    for (int i = 0; i < count; i++)
      squares[i] = i * i;
    total = sum(squares, count);
  }
  return total == 55;
}
