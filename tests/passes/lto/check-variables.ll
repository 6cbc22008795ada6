; RUN: fails check-variables | check

; Both are reported before the link stops.
; CHECK: 'first' is thread-local
; CHECK: 'second' is thread-local
@first = thread_local global i32 0
@second = thread_local global i32 0
