; RUN: pass settle-narrow-floats | check

; CHECK-LABEL: define <2 x bfloat> @add
; CHECK: fadd <2 x float>
; CHECK-NOT: fptrunc
; CHECK: select <2 x i1> {{.*}} splat (i16 32767)
define <2 x bfloat> @add(<2 x bfloat> %a, <2 x bfloat> %b) {
  %sum = fadd <2 x bfloat> %a, %b
  ret <2 x bfloat> %sum
}
