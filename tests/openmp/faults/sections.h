static int sections(void) {
  int grid[4][5] = {0}, rows = zero + 2, columns = zero + 3;
#pragma omp target enter data map(alloc : grid)
#pragma omp target
  for (int i = 0; i < 20; i++)
    grid[i / 5][i % 5] = i;
#pragma omp target update from(grid[1 : rows][0 : columns])
#pragma omp target exit data map(delete : grid)
  return sum(grid[0], 20) == 5 + 6 + 7 + 10 + 11 + 12;
}
