; RUN: pass widen-copies | check
; Once llc no longer copies a record byte by byte, the pass can go.
; RUN: llc -mcpu=sm_90 %s -o - | check --check-prefix=STOCK
target triple = "nvptx64-nvidia-cuda"

; STOCK-LABEL: record(
; STOCK: ld.b8
; CHECK-LABEL: @record(
; CHECK-COUNT-8: load <4 x i32>, {{.*}} align 16
; CHECK-COUNT-8: store <4 x i32>
; CHECK: call void @llvm.memcpy{{.*}}, i64 5,
define void @record(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 32 %from, i64 133, i1 false)
  ret void
}

; CHECK-LABEL: @any_size(
; CHECK: phi i64
; CHECK: store i32 16843009, {{.*}} align 4
; CHECK: urem i64 %size, 4
; CHECK: call void @llvm.memset
define void @any_size(ptr %to, i64 %size) {
  call void @llvm.memset.p0.i64(ptr align 4 %to, i8 1, i64 %size, i1 false)
  ret void
}

; CHECK-LABEL: @bytes(
; CHECK-NEXT: call void @llvm.memcpy
define void @bytes(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr %from, i64 64, i1 false)
  ret void
}
