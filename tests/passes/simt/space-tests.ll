; RUN: pass translate-intrinsics | check
target triple = "nvptx64-nvidia-cuda"
@tile = addrspace(3) global [64 x i32] undef

; CHECK: @known(
; CHECK-NOT: is_private
; CHECK: store i1 true, ptr %first
; CHECK: store i1 true, ptr %second
; CHECK: store i1 false, ptr %second
define ptx_kernel void @known(ptr %first, ptr %second, i1 %which, i64 %index) {
  %item = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %index
  %is_shared = call i1 @llvm.nvvm.isspacep.shared(ptr %item)
  store i1 %is_shared, ptr %first
  %either = select i1 %which, ptr %first, ptr %second
  %is_global = call i1 @llvm.nvvm.isspacep.global(ptr %either)
  store i1 %is_global, ptr %second
  %mixed = select i1 %which, ptr %first, ptr %item
  %is_local = call i1 @llvm.nvvm.isspacep.local(ptr %mixed)
  store i1 %is_local, ptr %second
  ret void
}

; A function's parameter may point anywhere.
; CHECK: @unknown(
; CHECK: call i1 @ferry.simt.is_private(ptr %given)
define i1 @unknown(ptr %given) {
  %is_local = call i1 @llvm.nvvm.isspacep.local(ptr %given)
  ret i1 %is_local
}
