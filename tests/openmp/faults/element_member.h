static int element_member(void) {
  struct Point {
    int x, y;
  } points[3] = {}, *all = points;
#pragma omp target map(all[2].y)
  all[2].y = 6;
  return points[2].y == 6;
}
