. "$(dirname "$0")/lib.sh"

for setting in 'sm_90 -O2 8' 'gfx90a -O2 16' 'sm_90 -O0 4'; do
  read -r arch level width <<<"$setting"
  ferry cc "--gpu=$arch" --image "$level" "$here/waits.c" -o waits.image
  ferry cc "--gpu=$arch" -E "$here/waits.c" |
    sed -n 's/.* void \([a-z_]*\)(u32 \*out, const u32 \*in, int n).*/\1 128 1 1/p' >launches
  has launches '^spin_lock '
  FERRY_VIRTUAL_TIER=fibers run_kernels waits.image 5 <launches >fibers
  FERRY_LANES_WIDTH=$width FERRY_VIRTUAL_TIER=lanes run_kernels waits.image 5 <launches >lanes
  same "$(wc -l <fibers) $(wc -l <lanes)" "$(wc -l <launches) $(wc -l <launches)"
done

# These blocks wait for each other, and no device holds them all.
ferry cc --gpu=sm_90 --image -O2 "$here/waits.c" -o waits.image
for tier in lanes fibers; do
  FERRY_VIRTUAL_TIER=$tier refuses 'deadlock in kernel blocks_go_backwards: .*no room' \
    run_kernels waits.image 1000000 <<<'blocks_go_backwards 128 1 1'
done
FERRY_VIRTUAL_PATIENCE=1 refuses 'deadlock in kernel busy_wait_for_last_block: .*only slow' \
  run_kernels waits.image 1000000 <<<'busy_wait_for_last_block 1024 1 1'
