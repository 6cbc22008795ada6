; RUN: pass empty-uncalled --closed-world | check

; Its address is stored, but no call can lead to it.
@slot = global ptr @uncalled

; CHECK-LABEL: define internal void @uncalled
; CHECK-NEXT: trap
define internal void @uncalled(ptr %out) {
  store i32 1, ptr %out
  ret void
}

; CHECK-LABEL: define internal void @called
; CHECK-NEXT: store i32 2
define internal void @called(ptr %out) {
  store i32 2, ptr %out
  ret void
}

define ptx_kernel void @kernel(ptr %out) {
  call void @called(ptr %out)
  ret void
}
