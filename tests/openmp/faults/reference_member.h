struct Limits {
  int low, gap[8], high;
};

struct View {
  int tag;
  int &number;
  Limits &limits;
  int *&cursor;
  void step() {
#pragma omp target
    number++;
  }
};

static int reference_member(void) {
  int number = 1, *cursor = global;
  Limits limits = {2, {}, 3};
  View view = {0, number, limits, cursor};
  view.step();
#pragma omp target map(view.limits.low, view.limits.high, view.cursor)
  view.limits.low++, view.limits.high++, view.cursor++;
  return number == 2 && limits.low == 3 && limits.high == 4 && cursor == global + 1;
}
