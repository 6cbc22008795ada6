; RUN: pass lower-thread-locals --whole-program | check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @pair = global [2 x i32] [i32 1, i32 2]
@pair = thread_local global [2 x i32] [i32 1, i32 2], align 8

; One lookup serves both kinds of use.
; CHECK: %[[COPY:.*]] = call ptr @__ferry_thread_local(i64 0, i64 1, ptr @pair, i64 8, i64 8)
; CHECK-NEXT: %[[SECOND:.*]] = getelementptr i8, ptr %[[COPY]], i64 4
; CHECK-NEXT: load i32, ptr %[[COPY]]
; CHECK-NEXT: store i32 %first, ptr %[[SECOND]]
define void @copy() {
  %own = call ptr @llvm.threadlocal.address.p0(ptr @pair)
  %first = load i32, ptr %own
  store i32 %first, ptr getelementptr (i8, ptr @pair, i64 4)
  ret void
}
