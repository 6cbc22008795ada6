. "$(dirname "$0")/../lib.sh"

ferry cc --gpu=sm_90 -O2 --image "$here/kernels.c" -o kernels.image
ferry inspect --extract parts kernels.image >/dev/null
# The back end leaves its signal handler by a switch of stacks, which the sanitizer cannot follow.
export FERRY_ROOT=$FERRY_BUILD TSAN_OPTIONS=die_after_fork=0:handle_segv=0:report_signal_unsafe=0
FERRY_REMARKS=1 exits 0 "$FERRY_BUILD/tests/bin/virtual-backend" parts/*.bc

# A kernel that is launched in many shapes is compiled for only a few.
same "$(grep -c 'remark: number, .* runs on lanes' err)" 8
has err 'number, in blocks of 39x1x1, runs on fibers: it has been compiled for many shapes'
has err 'linger, in blocks of 1x1x1, runs on lanes: each block is one thread'
