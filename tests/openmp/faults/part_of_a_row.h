static int part_of_a_row(void) {
  int grid[3][6], (*rows)[6] = grid, one = zero + 1;
  for (int i = 0; i < 18; i++)
    grid[i / 6][i % 6] = 7;
#pragma omp target map(from : rows[1 : one][2 : 3])
  for (int i = 2; i < 5; i++)
    rows[1][i] = i;
  return sum(grid[0], 18) == 15 * 7 + 2 + 3 + 4;
}
