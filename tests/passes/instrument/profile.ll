; Neighbouring loads are joined, a loop's context counts its turns, and constant memory and the libraries
; are left out.
; RUN: pass mark-library,mark-constants,join-accesses,instrument-for-profile --observer=profile | check
target triple = "nvptx64-nvidia-cuda"

; The one site of a load has 8 bytes.
; CHECK-NOT: ptr null, i32 1, i32 4, i32 0 }
; CHECK: [[LOAD:@ferry.data[.0-9]*]] = {{.*}} ptr null, i32 1, i32 8, i32 0 }
; CHECK-NOT: ptr null, i32 1, i32 4, i32 0 }

; CHECK-LABEL: define float @sums(
; CHECK: loop:
; CHECK: [[CONTEXT:%[0-9]+]] = add i64 %{{[0-9]+}}, 1
; CHECK: call void %{{[0-9]+}}(ptr %{{[0-9]+}}, ptr [[LOAD]], i64 [[CONTEXT]], ptr %pairs)
; CHECK-NEXT: load <2 x float>
define float @sums(ptr %pairs, ptr addrspace(4) %scale) {
entry:
  br label %loop
loop:
  %first = load float, ptr %pairs, align 8
  %next = getelementptr inbounds float, ptr %pairs, i64 1
  %second = load float, ptr %next, align 4
  %sum = fadd float %first, %second
  %more = fcmp olt float %sum, 0.0
  br i1 %more, label %loop, label %done
done:
  %factor = load float, ptr addrspace(4) %scale
  ret float %factor
}

; CHECK-LABEL: define float @library(
; CHECK-NEXT: load float
define float @library(ptr %in) "ferry-library" {
  %value = load float, ptr %in
  ret float %value
}
