static int scan(void) {
  int totals[300], total = 0;
#pragma omp target map(from : totals) map(total)
#pragma omp parallel for reduction(inscan, + : total)
  for (int i = 0; i < 300; i++) {
    totals[i] = total;
#pragma omp scan exclusive(total)
    total += 2;
  }
  return total == 600 && sum(totals, 300) == 299 * 300;
}
