#!/usr/bin/env bash
# Damaged files give clean errors: see mutate.c.
. "$(dirname "$0")/lib.sh"

ferry cc --gpu=sm_80,gfx90a -O2 -c "$here/resources.c"
ferry link --image resources.o -o bundle
ferry link --image --compress resources.o -o packed
ferry inspect --extract bare bundle >/dev/null
if command -v ptxas >/dev/null; then
  ptxas -arch sm_80 bare/*.ptx -o bare/cubin
else
  note_skip "no ptxas makes a cubin to damage"
fi
unit kernel >kernel.c
stock --offload-arch=sm_80 -c kernel.c -o an-object-with-a-long-name.o
stock --offload-arch=sm_80 -flto -c kernel.c -o lto.o
ar qc gnu.a an-object-with-a-long-name.o resources.o
ar qcT thin.a an-object-with-a-long-name.o
"$llvm/llvm-ar" qc --format=bsd bsd.a an-object-with-a-long-name.o

ASAN_OPTIONS=hard_rss_limit_mb=1024:max_allocation_size_mb=1024 \
  "$FERRY_BUILD/tests/bin/link-mutate" bundle packed bare/* ./*.o ./*.a

# Damage inside bitcode gets past those readers to LLVM, which may even crash. That stays an error.
python3 - <<'EOT'
import random, subprocess
random.seed(1)
original = open("an-object-with-a-long-name.o", "rb").read()
start = original.index(b"BC\xc0\xde")
refused = 0
for _ in range(12):
    damaged = bytearray(original)
    for _ in range(8):
        damaged[start + random.randrange(3000)] = random.randrange(256)
    open("damaged.o", "wb").write(damaged)
    link = subprocess.run(["ferry", "link", "--image", "damaged.o"], capture_output=True)
    assert link.returncode == 0 or link.returncode == 1 and b"ferry: error: " in link.stderr, link
    refused += link.returncode
assert refused
EOT
