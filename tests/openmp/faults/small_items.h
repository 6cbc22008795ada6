static int small_items(void) {
  short shorts[3] = {};
  char bytes[7] = {};
  _Float16 half = 0;
#pragma omp target teams distribute parallel for reduction(+ : shorts, bytes, half) num_teams(3)
  for (int i = 0; i < 420; i++)
    shorts[i % 3]++, bytes[i % 7]++, half++;
  return shorts[0] == 140 && shorts[2] == 140 && bytes[4] == 60 && bytes[6] == 60 && half == 420;
}
