; RUN: pass fence-bit-selects | check
; RUN: pass fence-bit-selects | sed /^target/d | llc -mtriple=x86_64 -mcpu=icelake-server >code.s
; RUN: check --check-prefix=CODE --implicit-check-not='vpternlog{{.*}}%k' <code.s
; CODE: vpternlog
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @sign
; CHECK: %[[FENCED:.*]] = call <16 x float> @llvm.arithmetic.fence
; CHECK: %[[BITS:.*]] = bitcast <16 x float> %[[FENCED]]
; CHECK: select <16 x i1> %odd, <16 x i32> %[[BITS]], <16 x i32> %size
define <16 x i32> @sign(<16 x i32> %size, <16 x float> %sign, <16 x i1> %odd) {
  %real = bitcast <16 x i32> %size to <16 x float>
  %signed = call <16 x float> @llvm.copysign(<16 x float> %real, <16 x float> %sign)
  %bits = bitcast <16 x float> %signed to <16 x i32>
  %result = select <16 x i1> %odd, <16 x i32> %bits, <16 x i32> %size
  ret <16 x i32> %result
}

; CHECK-LABEL: @field
; CHECK: call <8 x double> @llvm.arithmetic.fence
define <8 x i64> @field(<8 x i64> %old, <8 x i64> %new, <8 x i1> %keep) {
  %high = and <8 x i64> %old, splat (i64 -8)
  %low = and <8 x i64> %new, splat (i64 7)
  %both = or <8 x i64> %high, %low
  %result = select <8 x i1> %keep, <8 x i64> %old, <8 x i64> %both
  ret <8 x i64> %result
}
