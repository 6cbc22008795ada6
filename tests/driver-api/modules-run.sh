# Whole modules of PTX run, and their faults are found at their lines.
. "$(dirname "$0")/lib.sh"

build run_kernel -lcuda
./run_kernel "$source_dir/tests/ptx/sample.ptx" sample | diff - "$source_dir/tests/ptx/sample.out"

cat >faults.ptx <<'PTX'
.version 8.0
.target sm_80
.address_size 64
.file 1 "kernel.py"
.entry race(.param .u64 words) {
  .reg .u64 at; .reg .u32 self;
  .loc 1 12 0
  ld.param.u64 at, [words]; mov.u32 self, %tid.x;
  st.global.u32 [at], self;
}
.entry misaligned(.param .u64 words) {
  .reg .u64 at;
  ld.param.u64 at, [words];
  st.global.u32 [at+2], 1;
}
.entry local_atomic() {
  .local .u32 word; .reg .u64 at;
  cvta.local.u64 at, word;
  red.add.u32 [at], 1;
}
.entry newer() { wgmma.fence.sync.aligned; }
PTX
refuses 'kernel.py:12' ferry run --check ./run_kernel faults.ptx race
has err race
refuses 'faults.ptx:14' ferry run --check ./run_kernel faults.ptx misaligned
has err misaligned
refuses 'local_atomic.*faults.ptx:19' ./run_kernel faults.ptx local_atomic
refuses 'faults.ptx:21.*wgmma.fence.sync.aligned' ./run_kernel faults.ptx newer

# Old PTX names no size of address, and no rounding for mad.
cat >old.ptx <<'PTX'
.version 1.4
.target sm_10
.entry old(.param .u64 words) {
  .reg .f32 x; .reg .pred wrong;
  mad.f32 x, 2.0, 3.0, 1.0; setp.ne.f32 wrong, x, 7.0; @wrong trap;
}
PTX
exits 0 ./run_kernel old.ptx old
sed -i 's/1\.4/3.2/; s/sm_10/sm_30 .address_size 64/' old.ptx
refuses 'line 5.*needs a rounding' ./run_kernel old.ptx old

# The stand-in executes PTX too, and checks every access.
need_backend cuda
export FERRY_DEVICE=cuda FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so
exits 0 ./run_kernel faults.ptx race
refuses 'cuCtxSynchronize' ./run_kernel faults.ptx misaligned
