; RUN: pass align-variadic-stores --arch=gfx90a | check

%caller.vararg = type <{ i32, double }>

; CHECK: store double 1.0{{.*}}, align 4
; CHECK: store double 2.0{{.*}}, align 8
define void @caller(ptr %other) {
  %frame = alloca %caller.vararg, addrspace(5)
  %field = getelementptr %caller.vararg, ptr addrspace(5) %frame, i32 0, i32 1
  store double 1.0, ptr addrspace(5) %field, align 8
  store double 2.0, ptr %other, align 8
  ret void
}
