; RUN: passes=translation,add-entries,retarget,inline-kernels,turns,plan,specialise-for-block,prepare-lanes,choose-gang,recompute
; RUN: pass $passes --block=256,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; The index is computed again after the barrier, and so is not stored for each thread.
; CHECK: call void @ferry.simt.barrier
; CHECK: xor i32 {{.*}}, 5
; CHECK: store i32 2,
define ptx_kernel void @kernel(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %index = xor i32 %t, 5
  %at = getelementptr i32, ptr %out, i32 %index
  store i32 1, ptr %at
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 2, ptr %at
  ret void
}
