; RUN: pass translate-intrinsics,retarget,flatten-address-spaces --arch=gfx90a | check

; CHECK-LABEL: define i32 @aligned
; CHECK: %[[LOW:.*]] = ptrtoint ptr %[[START:.*]] to i32
; CHECK: %[[KEPT:.*]] = and i32 %[[LOW]], -16
; CHECK: %[[STEP:.*]] = sub i32 %[[KEPT]], %[[LOW]]
; CHECK: getelementptr i8, ptr %[[START]], i32 %[[STEP]]
@tile = internal addrspace(3) global [64 x i8] undef

define i32 @aligned(i32 %offset) {
  %start = getelementptr i8, ptr addrspace(3) @tile, i32 %offset
  %place = call ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3) %start, i32 -16)
  %value = load i32, ptr addrspace(3) %place
  ret i32 %value
}
