static int global_section(void) {
#pragma omp target teams distribute parallel for map(global) reduction(max : global[1 : 2])
  for (int i = 0; i < 100; i++)
    global[1 + i % 2] = i > global[1 + i % 2] ? i : global[1 + i % 2];
  return global[1] == 98 && global[2] == 99;
}
