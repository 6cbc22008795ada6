; RUN: pass fix-variadic-layout,choose-variadic-layout,lay-out-variadic-arguments | check --check-prefix=SLOTS
; RUN: pass choose-variadic-layout,lay-out-variadic-arguments | check --check-prefix=PACKED
target triple = "nvptx64-nvidia-cuda"

; SLOTS: @__ferry_variadic_slots.lib = internal constant i8 1
; PACKED: @__ferry_variadic_slots.lib = internal constant i8 0
@__ferry_variadic_slots = external constant i8

declare void @take(i32, ...)
declare void @__ferry_va_record(ptr, ptr, i64, ...)

; SLOTS: @take(i32 1, i64 -2, { float, [4 x i8] } {{.*}}, double 3.0
; PACKED: @take(i32 1, i32 -2, float 1.0{{.*}}, double 3.0
define void @passes() {
  call void (i32, ...) @take(i32 1, i32 -2, float 1.0, double 3.0)
  ret void
}

; SLOTS: @llvm.memcpy{{.*}} i64 4,
; SLOTS-NEXT: getelementptr {{.*}} i64 8
; PACKED: @llvm.memcpy{{.*}} i64 4,
; PACKED-NEXT: getelementptr {{.*}} i64 4
define void @reads(ptr %list, ptr %record) {
  call void (ptr, ptr, i64, ...) @__ferry_va_record(ptr %list, ptr %record, i64 4, i32 0)
  ret void
}
