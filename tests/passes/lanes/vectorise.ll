; RUN: passes=translation,add-entries,retarget,inline-kernels,turns,plan,lanes
; RUN: pass $passes --block=64,1,1 --lane-width=8 | check --check-prefixes=CHECK,SMALL
; RUN: pass $passes --block=64,1,1 --lane-width=8 --huge-arrays | check --check-prefixes=CHECK,HUGE
target triple = "nvptx64-nvidia-cuda"

; The index may wrap round between two lanes. Only an array of 2^32 elements can show that.
; CHECK-LABEL: define void @kernel.vectors
; SMALL-NOT: scattered
; HUGE: scattered:
; CHECK: store <8 x float>
define ptx_kernel void @kernel(ptr %out, i32 %base) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %index = add i32 %t, %base
  %wide = zext i32 %index to i64
  %at = getelementptr float, ptr %out, i64 %wide
  store float 1.0, ptr %at
  ret void
}
