# make and ccache learn of what only a device's pass reads, so an edit there rebuilds the object.
. "$(dirname "$0")/../lib.sh"
need make

cat >main.cu <<'END'
#ifdef __CUDA_ARCH__
#include "device.h"
#else
#include "host.h"
#endif
END
echo 'int on_device;' >device.h
echo 'int on_host;' >host.h

printf 'main.o: main.cu\n\tferry-nvcc -MMD -MP -c main.cu\n-include main.d\n' >Makefile
exits 0 make
for header in device.h host.h; do
  exits 0 make -q
  exits 1 make -q --what-if $header
done

exits 0 ferry-nvcc -MM main.cu
has out '^main.o:.* device.h'
has out '^main.o:.* host.h'
exits 0 ferry c++ -MM -MF rules -MT goal main.cu
has rules '^goal:.* device.h'

# ccache compares preprocessed text. The device's stands where a compiler does not read it.
ferry-nvcc -E main.cu -o main.ii
has main.ii 'int on_device'
"$llvm/clang" -E -P -x c++ -w main.ii >tokens
has tokens 'int on_host'
lacks tokens on_device

echo '#error only for the device' >device.h
refuses 'only for the device' ferry-nvcc -fsyntax-only main.cu
