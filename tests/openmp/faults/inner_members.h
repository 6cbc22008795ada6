static int inner_members(void) {
  struct Pair {
    long a, between[64], b;
  };
  struct {
    Pair inner, *p, *q;
  } s = {{1, {}, 2}, new Pair{3, {}, 4}, new Pair{5, {}, 6}};
#pragma omp target map(s.inner.a, s.inner.b)
  s.inner.b += s.inner.a;
#pragma omp target map(s.p, s.q) map(s.p -> a, s.q->a, s.p->b)
  s.p->b += s.p->a + s.q->a;
  return s.inner.b == 3 && s.p->b == 12;
}
