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
refuses_pragma 'in another on the device' 'target map(a[0:1])' \
  $'#pragma omp metadirective when(device={kind(nohost)}: parallel if(n) num_threads(x)) \\
     otherwise(parallel num_threads(x) if(n))\n*a = 1;'

# with_static DECLARATION: a statement that is compiled once for each outcome of a condition.
with_static() {
  printf 'void f(int n, int *a) {\n#pragma omp metadirective when(user={condition(n)}: parallel)
{ %s;\n#pragma omp for schedule(static)\nfor (int i = 0; i < n; i++) a[i] = (long)kept; }\n}\n' "$1" >static.c
  ferry cc -fopenmp -Wall -Werror -c static.c
}
refuses 'static.c:3:.*declare the variable before' with_static 'static int kept'
refuses 'static.c:3:.*declare the variable before' with_static 'static const char *kept = ""'
with_static 'static const int kept[] = {1, 2}'

cat >others.cpp <<'EOF'
struct Row { int count, *items; };
#pragma omp declare mapper(Row row) map(row, row.items[0 : row.items ? row.count : 0])
EOF
refuses 'others.cpp:2:.*call a function' ferry c++ -fopenmp -c others.cpp
cat >others.cpp <<'EOF'
struct Inner { int &number; };
struct Outer { Inner &inner; };
void f(Outer outer) {
#pragma omp target enter data map(to : outer.inner.number)
}
EOF
refuses 'others.cpp:4:.*local reference' ferry c++ -fopenmp -c others.cpp
cat >others.cpp <<'EOF'
int count;
#pragma omp declare target(count)
void f() {
#pragma omp parallel private(count)
#pragma omp target
  count++;
}
EOF
refuses "others.cpp:6:.*the global 'count'" ferry c++ -fopenmp -c others.cpp

cat >nested.c <<'EOF'
typedef struct { int *items; } Row;
#pragma omp declare mapper(Row row) map(row, row.items[0:2])
typedef struct { Row rows[2]; } Table;
void f(Table *tables) {
#pragma omp target enter data map(to: tables[0:3])
}
EOF
refuses 'nested.c:5:.*mapper of an array inside' ferry cc -fopenmp -c nested.c
