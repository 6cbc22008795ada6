; RUN: pass promote-indirect-calls --closed-world | check
; RUN: pass promote-indirect-calls | check --check-prefix=OPEN

@slot = global ptr @fits
@other = global ptr @has_another_type

define internal i32 @fits(i32 %x) {
  ret i32 %x
}

define internal void @has_another_type(double %x, double %y) {
  ret void
}

; CHECK-LABEL: define ptx_kernel void @kernel
; CHECK-NOT: has_another_type
; CHECK: call i32 @fits(i32 1)
; CHECK-NOT: has_another_type
; OPEN: call i32 %callee(i32 1)
define ptx_kernel void @kernel(ptr %callee, ptr %out) {
  %result = call i32 %callee(i32 1)
  store i32 %result, ptr %out
  ret void
}
