static int conditional_result(void) {
  int found[4];
#pragma omp target teams distribute num_teams(1) map(found)
  for (int turn = 0; turn < 4; turn++) {
    int last = -1;
#pragma omp parallel for lastprivate(conditional : last)
    for (int i = 0; i < 90; i++)
      if (i < 80 - 10 * turn)
        last = i;
    found[turn] = last;
  }
  return found[0] == 79 && found[3] == 49;
}
