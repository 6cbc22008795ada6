# thread_local gives valid IR for AMD. tests/libc has what it does.
. "$(dirname "$0")/lib.sh"

echo '_Thread_local int count = 1; int main(void) { return --count; }' >main.c
stock "${amd[@]}" main.c >stock.ll
refuses 'must be a GlobalValue' "$llvm/llvm-as" stock.ll
holds cc --gpu=gfx90a main.c

# For NVIDIA, clang refuses it, and arrays of variable length too.
echo 'int last(int n) { volatile int row[n]; return row[n - 1] = 0; }' >>main.c
refuses 'thread-local storage is not supported' stock "${nvidia[@]}" main.c
has err 'variable length arrays are not supported'
holds cc --gpu=sm_90 main.c
