static void mark_all(int *&marks) {
#pragma omp parallel for firstprivate(marks)
  for (int i = 0; i < 4; i++)
    marks[i] = 1;
}

static int pointer_reference(void) {
  int marks[4] = {};
#pragma omp target map(marks)
  {
    int *first = marks;
    mark_all(first);
  }
  return sum(marks, 4) == 4;
}
