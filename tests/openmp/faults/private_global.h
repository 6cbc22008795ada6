#pragma omp begin declare target
int tally, scratch, parts[4];
static void count_up(void) {
#pragma omp parallel for reduction(+ : tally, parts[1 : 2]) private(scratch)
  for (int i = 0; i < 100; i++) {
    scratch = 1;
    tally += scratch;
    parts[1 + i % 2]++;
  }
}
#pragma omp end declare target

static int private_global(void) {
  int total = 0;
#pragma omp target
  count_up();
#pragma omp target teams distribute parallel for reduction(+ : tally)
  for (int i = 0; i < 1000; i++)
    tally++;
#pragma omp target map(total)
  total = tally + scratch + parts[1] + parts[2];
  return total == 1200;
}
