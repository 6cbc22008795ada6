. "$(dirname "$0")/../lib.sh"

cat >"exit code.c" <<'C'
#ifndef CODE
#define CODE 5
#endif
int main(int argc, char **argv) { return CODE + argc; }
C
exits 7 ferry run "exit code.c" one
exits 10 ferry run -O0 -DCODE=9 "exit code.c"
FERRY_CACHE_DIR=/dev/null/cache exits 6 ferry run "exit code.c"

ferry cc --gpu=gfx90a -c "exit code.c" -o code.o
exits 6 ferry run code.o
ferry cc --gpu=gfx90a -c -emit-llvm "exit code.c" -o unlinked.bc
exits 6 ferry run unlinked.bc
ferry cc --gpu=sm_90,gfx90a --image "exit code.c" -o bundle
exits 7 ferry run bundle one
ferry inspect --extract images bundle >/dev/null
for bitcode in images/*.bc; do
  exits 6 ferry run "$bitcode"
done

exits 6 ferry run images/*.ptx
refuses 'no image fits virtual:0.*gfx90a' ferry run images/*.hsaco
ferry cc --gpu "exit code.c" -o prog
for file in bundle prog images/*.hsaco "$bitcode"; do
  head -c $(($(stat -c %s "$file") / 2)) "$file" >half
  chmod +x half
  refuses 'error: .*half' ferry run ./half
  same "$(wc -l <err)" 1
done
: >empty
refuses 'error: .*empty' ferry run empty
refuses 'cannot open absent: No such file' ferry run absent
refuses 'it is a folder' ferry run images

refuses "--threads is '0'; it must be a whole number from 1" ferry run --threads 0 prog
refuses "--blocks is 'many'" ferry run --blocks many prog
refuses 'the block has 5000 threads in x; virtual:0 takes 1 to 1024' ferry run --threads 5000 prog
refuses 'the block has 4096 threads' ferry run --threads 64 --threads-y 64 prog
refuses "no device 'tpu'; this machine has .*virtual:0" ferry run --device tpu prog
refuses "no device 'virtual:9'" ferry run --device virtual:9 prog
exits 6 ferry run --device Virtual:0 prog
refuses "did you mean '--threads'" ferry run --thread 4 prog
refuses '--device needs a value' ferry run --device
refuses 'no program to run' ferry run
refuses 'not built with --gpu' ferry run --threads 4 /bin/true
refuses '-DX is for the compiler, but prog is already built' ferry run -DX prog
