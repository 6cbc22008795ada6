; RUN: pass translation,add-entries,retarget,inline-kernels,turns,plan,specialise-for-block,prepare-lanes --block=64,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; A barrier gets a basic block of its own.
; CHECK: store i32 1,
; CHECK-NEXT: br label
; CHECK: call void @ferry.simt.barrier
; CHECK-NEXT: br label
; CHECK: store i32 2,
define ptx_kernel void @kernel(ptr %out) {
  store i32 1, ptr %out
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 2, ptr %out
  ret void
}
