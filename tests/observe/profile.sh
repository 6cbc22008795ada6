#!/usr/bin/env bash
# The profile's counts are those that the programming guide gives, and its page works in a browser.
. "$(dirname "$0")/../lib.sh"
need python3 chromium

cp "$here/patterns.cu" 'a <b>.cu'
ferry c++ -O2 -g 'a <b>.cu' -o patterns
exits 0 ferry run --profile-report profile.json ./patterns
has err '^ferry: profile of 17 kernels'
has err '^  a <b>.cu:[0-9]+: 18 sectors for each request, where 4 would do \[uncoalesced\]$'
has err '^    fix: pad each row'
has err '\| out\[X \* SIZE \+ Y \+ i\] = in'

python3 - 'a <b>.cu' profile.json <<'END'
import json, re, sys
marks = {number: match[1] for number, text in enumerate(open(sys.argv[1]), 1)
         if (match := re.search(r"// (\w+)$", text))}
kernels = json.load(open(sys.argv[2]))["kernels"]
lines = {marks[line["line"]]: line for kernel in kernels for line in kernel["lines"] if line["line"] in marks}

def expect(names, table):
    for mark, wanted in table.items():
        found = tuple(lines[mark][name] for name in names)
        assert found == tuple(2 * each for each in wanted), (mark, names, found, wanted)

expect(("global_requests", "sectors", "least_sectors", "global_bytes"), {
    "coalesced": (1, 4, 4, 128), "misaligned": (1, 5, 4, 128), "permuted": (1, 4, 4, 128),
    "strided": (1, 8, 4, 128), "scattered": (1, 32, 4, 128), "broadcast": (1, 1, 1, 128),
    "vectors": (1, 16, 16, 512), "member": (1, 12, 4, 128),
    "alternating": (3000, 12000, 6000, 3000 * 64), "called": (6, 24, 22, 704)})
expect(("shared_requests", "bank_passes", "least_bank_passes"), {
    "banks_in_order": (1, 1, 1), "banks_stride_2": (1, 2, 1), "banks_padded_column": (1, 1, 1),
    "banks_column": (1, 32, 1), "banks_broadcast": (1, 1, 1), "banks_doubles": (1, 2, 2)})
expect(("atomic_requests", "atomic_turns"), {"one_bin": (1, 32), "eight_bins": (1, 4)})
expect(("float_operations", "double_operations"), {"operations": (5 * 32 * 2, 0)})
expect(("warp_instructions", "lane_instructions"), {"uneven": (3 * 32, 3 * sum(range(33)))})
assert lines["alternating"]["lane_instructions"] < 20 * lines["alternating"]["warp_instructions"]

transposes = [(kernel["sectors"], kernel["bank_passes"], [each["kind"] for each in kernel["findings"]])
              for kernel in kernels if "transpose" in kernel["name"]]
assert transposes == [(4608, 0, ["uncoalesced"]), (1024, 4224, ["bank-conflicts"]), (1024, 256, [])] or \
    transposes == [(1024, 4224, ["bank-conflicts"]), (4608, 0, ["uncoalesced"]), (1024, 256, [])], transposes
END
mv profile.json first.json
FERRY_PROFILE=1 FERRY_PROFILE_REPORT=profile.json taskset -c "$(taskset -pc $$ | grep -oE '[0-9]+' | tail -n1)" ./patterns 2>err
cmp first.json profile.json

# A frame lets a script of ours look at the page as the browser has laid it out.
exits 0 ferry run --profile-report page.HTML ./patterns
cat >probe.html <<'END'
<iframe src="page.HTML" width="1200" height="800" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  document.body.textContent = [
    'title ' + page.title,
    'scripts ' + page.scripts.length,
    'kernels ' + all('details').length,
    'dots ' + all('svg .dot').filter(dot => dot.getBoundingClientRect().width > 0).length,
    'broken links ' + all('a').filter(link => !page.querySelector(link.getAttribute('href'))).length,
    'marked ' + getComputedStyle(page.querySelector('td.bad')).backgroundColor,
    'text ' + all('.code').some(cell => cell.textContent.endsWith('title=1</' + 'script>&' + 'amp;')),
    'file ' + page.querySelector('h3').textContent].join(';')"></iframe>
END
HOME=$PWD exits 0 chromium --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
  --host-resolver-rules='MAP * ~NOTFOUND' --allow-file-access-from-files --dump-dom "file://$PWD/probe.html"
has out 'title ferry profile;scripts 0;kernels 17;dots [1-9];broken links 0;marked rgb\(.*\);text true;file a &lt;b&gt;.cu'

# An AMD code object tells of registers. A wave has 64 lanes, and a sector 64 bytes.
cat >scale.c <<'END'
int main(void) {
  static double a[4096];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 4096; i++)
    a[i] = a[i] * 2 + 1;
}
END
exits 0 ferry run --profile --offload-arch=gfx90a scale.c
has err '^target region of main on line 3$'
has err '64.0 KiB asked for; 8 sectors for each request, where 8 would do$'
has err '0 float, 8192 double'
has err 'resources +[0-9]+ registers.* on gfx90a$'

# The occupancy is the one that clang works out, in waves for each of a unit's four SIMDs.
cat >crowded.cu <<'END'
__global__ void __launch_bounds__(256) by_registers() { asm volatile("" ::: "v127"); }
__global__ void __launch_bounds__(256) by_shared_memory(int *out) {
  __shared__ volatile int tile[5000];
  tile[threadIdx.x] = 1;
}
int main() {
  by_registers<<<1, 256>>>();
  by_shared_memory<<<1, 256>>>(nullptr);
  return cudaDeviceSynchronize();
}
END
for case in gfx90a:16:12:32 gfx1100:40:48:64; do
  IFS=: read -r arch by_registers by_shared_memory most <<<"$case"
  ferry c++ -O1 -x hip "--offload-arch=$arch" crowded.cu -o crowded
  exits 0 ferry run --profile ./crowded
  has err "occupancy +$by_registers of $most warps, in blocks of 256 threads"
  has err "occupancy +$by_shared_memory of $most warps"
done

refuses 'cannot write .*missing/profile.json' ferry run --profile-report missing/profile.json ./patterns
refuses 'only one of these' ferry run --profile --check ./patterns
