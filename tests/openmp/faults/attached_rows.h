static int attached_rows(void) {
  int grid[3][6] = {0}, rows = zero + 3;
  struct {
    int value, (*cells)[6];
  } table = {8, grid};
#pragma omp target map(table.value, table.cells[0 : rows][0 : 6])
  table.cells[2][5] = table.value;
  return grid[2][5] == 8;
}
