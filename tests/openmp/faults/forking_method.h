struct Squares {
  int values[8] = {};
  void fill() {
#pragma omp parallel for
    for (int i = 0; i < 8; i++)
      values[i] = i * i;
  }
};

template <class Body> static void by_reference(const Body &body) {
#pragma omp parallel for
  for (int i = 0; i < 8; i++)
    body(i);
}

template <class Body> static void by_value(Body body) {
#pragma omp parallel for
  for (int i = 0; i < 8; i++)
    body(i);
}

static Squares returned(void) {
  Squares squares;
#pragma omp parallel for
  for (int i = 0; i < 8; i++)
    squares.values[i] = 1;
  return squares;
}

static int forking_method(void) {
  int total = 0, out[8] = {};
#pragma omp target map(total, out)
  {
    Squares squares, ones = returned();
    squares.fill();
    int *to = out;
    by_reference([=](int i) { to[i] = squares.values[i]; });
    by_value([=](int i) { to[i] += ones.values[i]; });
    total = sum(out, 8);
  }
  return total == 148;
}
