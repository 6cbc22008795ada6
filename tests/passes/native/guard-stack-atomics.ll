; RUN: pass guard-stack-atomics | check
; Once llc makes no atom instruction of this, the pass can go.
; RUN: llc -mcpu=sm_90 %s -o - | check --check-prefix=STOCK
target triple = "nvptx64-nvidia-cuda"

; STOCK-LABEL: unknown(
; STOCK-NOT: isspacep
; STOCK: atom.add

; CHECK-LABEL: @unknown(
; CHECK: call i1 @llvm.nvvm.isspacep.local(ptr %at)
; CHECK: load i32, ptr %at
; CHECK: store i32
; CHECK: atomicrmw add
; CHECK: phi i32
define i32 @unknown(ptr %at) {
  %old = atomicrmw add ptr %at, i32 1 monotonic
  ret i32 %old
}

; CHECK-LABEL: @on_stack(
; CHECK-NOT: {{isspacep|cmpxchg|atomic}}
; CHECK: ret i32
define i32 @on_stack(i64 %index) {
  %words = alloca [4 x i32]
  %at = getelementptr i32, ptr %words, i64 %index
  store atomic i32 0, ptr %at seq_cst, align 4
  %pair = cmpxchg ptr %at, i32 0, i32 1 seq_cst seq_cst
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}

; CHECK-LABEL: @from_host(
; CHECK-NOT: isspacep
; CHECK: atomicrmw add
define ptx_kernel void @from_host(ptr %a, ptr %b, i1 %first) {
  %at = select i1 %first, ptr %a, ptr %b
  %old = atomicrmw add ptr %at, i32 1 monotonic
  ret void
}
