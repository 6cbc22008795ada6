static int own_count;
__attribute__((visibility("hidden"))) int hidden_count;
#pragma omp declare target enter(own_count, hidden_count)

static int hidden_variable(void) {
  own_count = hidden_count = 4;
#pragma omp target map(always, tofrom : own_count, hidden_count)
  own_count++, hidden_count++;
  return own_count == 5 && hidden_count == 5;
}
