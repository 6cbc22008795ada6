#!/usr/bin/env bash
# A failed link says what is wrong, where, and what to do, and leaves no output.
. "$(dirname "$0")/lib.sh"

fails() {
  refuses "$@" -o program
  [[ ! -e program ]] || fail "a failed link left its output"
}

cat >user.c <<'EOT'
int missing(int);
#pragma omp declare target
int middle(int x) { return missing(x); }
#pragma omp end declare target
int main(void) {
  int x = 1;
#pragma omp target map(tofrom : x)
  x = middle(x);
  return x;
}
EOT
echo 'int missing(int x) { return x; }' >host.c
sed 's/^/#pragma omp declare target\n/; s/$/\n#pragma omp end declare target/' host.c >device.c
stock --offload-arch=sm_80 -gline-tables-only -c user.c host.c device.c
for driver in ours stock; do
  fails "undefined device symbol 'missing' for sm_80" $driver --offload-arch=sm_80 user.o host.o
  has err "needed by 'middle' at user.c:3 in user.o"
  has err "host.o defines it only for the host; mark its definition 'declare target'"
done
fails 'no input defines it' ours --offload-arch=sm_80 user.o
stock --offload-arch=gfx90a -c device.c -o amd.o
ar qc libamd.a amd.o
fails 'libamd.a\(amd.o\) defines it for gfx90a; compile that file for sm_80 too' \
  ours --offload-arch=sm_80 user.o libamd.a

cp device.o copy.o
fails "'missing' is defined in device.o and in copy.o" stock --offload-arch=sm_80 user.o device.o copy.o
echo 'void absent(void); void call(void) { absent(); }' | "$llvm/clang" -c -xc - -o broken.o
fails 'undefined reference to .absent' ours --offload-arch=sm_80 user.o device.o broken.o
fails '-static cannot be used with device code' ferry link -static user.o device.o

head -c 1000 user.o >short.o
fails 'short.o: truncated ELF file' ferry link short.o
python3 - <<'EOT'
data = bytearray(open("device.o", "rb").read())
data[data.index(b"\x10\xff\x10\xad") + 4] = 9
open("future.o", "wb").write(data)
EOT
fails 'future.o: an offload container of version 9' ferry link future.o

cat >gpu.cpp <<'EOT'
extern "C" int fork(void);
namespace space { int lost(char); }
int start(int x) { return x > 1 ? fork() : space::lost(x); }
int never_called(void) { extern int harmless; return harmless; }
int main(int argc, char **) { return start(argc); }
EOT
fails "undefined device symbol 'fork'" ferry c++ --gpu gpu.cpp
has err "needed by 'start\(int\)' at gpu.cpp:3"
has err "ferry's device library does not support it"
has err "undefined device symbol 'space::lost\(char\)'"
lacks err harmless
echo 'int alone;' >alone.c
fails "no input defines 'main' for the GPU" ferry cc --gpu alone.c

cat >frame.c <<'EOT'
int main(int argc, char **argv) {
  volatile char huge[1 << 20];
  huge[argc] = 1;
  return huge[1];
}
EOT
fails "frame.c:1: the local variables of 'main' take 1048.* bytes" ferry cc --gpu=sm_80 frame.c
fails "frame.c:1: the local variables of 'main' take 1048.* bytes" ferry cc --gpu=gfx90a -O2 frame.c

printf '_Thread_local int count;\n__attribute__((device_kernel)) void kernel(void) { ++count; }\n' >local.c
fails "local.c:2: 'count' is thread-local" ferry cc --gpu=gfx90a --image local.c
fails "local.c:2: 'count' is thread-local" ferry cc --gpu=sm_80 --image local.c

printf '_Atomic __int128 wide;\nint main(int argc, char **argv) { return wide += argc; }\n' >wide.c
fails 'wide.c:2: atomic updates of more than 8 bytes' ferry cc --gpu -w wide.c

cat >inline.cpp <<'EOT'
#pragma omp declare target
int seed();
inline int value = seed();
#pragma omp end declare target
int main() {}
EOT
# Only a clang without ferry's plugin writes such bitcode.
"$llvm/clang++" -fopenmp --offload-arch=gfx90a -nogpulib -foffload-lto -c inline.cpp
fails 'inline.o: unreadable bitcode.*inline variable.*make it constexpr' \
  ferry c++ -fopenmp --offload-arch=gfx90a inline.o

for level in {1..9}; do
  echo "INPUT(script$((level + 1)))" >"script$level"
done
fails 'script9: linker scripts nest more than 8 deep' ferry link script1

# A link that is told to stop removes its temporary files. This stand-in linker tells it.
mkdir temporary
printf '#!/bin/sh\nkill $PPID\n' >stopper
chmod +x stopper
TMPDIR=$PWD/temporary exits 143 ferry link --linker-path=./stopper user.o device.o
rmdir temporary

# An LLVM built without a target cannot find it.
cat >no-target.c <<'EOT'
int LLVMGetTargetFromTriple(const char *triple, void *target, char **message) { return 1; }
EOT
"$llvm/clang" -shared -fPIC no-target.c -o no-target.so
FERRY_CACHE_DIR=$PWD/empty LD_PRELOAD=$PWD/no-target.so \
  fails 'this LLVM was built without the target amdgcn' ferry link --image amd.o

# A lost device library is named, and not taken for one that lacks a function.
mkdir incomplete
cp -rs "$FERRY_BUILD/lib" incomplete/
rm incomplete/lib/ferry/amdgcn/libc.bc
FERRY_ROOT=$PWD/incomplete \
  fails 'installation is incomplete: cannot open .*/libc.bc' ferry link --image amd.o
