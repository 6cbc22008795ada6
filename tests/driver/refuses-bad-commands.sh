. "$(dirname "$0")/../lib.sh"

echo 'int main(void) { return 0; }' >ok.c
refuses 'no input files' ferry cc --gpu
refuses 'cannot open absent.c: No such file' ferry cc --gpu absent.c
refuses "'volta' is not a GPU architecture; names look like sm_90" ferry cc --gpu=volta ok.c
refuses 'sm_91' ferry cc --gpu=sm_91 ok.c
refuses "unknown option '--gup'; did you mean '--gpu'" ferry cc --gup ok.c
refuses "unknown option '-gpu'; did you mean '--gpu'" ferry cc -gpu ok.c
refuses "did you mean '-fopenmp'" ferry cc -fopnmp ok.c
refuses "'-o' needs a value" ferry cc ok.c -o
refuses 'gfx90a needs the target amdgcn' ferry cc --target=nvptx64-nvidia-cuda -mcpu=gfx90a ok.c
refuses "'x86_64' is not supported" ferry cc -fopenmp -fopenmp-targets=x86_64 ok.c
refuses 'cannot load shared libraries' ferry cc --gpu -shared ok.c
refuses 'use one of them' ferry cc --gpu -fopenmp ok.c
refuses 'also a source' ferry cc --gpu ok.c -o ./ok.c
refuses '2 sources and no link' ferry cc --gpu -c ok.c ok.c -o two.o
refuses 'cannot write no/such/ok.o' ferry cc --gpu -c ok.c -o no/such/ok.o
refuses 'install clang-[0-9]+' env FERRY_LLVM_DIR=/nowhere ferry cc --gpu ok.c

# Every source is compiled, and nothing is left behind.
echo 'int broken(void) { return x; }' | tee one.c >two.c
mkdir tmp
TMPDIR=$PWD/tmp refuses 'two.c:1:.*undeclared' ferry cc --gpu one.c two.c ok.c -o prog
has err 'one.c:1:'
[[ ! -e prog && ! -e a.out && -z $(ls -A tmp) ]]

# Nor after a signal, which this compiler sends to the driver.
mkdir -p rude/bin
printf '#!/bin/sh\nkill -TERM $PPID\n' >rude/bin/clang
chmod +x rude/bin/clang
TMPDIR=$PWD/tmp FERRY_LLVM_DIR=rude exits 143 ferry run ok.c
same "$(ls -A tmp)" ""
