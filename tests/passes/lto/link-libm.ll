; RUN: pass link-libm | check --implicit-check-not=@tgamma

; Only what is needed comes in, and it is marked as the library's.
; CHECK: define linkonce {{.*}}@cbrt({{.*}}#[[MARKED:[0-9]+]]
; CHECK: attributes #[[MARKED]] = {{.*}}"ferry-library"
declare double @cbrt(double)

define double @user(double %x) {
  %root = call double @cbrt(double %x)
  ret double %root
}
