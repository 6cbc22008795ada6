; RUN: pass fix-by-value-objects | check
; Only the types that the marker names lose `byval`, and not in a kernel.
target triple = "nvptx64-nvidia-cuda"
%Owner = type { ptr }
%Plain = type { ptr }

; CHECK-NOT: __ferry_by_address
define void @__ferry_by_address(ptr byval(%Owner) %owner) {
  ret void
}

; CHECK: declare void @take(ptr, ptr byval(%Plain))
declare void @take(ptr byval(%Owner), ptr byval(%Plain))

; CHECK: @kernel(ptr byval(%Owner) %owner, ptr %other)
; CHECK: call void @take(ptr %owner, ptr byval(%Plain) %other)
; CHECK: call void %other(ptr %owner)
define ptx_kernel void @kernel(ptr byval(%Owner) %owner, ptr %other) {
  call void @take(ptr byval(%Owner) %owner, ptr byval(%Plain) %other)
  call void %other(ptr byval(%Owner) %owner)
  ret void
}
