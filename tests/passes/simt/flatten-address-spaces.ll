; RUN: pass retarget,flatten-address-spaces | check --implicit-check-not=addrspace

; CHECK-DAG: @total = global i32 5
; CHECK-DAG: @tile = external global [4 x i32], section "ferry.shared"
; CHECK-DAG: @ferry.dynamic_shared = external global [0 x i8], section "ferry.shared"
@total = addrspace(1) global i32 5
@tile = internal addrspace(3) global [4 x i32] undef
@dynamic = external addrspace(3) global [0 x i32]
; The optimiser takes a large variable with no stated alignment to have 16.
; CHECK-DAG: @table = constant [8 x i32] zeroinitializer, align 16
@table = addrspace(1) constant [8 x i32] zeroinitializer

; CHECK: getelementptr i32, ptr @tile, i64 %i
; CHECK: store i32 {{.*}}, ptr @ferry.dynamic_shared
define void @mix(i64 %i) {
  %value = load i32, ptr addrspace(1) @total
  %place = getelementptr i32, ptr addrspace(3) @tile, i64 %i
  store i32 %value, ptr addrspace(3) %place
  store i32 %value, ptr addrspace(3) @dynamic
  ret void
}
