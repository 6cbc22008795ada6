# The plugin reads every OpenMP pragma, and reads ahead to the end of a target region.
. "$(dirname "$0")/../lib.sh"

echo 'total += 1;' >statement.inc
cat >pragmas.cpp <<'EOF'
#define REGION _Pragma("omp target map(total)")
#define WHOLE(statement) _Pragma("omp target map(total)") statement
[[nodiscard]] static int count(int local) {
  int total = 0;
  REGION total += 1;
  WHOLE(total += 1;)
  REGION if (local) total += 1;
  REGION if (!local) total = 0; else do total += 1; while (0);
  if (local)
    REGION try { total += 1; } catch (...) {}
  else
    total = 0;
#pragma omp target map(total)
#include "statement.inc"
#pragma omp target map(total)
#pragma unroll
  for (int i = 0; i < 2; i++)
#ifdef __NVPTX__
    total += 1;
#else
    total += 100;
#endif
  [[omp::directive(target map(total))]] total += 1;
#pragma omp target parallel num_threads(2) map(total)
  {
#pragma omp critical(link)
    total += 1;
#pragma omp flush(local)
  }
  return total;
}
int main(int argc, char **) { return count(argc); }
EOF
ferry c++ -fopenmp --offload-arch=sm_90 -w pragmas.cpp -o pragmas
exits 11 ./pragmas

for unfinished in '' 'target' 'target map(' $'target\n{' 'target update to(a[' 'metadirective when(' \
  $'target nowait(x)\nif (x)'; do
  printf 'void f(int x, int *a) {\n#pragma omp %s\n' "$unfinished" >unfinished.c
  refuses 'unfinished.c:[0-9]+:[0-9]+: error' timeout 60 ferry cc -fopenmp -fopenmp-version=60 -c unfinished.c
  lacks err 'clang 22 failed'
done
