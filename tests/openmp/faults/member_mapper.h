static int member_mapper(void) {
  int items[2] = {1, 2};
  struct {
    int step;
    Row row;
  } holder = {5, {2, items}};
#pragma omp target
  holder.row.items[1] += holder.step;
  return items[1] == 7;
}
