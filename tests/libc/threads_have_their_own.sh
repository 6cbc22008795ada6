#!/usr/bin/env bash
# Each thread of a whole program has its own thread_local variables, exceptions and arrays of variable
# length, and threads can share a mutex.
. "$(dirname "$0")/../lib.sh"

cat >threads.cpp <<'END'
#include <gpuintrin.h>
#include <mutex>
#include <stdio.h>

std::mutex lock;
std::once_flag once;
int total, ended;
struct Own {
  int parts[2] = {0, 7};
  ~Own() { __atomic_fetch_add(&ended, 1, __ATOMIC_RELAXED); }
};
thread_local Own own;
alignas(64) thread_local long counter = 100;
struct Report {
  Report() { counter = 1000; }
  ~Report() { printf("%d %d\n", total, ended); }
} report;

__attribute__((noinline)) int sum_to(int count) {
  int items[count + 1];
  for (int i = 0; i <= count; i++)
    items[i] = i;
  int sum = 0;
  for (volatile int &item : items)
    sum += item;
  if (count % 2)
    throw sum;
  return sum;
}

int main() {
  int thread = __gpu_thread_id_x();
  counter += thread;
  __gpu_sync_threads();
  try {
    own.parts[0] = sum_to(thread);
  } catch (int sum) {
    own.parts[0] = sum;
  }
  std::call_once(once, [] { total += 5000; });
  std::lock_guard<std::mutex> held(lock);
  total += own.parts[0] + own.parts[1] + counter + (long)&counter % 64;
}
END
for build in "--gpu=sm_90 -O2" "--gpu=gfx90a -O1"; do
  ferry c++ $build -w threads.cpp -o threads
  # 5,000 once, 900 more for the first thread, and for thread t: t(t+1)/2 + 7 + 100 + t.
  same "$(ferry run --threads 40 ./threads)" "21620 40"
done

echo '#include <thread>
int main() { std::thread([] {}).join(); }' >start.cpp
refuses "undefined device symbol 'std::thread::_M_start_thread" ferry c++ --gpu start.cpp
