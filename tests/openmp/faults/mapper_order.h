static int mapper_order(void) {
  struct {
    int first, second;
  } pair = {1, 2};
  int items[2] = {};
  Row row = {2, items};
#pragma omp target map(pair.first, row, pair.second)
  row.items[1] = pair.first + pair.second;
  return items[1] == 3;
}
