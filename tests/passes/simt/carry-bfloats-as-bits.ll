; RUN: pass carry-bfloats-as-bits | check
target triple = "nvptx64-nvidia-cuda"

; CHECK: %[[FOUND:.*]] = load <2 x i16>
; CHECK: %[[CHOSEN:.*]] = phi <2 x i16> [ %[[FOUND]], %read ], [ zeroinitializer, %entry ]
; CHECK: %[[NEGATED:.*]] = xor <2 x i16> %[[CHOSEN]], splat (i16 -32768)
; CHECK: store <2 x i16> %[[NEGATED]]
define void @choose(i1 %reads, ptr %place) {
entry:
  br i1 %reads, label %read, label %end
read:
  %found = load <2 x bfloat>, ptr %place
  br label %end
end:
  %chosen = phi <2 x bfloat> [ %found, %read ], [ zeroinitializer, %entry ]
  %negated = fneg <2 x bfloat> %chosen
  store <2 x bfloat> %negated, ptr %place
  ret void
}
