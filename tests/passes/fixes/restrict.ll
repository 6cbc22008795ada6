; RUN: pass fix-restrict | check
target triple = "nvptx64-nvidia-cuda"

declare void @elsewhere()
declare float @pure(float) memory(none)

; CHECK: @calls_pure(ptr noalias %out)
define void @calls_pure(ptr noalias %out) {
  %value = call float @pure(float 1.0)
  store float %value, ptr %out
  ret void
}

; CHECK: @calls_unknown(ptr %out)
define void @calls_unknown(ptr noalias %out) {
  call void @elsewhere()
  ret void
}

; CHECK: @acquires(ptr %data, ptr %flag)
define void @acquires(ptr noalias %data, ptr %flag) {
  %seen = load atomic i32, ptr %flag acquire, align 4
  ret void
}

; A kernel keeps it for what it only reads.
; CHECK: @kernel(ptr noalias %in, ptr %out)
define ptx_kernel void @kernel(ptr noalias %in, ptr noalias %out) {
  %value = load i32, ptr %in
  call void @acquires(ptr %out, ptr null)
  store i32 %value, ptr %out
  ret void
}
