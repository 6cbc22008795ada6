#!/usr/bin/env bash
# What a report says, on stderr and as SARIF, and how the run ends.
. "$(dirname "$0")/../lib.sh"
need python3

mkdir 'src "é"'
cat >'src "é"/bugs.cu' <<'END'
#include <stdlib.h>
__device__ __noinline__ void put(int *out, int i) {
  out[i] = i;
}
__global__ void fill(int *out) { put(out, blockIdx.y * 64 + threadIdx.x); }
__global__ void shift(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = tile[threadIdx.x / 2];
}
int main(int argc, char **argv) {
  int *out;
  cudaMalloc(&out, 100 * sizeof(int));
  for (int round = 0; round < 3 && argc > 1; round++) {
    fill<<<dim3(1, 2), 64>>>(out);
    shift<<<1, 64>>>(out);
  }
  cudaFree(out);
  return argc > 1 ? atoi(argv[1]) : 0;
}
END
ferry c++ -g -O0 'src "é"/bugs.cu' -o bugs

exits 66 ferry run --check-report first.sarif ./bugs 0
has err '^ferry: error: out-of-bounds write of device memory \[out-of-bounds\]$'
has err '^  write of 4 bytes by thread 36 of block \(0,1\) in kernel fill$'
has err '^    #0 put at src "é"/bugs.cu:3:10$'
has err '^ +3 \| out\[i\] = i;$'
has err '^    #1 fill at .*bugs.cu:5:'
has err 'just past the end of 400 bytes of device memory, allocated by cudaMalloc$'
has err '^ +13 \| cudaMalloc'
has err '^  races with a write by thread 0 of block 0$'
has err "at offset 0 of 'tile' \(256 bytes of shared memory\)"
has err '^  fix: put a barrier'
# Each location is reported once, and every run says the same.
has err '^ferry: the checker found 2 errors and 0 warnings$'
mv err first
exits 7 env FERRY_CHECK=1 FERRY_CHECK_REPORT=second.sarif ./bugs 7
cmp first err
cmp first.sarif second.sarif

# The host's stacks lead to the allocation and to the launch.
has first '^  the kernel was launched$'
has first '^    #0 main at .*bugs.cu:15:'

# Reports can be left out by a rule and a place, or by choosing kernels.
printf '\xef\xbb\xbf# known\r\n\r\nDATA-RACE  bugs.cu:8 \r\nleak *\r\n' >known
exits 66 ferry run --check-suppress known ./bugs 0
has err 'found 1 error and 0 warnings, and suppressed 1 more$'
lacks err data-race
echo '* pu?' >>known
exits 0 ferry run --check-suppress known ./bugs 0
same "$(<err)" ""
echo 'data-rase shift' >>known
refuses "known:6.*did you mean 'data-race'" ferry run --check-suppress known ./bugs 0
refuses 'cannot open absent' ferry run --check-suppress absent ./bugs 0
exits 66 ferry run --check-kernels 'other,sh*' ./bugs 0
has err data-race
lacks err out-of-bounds
exits 0 ferry run --check-kernels other ./bugs 0
has err "no kernel was checked, because none that ran matches 'other'"

exits 66 ferry run --check --trace timeline.json ./bugs 0
[[ -s timeline.json ]]

exits 0 ferry run --check-report 'clean-%p.sarif' ./bugs
same "$(<err)" ""
python3 - first.sarif clean-[0-9]*.sarif <<'END'
import json, sys
faulty, clean = (json.load(open(path)) for path in sys.argv[1:])
assert faulty["version"] == "2.1.0" and clean["runs"][0]["results"] == []
rules = faulty["runs"][0]["tool"]["driver"]["rules"]
bounds, race = faulty["runs"][0]["results"]
assert rules[bounds["ruleIndex"]]["id"] == bounds["ruleId"] == "out-of-bounds"
place = bounds["locations"][0]["physicalLocation"]
assert place["artifactLocation"]["uri"] == "src%20%22%C3%A9%22/bugs.cu", place
assert place["region"]["startLine"] == 3 and len(bounds["stacks"][0]["frames"]) == 2
assert race["level"] == "error"
assert race["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 8
END

refuses 'cannot write .*missing/report.sarif' ferry run --check-report missing/report.sarif ./bugs

# An optimised program is checked too.
ferry c++ -O2  'src "é"/bugs.cu' -o bugs
exits 66 ferry run --check ./bugs 0
has err '^    #0 put at .*bugs.cu:3:'
has err "of 'tile' "
has err 'Build with -g'

# Whatever its name, a program's variable is not taken for a library's.
echo 'int main(void) { static int library; library++; }' >static.c
exits 66 ferry run --check --threads 2 static.c
has err "of 'library' "

# The status also tells of errors when device code ends the program.
printf '#include <stdlib.h>\nint main(void) { int *p = malloc(4); p[1] = 0; exit(0); }\n' >leave.c
exits 66 ferry run --check leave.c
has err 'the checker found 1 error'
