static int omitted_length(void) {
  int grid[4][5] = {0};
#pragma omp target enter data map(alloc : grid)
#pragma omp target
  for (int i = 0; i < 20; i++)
    grid[i / 5][i % 5] = i;
#pragma omp target update from(grid[ : ][1 ::2])
#pragma omp target exit data map(delete : grid)
  return sum(grid[0], 20) == 1 + 3 + 6 + 8 + 11 + 13 + 16 + 18;
}
