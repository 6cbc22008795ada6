; RUN: pass retarget | check --implicit-check-not=nvptx --implicit-check-not=sm_80

; The host has a function of this name too.
; CHECK: define double @fmod.device(
; CHECK: "probe-stack"="inline-asm"
define fastcc double @fmod(double %x, double %y) "target-cpu"="sm_80" {
  ret double %x
}
