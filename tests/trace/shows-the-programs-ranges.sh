# NVTX's marks and ranges are on the timeline, and cost a program that has no runtime nothing.
. "$(dirname "$0")/../lib.sh"

cat >ranges.c <<'END'
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
int main(void) {
#ifdef RUNTIME
  cudaFree(0);
#endif
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t event = {.messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                 .message.registered = nvtxDomainRegisterStringW(domain, L"wide")};
  printf("%d", nvtxRangePushA("outer \"step\""));
  printf(" %d", nvtxDomainRangePushEx(domain, &event));
  printf(" %d", nvtxRangePushA("inner"));
  nvtxRangeId_t range = nvtxRangeStartA("overlapping");
  nvtxMarkA("mark");
  printf(" %d", nvtxRangePop());
  printf(" %d", nvtxRangePop());
  printf(" %d", nvtxRangePop());
  nvtxDomainRangePop(domain);
  nvtxRangeEnd(range);
}
END
ferry cc -Wall -Wextra -Werror -DRUNTIME ranges.c -lcudart -o ranges
FERRY_TRACE=trace.json exits 0 ./ranges
same "$(<out)" '0 0 1 1 0 -1'
has err "The program's own ranges"
same "$(python3 -c 'import json
print(*(e["name"] for e in json.load(open("trace.json"))["traceEvents"] if e.get("cat") == "range"), sep=",")')" \
  'mark,inner,outer "step",wide,overlapping'

"$llvm/clang" -I"$FERRY_BUILD/lib/ferry/cuda/include" ranges.c -o alone
same "$(./alone)" '-2 -2 -2 -2 -2 -2'
