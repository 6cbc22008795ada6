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
