. "$(dirname "$0")/lib.sh"
need_backend cuda
need_backend hsa

echo 'int main(void) { return 0; }' >empty.c
ferry cc --gpu=sm_90 empty.c -o empty
unset FERRY_DEVICE
standin=$FERRY_BUILD/tests/lib/libcuda-standin.so

FERRY_CUDA_DRIVER=/absent/libcuda.so refuses '/absent/libcuda.so.*FERRY_CUDA_DRIVER must' ./empty
FERRY_HSA_RUNTIME=libm.so.6 FERRY_DEVICE=hsa refuses 'has no function hsa_.*FERRY_HSA_RUNTIME' ./empty
FERRY_CUDA_DRIVER=$standin STANDIN_CUDA_INIT_RESULT=803 refuses 'cuInit.*MISMATCH.*reboot' ./empty
has err 'FERRY_DEVICE=virtual'

# A driver with no GPU is not broken.
FERRY_CUDA_DRIVER=$standin STANDIN_DEVICES=0 exits 0 ferry devices
has out 'cuda +unavailable: .*CUDA_VISIBLE_DEVICES'

# A GPU that no image fits is never passed over in silence.
FERRY_CUDA_DRIVER=$standin STANDIN_ARCH=sm_80 refuses 'sm_80' ./empty
has err sm_90

# The rest needs a /dev of its own, and a machine without the drivers.
with_node() { unshare -rm bash -c 'mount -t tmpfs none /dev && touch /dev/null "/dev/$0" && exec "$@"' "$@"; }
if ! with_node none true; then
  note_skip "this user cannot make a mount namespace, for a /dev with a GPU's node"
elif /sbin/ldconfig -p | grep 'libcuda\.so\.1' >/dev/null; then
  note_skip "NVIDIA's driver is installed, so its absence cannot be tried"
else
  refuses 'libcuda.so.1.*install the NVIDIA driver' with_node nvidiactl ./empty
  exits 0 with_node dxg ./empty
fi
