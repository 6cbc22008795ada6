struct Counted {
  int count = zero + 4;
  ~Counted() { zero = 0; }
  int size() const {
    if (count < 0)
      throw count;
    return count;
  }
};

static int branching_item(void) {
  int first[4] = {}, second[4] = {}, grid[2][3] = {}, (*rows)[3] = grid, two = zero + 2;
  Counted counted;
#pragma omp target data map(first[0 : two > 1 && two < 9 ? two : 1])
#pragma omp target data map(second[0 : counted.size()]) if (two)
#pragma omp target data map(rows[0 : two][0 : two + 1])
#pragma omp target map(alloc : first[0 : 2], second)
  first[1] = second[3] = rows[1][2] = 5;
  return sum(first, 4) + sum(second, 4) + sum(grid[0], 6) == 15;
}
