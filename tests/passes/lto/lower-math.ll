; RUN: pass lower-math | check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @pair(
; CHECK-COUNT-2: call float @sinf(
; CHECK: call double @fmod(double %y, double 3.0
define void @pair(<2 x float> %x, double %y) {
  %sines = call <2 x float> @llvm.sin.v2f32(<2 x float> %x)
  %rest = frem double %y, 3.0
  ret void
}
