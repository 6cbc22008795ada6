# Commas, quotes and the like may stand in the paths of sources, outputs and temporary files.
. "$(dirname "$0")/../lib.sh"

odd="a,b; c='d\" \$e%s=é"
mkdir "$odd" "${odd/\%/}"
echo '#define WORD "ok"' >"$odd/word.h"
cat >"$odd/$odd.cpp" <<'END'
#include <stdio.h>
#include <word.h>
#ifdef __CUDACC__
__global__ void kernel() { puts(WORD); }
int main() { kernel << <1, 1 >> > (); return cudaDeviceSynchronize(); }
#else
int main() {
  puts(WORD);
}
#endif
END
for mode in "c++ --gpu=gfx90a" "nvcc -x cu"; do
  [[ $mode == *gpu* ]] && export TMPDIR=$PWD/$odd || export TMPDIR=$PWD/${odd/\%/}
  ferry $mode -isystem "$PWD/$odd" -MD -c "$odd/$odd.cpp" -o "$odd/$odd.o"
  has "$odd/$odd.d" 'word\.h'
  ferry ${mode% -x cu} "$odd/$odd.o" -o "$odd/$odd"
  same "$("./$odd/$odd")" ok
done
