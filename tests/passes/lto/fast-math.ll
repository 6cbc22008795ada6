; RUN: pass fast-math | check
target triple = "nvptx64-nvidia-cuda"

declare float @sinf(float)
declare float @rsqrtf(float)

; CHECK-LABEL: @fast(
; CHECK-NEXT: @__nv_fast_sinf
; CHECK-NEXT: @__ferry_flushing_expf
; CHECK-NEXT: @__ferry_flushing_rsqrtf
; CHECK-NEXT: call afn float @llvm.sqrt
; CHECK-NEXT: fdiv afn float
; CHECK-NEXT: fdiv double
; CHECK-NEXT: @llvm.exp.f64
define void @fast(float %x, double %y) #0 {
  %sine = call float @sinf(float %x)
  %power = call float @llvm.exp.f32(float %x)
  %inverse = call float @rsqrtf(float %x)
  %root = call float @llvm.sqrt.f32(float %x)
  %quotient = fdiv float 3.0, %x
  %wide_quotient = fdiv double 3.0, %y
  %wide_power = call double @llvm.exp.f64(double %y)
  ret void
}

; CHECK-LABEL: @division_only(
; CHECK-NEXT: @sinf
; CHECK-NEXT: @llvm.nvvm.div.full
define void @division_only(float %x) "ferry-approximate-division" {
  %sine = call float @sinf(float %x)
  %quotient = fdiv float 3.0, %x
  ret void
}

attributes #0 = { "ferry-approximate-functions" "ferry-approximate-division"
                  "ferry-approximate-roots" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
