; RUN: pass translate-intrinsics | check

; CHECK-LABEL: define i32 @thread
; CHECK-NEXT: call i32 @ferry.{{.*}}(i32 1)
; CHECK-NOT: call {{.*}}nvvm
define i32 @thread() {
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  ret i32 %y
}
