; RUN: code() { sed /^target/d | llc -mtriple=x86_64 -mcpu=icelake-server; }
; RUN: pass hold-masked-values | code | check
; When this fails, LLVM no longer needs the pass.
; RUN: pass verify-binary | code | check --check-prefix=UNMENDED
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: masked:
; CHECK: {{(movw|pextrw).*}} 4(%rdi)
; UNMENDED: vextractps {{.*}} 4(%rdi)
define void @masked(ptr %to, <8 x i32> %wide) {
  %narrow = trunc <8 x i32> %wide to <8 x i16>
  call void @llvm.masked.store(<8 x i16> %narrow, ptr %to, <8 x i1> <i1 0, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0>)
  ret void
}

; CHECK-LABEL: blended:
; CHECK-NOT: {{(movq|pextrq).*}}(%rdi)
; CHECK: retq
; UNMENDED: vpextrq {{.*}} 4(%rdi)
define void @blended(ptr %to, <8 x i64> %wide) {
  %narrow = trunc <8 x i64> %wide to <8 x i32>
  %old = load <8 x i32>, ptr %to
  %new = select <8 x i1> <i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0>, <8 x i32> %narrow, <8 x i32> %old
  store <8 x i32> %new, ptr %to
  ret void
}
