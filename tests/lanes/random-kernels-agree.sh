# To search further: random-kernels-agree.sh FIRST-SEED COUNT
. "$(dirname "$0")/lib.sh"
need python3

first=${1:-0} count=${2:-10}
for setting in 'sm_90 -O2 8' 'gfx90a -O2 8' 'sm_90 -O1 16' 'gfx1100 -O0 4'; do
  read -r arch level width <<<"$setting"
  python3 -B "$here/generate.py" "$first" "$count"
  ferry cc "--gpu=$arch" --image "$level" -w "-I$here" kernels.c -o kernels.image
  agree kernels.image launches.txt "$width"
  first=$((first + count))
done
