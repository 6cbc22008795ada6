#!/usr/bin/env bash
# A member's device code is linked when the host takes the member or device code needs it.
. "$(dirname "$0")/lib.sh"

declare_helper='int helper(int);
#pragma omp declare target to(helper)'
mkdir one two
unit first 'helper(1)' "$declare_helper" >first.c
unit unused >unused.c
unit twin_a 10 >one/twin.c
unit twin_b 20 >two/twin.c
{
  unit second 2
  echo 'int twin_b(void); int chain(void) { return second() + twin_b(); }'
} >second.c
# Only device code calls helper, so the host link leaves this member out.
cat >helper.c <<EOT
#pragma omp begin declare target device_type(nohost)
int helper(int x) { return x + 100; }
#pragma omp end declare target
EOT
sed -i 's/^  result = helper(1);/#ifdef __NVPTX__\n&\n#else\n  result = 0;\n#endif/' first.c
echo 'int first(void), chain(void); int main(void) { return first() + chain() != 123; }' >main.c
for source in main first second unused helper one/twin two/twin; do
  stock --offload-arch=sm_80 -fPIC -O1 -c $source.c -o $source.o
done

# runs KERNELS COMMAND...: the link has exactly these kernels, and they work.
runs() {
  "${@:2}" --offload-arch=sm_80 -o program
  same "$(kernels program)" "$1"
  ./program
}

ar qc liball.a one/twin.o two/twin.o first.o second.o unused.o helper.o
ar qcT libthin.a one/twin.o two/twin.o first.o second.o unused.o helper.o
ar qc libmain.a main.o
ar qc libearly.a two/twin.o unused.o
ar qc liblate.a first.o second.o helper.o
needed='first second twin_b'

for linker in bfd lld mold; do
  if [[ $linker == mold ]] && ! command -v mold >/dev/null; then
    note_skip "mold is not installed"
    continue
  fi
  runs "$needed" ours -fuse-ld=$linker main.o liball.a
  runs "$needed" stock -fuse-ld=$linker -L. -lmain -lall -Wl,--gc-sections
done
runs "$needed" ours main.o libthin.a
runs "$needed" stock main.o -L . -l:libthin.a liball.a liball.a
runs "$needed" ours main.o libearly.a liblate.a libearly.a
runs "$needed" stock main.o -Wl,--start-group libearly.a liblate.a -Wl,--end-group
runs "$needed" ours main.o libearly.a liblate.a -fuse-ld=lld
runs "$needed" ours main.o -fuse-ld=lld -Wl,--start-lib {first,second,unused,helper,two/twin}.o -Wl,--end-lib
echo 'GROUP(libearly.a -llate) /* as in libc.so */' >libscript.so
runs "$needed" ours main.o -L. -lscript
runs "$needed unused" ours main.o liball.a -Wl,-u,unused
runs 'first second twin_a twin_b unused' stock main.o -Wl,--whole-archive liball.a -Wl,--no-whole-archive

# GNU ld does not go back to an archive, and lld does, so they take different members here.
unit twin_b 20 'int late_copy;' | sed 's/int twin_b(void)/static int inner(void)/' >copy.c
echo 'int twin_b(void) { return inner(); }' >>copy.c
stock --offload-arch=sm_80 -c copy.c
ar qc libcopy.a copy.o
runs 'first inner second' ours main.o libearly.a liblate.a libcopy.a -fuse-ld=bfd
runs "$needed" ours main.o libearly.a liblate.a libcopy.a -fuse-ld=lld

# A shared library that comes first supplies the symbol, so the member stays out.
echo 'int twin_b(void) { return 20; }' | "$llvm/clang" -shared -fPIC -xc - -o libplain.so
runs 'first second' ours main.o liblate.a ./libplain.so libearly.a

ld -r first.o second.o two/twin.o -o merged.o
runs "$needed" stock main.o merged.o liball.a
"$llvm/llvm-ar" qc --format=bsd libbsd.a first.o second.o two/twin.o unused.o helper.o
runs "$needed" ours main.o libbsd.a -fuse-ld=lld

# Host code built with -flto keeps its device code inside the host's bitcode.
stock --offload-arch=sm_80 -flto -O1 -c second.c unused.c
"$llvm/llvm-ar" qc liblto.a second.o unused.o
runs "$needed" stock -flto -fuse-ld=lld main.o liblto.a liball.a
