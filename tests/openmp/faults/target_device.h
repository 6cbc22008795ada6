static int target_device(void) {
  int on_host[2] = {-1, -1};
  for (int i = 0; i < 2; i++) {
    int device = i ? 0 : omp_get_initial_device();
    // clang-format off
#pragma omp metadirective when(target_device = {device_num(device), kind(gpu)} : target map(on_host))
    // clang-format on
    on_host[i] = omp_is_initial_device();
  }
  return on_host[0] == 1 && on_host[1] == 0;
}
