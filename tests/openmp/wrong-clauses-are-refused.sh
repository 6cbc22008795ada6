# What clang 22 would compile wrongly, or never finish, and no mend corrects.
. "$(dirname "$0")/../lib.sh"

# refuses_pragma PATTERN PRAGMA [STATEMENT]
refuses_pragma() {
  printf 'void f(int n, int *a, int **rows, int x) {\n#pragma omp %s\n%s\n}\n' "$2" "${3:-}" >clause.c
  refuses "clause.c:2:.*error: .*$1" timeout 60 ferry cc -fopenmp -fopenmp-version=60 -c clause.c
}

loop='for (int i = 0; i < n; i++)'
refuses_pragma "two parts of 'a'" 'target parallel for reduction(+: a[0], a[1])' "$loop a[0]++;"
refuses_pragma 'add firstprivate\(x\)' 'taskloop reduction(+: a[0:x])' "$loop a[0]++;"
refuses_pragma 'does not iterate' 'target update to(iterator(i = 0:n): a[i])'
refuses_pragma 'does not iterate' 'target enter data map(iterator(i = 0:n), to: rows[i][0:2])'
refuses_pragma 'needs a length' 'target update to(a[1::2])'
refuses_pragma 'loses the result' 'target parallel for firstprivate(x) lastprivate(x)' "$loop x++;"
refuses_pragma 'linear variable' 'simd collapse(2) linear(x)' "$loop for (int j = i; j < n; j++) x++;"
refuses_pragma "'construct' selector" 'metadirective when(construct={target}: parallel)' ';'
refuses_pragma 'constant expression' 'metadirective when(user={condition(n)}: teams)' ';'
refuses_pragma "'safesync' clause" 'parallel safesync(2)' ';'
