; RUN: passes=translation,add-entries,retarget,inline-kernels,turns,plan,specialise-for-block,prepare-lanes
; RUN: pass $passes,unpack-before-shuffles --block=64,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; One conversion serves all four shuffles.
; CHECK: fpext
; CHECK-NOT: fpext
; CHECK-COUNT-4: call i32 @ferry.simt.shuffle
; CHECK-NOT: fpext
define ptx_kernel void @kernel(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr i32, ptr %out, i32 %t
  %pair = load i32, ptr %at
  %got0 = call float @low_half_of(i32 %pair, i32 0)
  store volatile float %got0, ptr %at
  %got1 = call float @low_half_of(i32 %pair, i32 1)
  store volatile float %got1, ptr %at
  %got2 = call float @low_half_of(i32 %pair, i32 2)
  store volatile float %got2, ptr %at
  %got3 = call float @low_half_of(i32 %pair, i32 3)
  store volatile float %got3, ptr %at
  ret void
}

define internal float @low_half_of(i32 %pair, i32 %lane) {
  %theirs = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %pair, i32 %lane, i32 31)
  %bits = trunc i32 %theirs to i16
  %half = bitcast i16 %bits to half
  %float = fpext half %half to float
  ret float %float
}
