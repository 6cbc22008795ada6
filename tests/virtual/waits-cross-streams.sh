. "$(dirname "$0")/../lib.sh"

ferry nvcc -O2 -arch=sm_90 "$here/streams.cu" -o streams
for tier in lanes fibers; do
  same "$(FERRY_VIRTUAL_TIER=$tier ./streams wait)" 'cudaSuccess 128'
done
same "$(ferry run --check ./streams wait)" 'cudaSuccess 128'

# Finding the thread of a fault must not repeat the block's writes.
same "$(FERRY_VIRTUAL_TIER=lanes ./streams fault 2>err)" 'cudaErrorIllegalAddress 64'
has err 'thread \(37,0,0\)'

FERRY_REMARKS=1 ./streams wait >/dev/null 2>err
has err 'remark: first\(int\*\), in blocks of 64x1x1, runs on lanes: .* a wait at .*streams.cu:9'
