; RUN: pass keep-gcc-in-step | check
target triple = "nvptx64-nvidia-cuda"

@__nvptx_uni = addrspace(3) global [32 x i32] undef

; CHECK-LABEL: @count
; CHECK: store i32 0, ptr %own
; CHECK-NEXT: load i32
; CHECK-NEXT: add i32
; CHECK-NEXT: call void @ferry.{{.*}}sync(i64 0)
; CHECK-NEXT: store i32 %more
define void @count(ptr %counter) {
  %own = alloca i32
  store i32 0, ptr %own
  %old = load i32, ptr %counter
  %more = add i32 %old, 1
  store i32 %more, ptr %counter
  ret void
}
