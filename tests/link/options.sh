#!/usr/bin/env bash
# clang-linker-wrapper's options, and that those for the device reach its link.
. "$(dirname "$0")/lib.sh"

unit caller 'callee(result)' 'int callee(int);' | sed 's/int result;/int result = 2;/; s/(from/(tofrom/' >main.c
echo 'int main(void) { return caller(); }' >>main.c
callee() {
  printf '#pragma omp declare target\nint callee(int x) { return x * %s; }\n' "$1"
  echo '#pragma omp end declare target'
}
callee 21 >callee.c
stock --offload-arch=sm_80 -O1 -g -c main.c callee.c
inputs=(--offload-arch=sm_80 main.o callee.o)

# ptx DRIVER FLAGS...: links, and leaves the PTX in kept.sm_80.ptx and the IR in kept.sm_80.ll.
ptx() {
  exits 0 "$1" "${inputs[@]}" -o kept -Wl,--save-temps "${@:2}"
  "$llvm/llvm-dis" kept.sm_80.bc
}
for driver in ours stock; do
  ptx $driver -O2 -Rpass=inline
  has err "remark: main.c:.*'callee' inlined into"
  lacks kept.sm_80.ptx 'callee|\.loc'
  ptx $driver -O0 -g
  has kept.sm_80.ll 'call.*callee'
  has kept.sm_80.ptx '\.loc'
  ptx $driver -O2 -Wl,-mllvm,-inline-threshold=-100000 -Rpass-missed=inline
  has err "'callee' not inlined"
done
ptx ours -O2 -Rpass=ferry
has err 'remark: .*caller.* runs on'
ptx ours -O2 -mllvm -inline-threshold=-100000
has kept.sm_80.ptx 'call.*callee'
ptx stock -O2 -Wl,--offload-opt=-inline-threshold=-100000
has kept.sm_80.ptx 'call.*callee'
ptx ours -O2 -Xoffload-linker --lto-O0
has kept.sm_80.ll 'call.*callee'
ptx stock -O2 -Xoffload-linker-amdgcn-amd-amdhsa --lto-O0
lacks kept.sm_80.ll 'call.*callee'
refuses 'Unknown command line argument .-no-such' ours "${inputs[@]}" -Wl,--offload-opt=-no-such

# The device linker takes libraries of its own.
callee 30 | "$llvm/clang" --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx78 \
  -nogpulib -flto -w -c -xc - -o gpu.o
"$llvm/llvm-ar" qc libgpu.a gpu.o
echo 'int callee(int x) { return 0; }' >host.c
stock --offload-arch=sm_80 main.o host.c -Xoffload-linker -L. -Xoffload-linker -lgpu -o program
exits 60 ./program
refuses 'cannot find -lnone, which was given to the device linker' \
  ours "${inputs[@]}" -Xoffload-linker -lnone

ferry link --emit-fatbin-only --embed-bitcode main.o libgpu.a -o other.bundle
ours "${inputs[@]}" -Wl,--override-image=openmp=other.bundle -o program
exits 60 ./program

stock "${inputs[@]}" --offload-compress -Wl,--compression-level=9 -o program
ferry inspect program >report
has report 'sm_80 bitcode, openmp, .* compressed'
exits 42 ./program

exits 0 ours "${inputs[@]}" -Wl,--virtual-only -o program
ferry inspect program >report
same "$(grep -c '^image' report)" "$(grep -c '^image.* bitcode' report)"
exits 42 ./program

exits 0 ours "${inputs[@]}" -Wl,--dry-run -o never
has err 'ferry-compiler link --arch=sm_80'
has err 'ld.* -o never .*libferry-omp.so'
[[ ! -e never ]] || fail "--dry-run wrote its output"

exits 0 stock "${inputs[@]}" -Wl,--print-wrapped-module,--wrapper-time-trace=trace.json
has err 'call void @__tgt_register_lib'
python3 -c 'import json; assert {"sm_80", "read inputs"} < {
  event["name"] for event in json.load(open("trace.json"))["traceEvents"]}'

mkdir -p 'a root/lib'
ar qc 'a root/lib/libcallee.a' callee.o
echo "--image '--sysroot=a root' -L=/lib -lcallee" >options.rsp
ferry link @options.rsp main.o -obundle
same "$(kernels bundle)" caller

ferry link --registration-only --host-triple=aarch64-linux-gnu main.o callee.o -o arm.o
"$llvm/llvm-readelf" -h arm.o >header
has header AArch64
same "$(kernels arm.o)" caller

refuses 'no input files' ferry link
refuses 'wrapper-jobs' ferry link main.o --wrapper-jobs=0
refuses 'cannot run no-such-linker' ferry link --linker-path=no-such-linker main.o callee.o
refuses 'cannot read lost.o' ferry link --image lost.o
refuses 'expected openmp=' ferry link main.o --override-image=bundle
