static int user_condition(void) {
  int on_host[2] = {-1, -1};
  for (int i = 0; i < 2; i++) {
    // clang-format off
#pragma omp metadirective when(user = {condition(i == 1)} : target map(on_host))
    // clang-format on
    on_host[i] = omp_is_initial_device();
  }
  return on_host[0] == 1 && on_host[1] == 0;
}
