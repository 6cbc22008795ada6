# NVIDIA's code generator would take quadratic time over a function with many calls. What prevents
# that leaves no trace in the PTX, and caller and callee still agree on a struct's place.
. "$(dirname "$0")/../lib.sh"

{
  echo 'struct pair { int a, b; };'
  echo 'static int add(struct pair pair) { return pair.a + pair.b; }'
  echo 'int main(void) { struct pair pair = {0, 1};'
  for _ in {1..600}; do echo 'pair.a = add(pair);'; done
  echo 'return pair.a != 600; }'
} >calls.c
ferry cc --gpu=sm_90 -O0 --image -Wl,--save-temps calls.c -o calls
lacks calls.sm_90.ptx often_called
ferry run calls.sm_90.ptx
"$FERRY_BUILD/lib/ferry/ferry-compiler" run-pass mark-often-called calls.sm_90.bc >marked
has marked '^@nvvm.often_called = .*\[ptr @add\]'
