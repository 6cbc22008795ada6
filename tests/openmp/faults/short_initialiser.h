#pragma omp begin declare target
int table[100] = {3};
int look_up(int index) { return table[index]; }
#pragma omp end declare target

static int short_initialiser(void) {
  int found = 0;
#pragma omp target map(found)
  found = look_up(0);
  return found == 3;
}
