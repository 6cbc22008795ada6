struct Field {
  int *cells;
  void fill() {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 4; i++)
      cells[i] = 5;
  }
};

static int member_pointer(void) {
  int cells[4] = {};
  Field field = {cells};
#pragma omp target data map(cells)
  field.fill();
  return sum(cells, 4) == 20;
}
