# exit, signals and fork neither wait for a kernel that never ends, nor lose output.
. "$(dirname "$0")/../lib.sh"

ferry c++ -O2 "$here/endings.cu" -o endings

exits 0 ./endings unfinished
same "$(xargs <out)" 'host hello 1'
lacks err .

exits 7 ./endings exit
same "$(xargs <out)" 'host device freed 0'
has err 'exiting while a device is still at work'

exits 7 ./endings handler
same "$(xargs <out)" 'host device freed 0'

exits 7 ./endings callback
same "$(xargs <out)" 'host'

exits 0 ./endings fork-idle
same "$(xargs <out)" 'host hello 1 hello 2'

exits 0 ./endings fork-busy
same "$(xargs <out)" 'host device cudaErrorInitializationError freed 0 freed 0'
has err 'was forked while'

# A signal that ends the process flushes nothing, so the output must be there before it comes.
: >hung
./endings hang >hung &
for _ in {1..600}; do
  grep -q device hung && break
  sleep 0.1
done
kill $!
wait $! || true
same "$(xargs <hung)" 'host device'

# The pipe is full, so a flush that began during the kernel is still under way at the exit.
cat >slow-reader.c <<'END'
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
int main(void) {
  for (int left = fcntl(1, F_GETPIPE_SZ); left > 0; left--)
    write(1, "\n", 1);
#pragma omp target
  {
    printf("once\n");
    nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL);
  }
}
END
ferry cc -w -fopenmp slow-reader.c -o slow-reader
./slow-reader | cat >/dev/null
same "$(./slow-reader | (sleep 1.5 && xargs))" once
