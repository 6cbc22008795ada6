static int team_copy(void) {
  int total = 0;
#pragma omp target teams distribute num_teams(2) reduction(+ : total)
  for (int row = 0; row < 4; row++) {
#pragma omp parallel for reduction(+ : total)
    for (int column = 0; column < 10; column++)
      total += column;
  }
  return total == 180;
}
