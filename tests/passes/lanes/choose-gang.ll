; RUN: passes=translation,add-entries,retarget,inline-kernels,turns,plan,specialise-for-block,prepare-lanes,choose-gang
; RUN: pass $passes --block=64,1,1 --lane-width=4 | check --check-prefix=NARROW
; RUN: pass $passes --block=64,1,1 --lane-width=16 | check --check-prefix=WIDE
target triple = "nvptx64-nvidia-cuda"

; With a shuffle, a gang is one warp.
; NARROW: "ferry-parts"="8" "ferry-width"="4"
; WIDE: "ferry-parts"="2" "ferry-width"="16"
define ptx_kernel void @kernel(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr i32, ptr %out, i32 %t
  %mine = load i32, ptr %at
  %theirs = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %mine, i32 1, i32 31)
  store i32 %theirs, ptr %at
  ret void
}
