; RUN: pass add-entries | check
; RUN: pass add-entries,retarget,inline-kernels | check --check-prefix=INLINED

; CHECK: define internal ptx_kernel void @kernel.body
; CHECK-LABEL: define void @kernel(ptr noalias readonly %0)
; CHECK: load i8, ptr {{.*}}, align 1
; CHECK: getelementptr {{.*}} 16
; CHECK: getelementptr {{.*}} 24
; CHECK: call void @kernel.body

; INLINED-NOT: {{nvptx|kernel.body\(}}
; INLINED: define void @kernel(
; INLINED: store i8
define ptx_kernel void @kernel(i8 %small, ptr byval({ i32, i32 }) align 16 %pair, ptr %out) {
  store i8 %small, ptr %out
  ret void
}
