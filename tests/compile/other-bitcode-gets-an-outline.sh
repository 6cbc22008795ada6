#!/usr/bin/env bash
# Bitcode that another tool has rewritten runs as it now is, and not as its old keys say.
. "$(dirname "$0")/../lib.sh"
export FERRY_CACHE_DIR=$PWD/cache

echo 'int main(void) { return 41; }' >answer.c
ferry cc --gpu=sm_90 -O2 --image answer.c -o answer.image
ferry inspect --extract images answer.image >/dev/null
exits 41 ferry run images/*.bc

"$llvm/llvm-dis" images/*.bc -o - | sed 's/i32 41\b/i32 42/' | "$llvm/llvm-as" -o changed.bc
exits 42 ferry run changed.bc
# The outline is cached too, so no compiler runs, which would need a temporary folder.
TMPDIR=/nonexistent exits 42 ferry run changed.bc

# A slow compile shows on a terminal, and only there.
mkdir root
cp -rs "$FERRY_BUILD/lib" root/
rm root/lib/ferry/ferry-compiler
cat >root/lib/ferry/ferry-compiler <<END
#!/bin/sh
for turn in \$(seq 600); do grep -q compiling shown && break; sleep 0.1; done
exec "$FERRY_BUILD/lib/ferry/ferry-compiler" "\$@"
END
chmod +x root/lib/ferry/ferry-compiler
FERRY_ROOT=$PWD/root TERM=xterm exits 41 script -qefc 'ferry run answer.image' shown
has shown 'ferry: compiling device code \([0-9]+ s\)'
