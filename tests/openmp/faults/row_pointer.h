static int row_pointer(void) {
  int width = zero + 3, grid[4][3] = {};
  typedef int Line[width];
  Line *rows = (Line *)grid;
#pragma omp target map(rows[0 : 4][0 : width])
  {
    rows[0][0] = 1;
#pragma omp parallel for
    for (int i = 1; i < width; i++)
      rows[0][i] = rows[0][0];
  }
#pragma omp target teams distribute map(rows[0 : 4][0 : width])
  for (int row = 1; row < 4; row++) {
    rows[row][0] = 2;
#pragma omp parallel for
    for (int i = 1; i < width; i++)
      rows[row][i] = rows[row][0];
  }
  return sum(grid[0], 12) == 3 + 9 * 2;
}
