; The checker gets its own calls for cp.async's groups, because the lowering drops the intrinsics.
; RUN: pass note-async-copies --observer=check | check
target triple = "nvptx64-nvidia-cuda"

; CHECK: call void @ferry.check.commit()
; CHECK-NEXT: cp.async.commit.group
; CHECK-NEXT: call void @ferry.check.await(i32 2)
; CHECK-NEXT: cp.async.wait.group
; CHECK-NEXT: call void @ferry.check.commit()
; CHECK-NEXT: call void @ferry.check.await(i32 0)
define void @copies() {
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 2)
  call void @llvm.nvvm.cp.async.wait.all()
  ret void
}
