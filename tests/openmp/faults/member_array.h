static int member_array(void) {
  int items[2][2] = {{1, 2}, {3, 4}}, before_update;
  struct {
    int step;
    Row rows[2];
  } table = {5, {{2, items[0]}, {2, items[1]}}};
#pragma omp target data map(to : table)
  {
#pragma omp target
    table.rows[1].items[1] += table.step;
    before_update = items[1][1];
#pragma omp target update from(table)
  }
#pragma omp target
  table.rows[0].items[0] += table.step;
  return before_update == 4 && items[1][1] == 9 && items[0][0] == 6;
}
