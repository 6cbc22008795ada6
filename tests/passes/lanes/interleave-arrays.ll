; RUN: pass translation,add-entries,retarget,inline-kernels,turns,plan,lanes --block=64,1,1 --lane-width=8 | check
target triple = "nvptx64-nvidia-cuda"

; All lanes use the same element of their own arrays, and those elements are neighbours.
; CHECK-LABEL: define void @kernel.vectors
; CHECK-NOT: {{gather|scatter|store i32}}
; CHECK: ret void
define ptx_kernel void @kernel(ptr %out, i32 %written, i32 %read) {
  %array = alloca [16 x i32]
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %to = getelementptr i32, ptr %array, i32 %written
  store i32 %t, ptr %to
  %from = getelementptr i32, ptr %array, i32 %read
  %value = load i32, ptr %from
  %at = getelementptr i32, ptr %out, i32 %t
  store i32 %value, ptr %at
  ret void
}
