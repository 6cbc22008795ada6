; RUN: pass neutral,import-variables,import-functions --slice --kernel=user | check --implicit-check-not=@stranger
; RUN: pass neutral,fiber-tier,binary --slice --kernel=user | check --check-prefix=BINARY
; RUN: pass neutral,fiber-tier,binary --slice | check --check-prefix=CORE --implicit-check-not=@user

; A slice sees no value that may change. It has a copy of a small constant.
; CHECK-DAG: @counter = available_externally externally_initialized global i32 0
; CHECK-DAG: @text = private unnamed_addr constant [3 x i8] c"hi\00"
; CHECK-DAG: declare {{.*}}@target()
; CHECK-DAG: define internal void @helper(

; BINARY-NOT: @counter
; BINARY-DAG: c"counter\00"
; BINARY-DAG: c"target\00"

; CORE: @counter = internal global i32 7
; CORE: define internal void @target()
@counter = addrspace(1) global i32 7
@text = private unnamed_addr constant [3 x i8] c"hi\00"

define internal void @target() {
  ret void
}

define internal void @helper(ptr %out) noinline {
  store volatile ptr @text, ptr %out
  store volatile ptr @target, ptr %out
  store i32 1, ptr addrspace(1) @counter
  ret void
}

define ptx_kernel void @user(ptr %out) {
  call void @helper(ptr %out)
  ret void
}

define ptx_kernel void @stranger() {
  ret void
}
