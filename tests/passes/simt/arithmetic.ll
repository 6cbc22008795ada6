; RUN: pass settle-arithmetic | check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @contracted(
; CHECK-NEXT: call float @llvm.fma.f32(float %a, float %b, float %c)
define float @contracted(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %sum = fadd contract float %product, %c
  ret float %sum
}

; CHECK-LABEL: @divided(
; CHECK: %[[SAFE:.*]] = select i1 %{{.*}}, i32 1, i32 %b
; CHECK: udiv i32 %a, %[[SAFE]]
define i32 @divided(i32 %a, i32 %b) {
  %quotient = udiv i32 %a, %b
  ret i32 %quotient
}
