struct Scale {
  int factor = 8;
  int read() {
    int seen = 0;
#pragma omp target firstprivate(factor) map(seen)
    seen = factor;
    return seen;
  }
};

static int shared_reference(void) { return Scale().read() == 8; }
