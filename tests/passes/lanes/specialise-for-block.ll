; RUN: pass translation,add-entries,retarget,inline-kernels,turns,plan,specialise-for-block --block=48,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define {{.*}}void @kernel
; CHECK: store i32 48,
define ptx_kernel void @kernel(ptr %out) {
  %size = call i32 @block_size()
  store i32 %size, ptr %out
  ret void
}

define internal i32 @block_size() {
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  ret i32 %size
}
