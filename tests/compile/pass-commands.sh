#!/usr/bin/env bash
# The commands that CONTRIBUTING.md gives for looking at the compiler.
. "$(dirname "$0")/../lib.sh"
PATH=$FERRY_BUILD/lib/ferry:$PATH

cat >kernel.ll <<'END'
define ptx_kernel void @kernel(ptr %out) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %x, ptr %out
  ret void
}
END
exits 0 ferry-compiler passes
has out '^ +translate-intrinsics$'
exits 0 ferry-compiler print-after expand-inline-ptx kernel.ll
has out 'call .*llvm.nvvm'
exits 0 ferry-compiler print-after retarget kernel.ll
lacks out 'call .*llvm.nvvm|nvptx'
has out '@kernel.body'
exits 0 ferry-compiler print-after vectorise kernel.ll --block=64 --lane-width=8
has out '<8 x i32>'
FERRY_TIME_PASSES=1 exits 0 ferry-compiler print-after optimise kernel.ll
has err 'ms +optimise$'
refuses "no pass 'optimize'" ferry-compiler run-pass optimize kernel.ll
refuses "did you mean '--block'" ferry-compiler run-pass bind kernel.ll --blok=2
