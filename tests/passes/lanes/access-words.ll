; RUN: passes=translation,add-entries,retarget,inline-kernels,turns,plan,specialise-for-block
; RUN: pass $passes,access-words --block=64,1,1 | check
target triple = "nvptx64-nvidia-cuda"

; Two halves of an aligned word are one load. Two that may lie across words stay apart.
; CHECK-NOT: load half
; CHECK: load i32
; CHECK-COUNT-2: load half
define ptx_kernel void @kernel(ptr %aligned, ptr %odd, ptr %out) {
  %a = load half, ptr %aligned, align 4
  %after_a = getelementptr i8, ptr %aligned, i64 2
  %b = load half, ptr %after_a, align 2
  %first = fadd half %a, %b
  store half %first, ptr %out, align 2
  %c = load half, ptr %odd, align 2
  %after_c = getelementptr i8, ptr %odd, i64 2
  %d = load half, ptr %after_c, align 2
  %second = fadd half %c, %d
  %next = getelementptr i8, ptr %out, i64 64
  store half %second, ptr %next, align 2
  ret void
}
