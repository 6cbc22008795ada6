; RUN: pass count-turns | check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define void @spin
; CHECK: call void @ferry.simt.wait
define void @spin(ptr %flag) {
entry:
  br label %loop
loop:
  %seen = load volatile i32, ptr %flag
  %clear = icmp eq i32 %seen, 0
  br i1 %clear, label %loop, label %done
done:
  ret void
}

; No other thread can change when this loop ends.
; CHECK-LABEL: define void @count
; CHECK-NOT: @ferry.simt.wait
; CHECK: ret void
define void @count(ptr %word, i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store i32 %i, ptr %word
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %limit
  br i1 %more, label %loop, label %done
done:
  ret void
}
