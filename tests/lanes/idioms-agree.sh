. "$(dirname "$0")/lib.sh"

ferry cc --gpu=sm_90 --image -O2 "$here/idioms.c" -o idioms.image
sed -n 's/^KERNEL(\([a-z_]*\),.*/\1 128 1 1/p' "$here/idioms.c" >launches
sed -n 's/^CHAIN(\([a-z_]*\),.*/\1 256 1 1/p' "$here/idioms.c" >>launches
sed -n 's/^GUARDED(\([a-z_]*\),.*/\1 64 1 1/p' "$here/idioms.c" >>launches
agree idioms.image launches 4 8 16
