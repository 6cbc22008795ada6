; RUN: pass settle-narrow-fusions | check
target triple = "nvptx64-nvidia-cuda"

; The sum is rounded to odd in float, so that narrowing it rounds correctly. No branch is added.
; CHECK-LABEL: define half @fuse
; CHECK-NOT: {{llvm.fma.f16|br }}
; CHECK: fptrunc float {{.*}} to half
define half @fuse(half %a, half %b, half %c) {
  %sum = call half @llvm.fma.f16(half %a, half %b, half %c)
  ret half %sum
}
