; RUN: pass translation,add-entries,retarget,inline-kernels,turns,plan,expose-indirect-calls --block=64,1,1 | check
target triple = "nvptx64-nvidia-cuda"

@targets = global [2 x ptr] [ptr @meets, ptr @computes]

; Only the target with a barrier needs a direct call.
; CHECK-NOT: call void @computes
; CHECK: icmp eq ptr {{.*}}, @meets
; CHECK: call void @meets()
; CHECK-NOT: call void @computes
define ptx_kernel void @kernel(ptr %target) {
  call void %target()
  ret void
}

define internal void @meets() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

define internal void @computes() {
  ret void
}
