; RUN: pass fix-plain-waits | check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define void @spin
; CHECK: call void asm sideeffect "", "~{memory}"
; CHECK-NEXT: load i32, ptr %flag
define void @spin(ptr %flag) {
entry:
  br label %loop
loop:
  %seen = load i32, ptr %flag
  %clear = icmp eq i32 %seen, 0
  br i1 %clear, label %loop, label %done
done:
  ret void
}

; A search reads another word at each turn, so it is no wait.
; CHECK-LABEL: define ptr @search
; CHECK-NOT: asm
define ptr @search(ptr %first) {
entry:
  br label %loop
loop:
  %at = phi ptr [%first, %entry], [%next, %loop]
  %seen = load i32, ptr %at
  %next = getelementptr i32, ptr %at, i64 1
  %clear = icmp eq i32 %seen, 0
  br i1 %clear, label %loop, label %done
done:
  ret ptr %at
}
