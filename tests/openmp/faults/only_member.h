static int only_member(void) {
  int items[2] = {1, 2};
  struct {
    Row row;
  } holder = {{2, items}};
#pragma omp target map(holder)
  holder.row.items[1] += 5;
  return items[1] == 7;
}
