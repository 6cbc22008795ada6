; RUN: pass legalise-computed-goto | check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @labels = constant [2 x ptr] [ptr inttoptr (i64 1 to ptr), ptr inttoptr (i64 2 to ptr)]
@labels = constant [2 x ptr] [ptr blockaddress(@jump, %one), ptr blockaddress(@jump, %two)]

; CHECK: switch i64
; CHECK-NEXT: i64 1, label %one
; CHECK-NEXT: i64 2, label %two
define i32 @jump(ptr %label) {
  indirectbr ptr %label, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}
