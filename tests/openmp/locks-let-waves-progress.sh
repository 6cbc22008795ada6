# Lanes of one AMD wave take a lock in turn, or the kernel stops with a message.
. "$(dirname "$0")/../lib.sh"

cat >guard.cpp <<'EOF'
#include <omp.h>
#pragma omp begin declare target
void take(omp_lock_t *lock) { omp_set_lock(lock); }
void give(omp_lock_t *lock) { omp_unset_lock(lock); }
#pragma omp end declare target
EOF
cat >main.cpp <<'EOF'
#include <omp.h>
#pragma omp begin declare target
void take(omp_lock_t *lock), give(omp_lock_t *lock);
#pragma omp end declare target
struct Guard {
  omp_lock_t *lock;
  Guard(omp_lock_t *lock) : lock(lock) { take(lock); }
  ~Guard() { give(lock); }
};
int main(int argc, char **) {
  int count = 0;
#pragma omp target map(count)
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(70)
    if (argc == 1) {
      Guard guard(&lock);
      count++;
    } else {
      omp_set_lock(&lock);
#pragma omp barrier
      omp_unset_lock(&lock);
    }
  }
  return count;
}
EOF

for level in -O0 -O2; do
  ferry c++ -fopenmp --offload-arch=gfx90a "$level" main.cpp guard.cpp -o locks
  exits 70 ./locks
  refuses 'omp_set_lock would wait for ever' timeout 60 ./locks across-a-barrier
done
