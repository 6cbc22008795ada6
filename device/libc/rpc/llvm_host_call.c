/* The call of a host function by its address, which LLVM's OpenMP device runtime offers. */
#include "libc/rpc/client.h"
#include "libc/stdio/buffers.h"

unsigned long long __llvm_omp_host_call(void *function, void *data, size_t size);

/* The function gets a copy of the data. */
NOINLINE unsigned long long __llvm_omp_host_call(void *function, void *data, size_t size) {
  settle(NULL);
  struct rpc_port port;
  rpc_open(&port, FERRY_RPC_CALL_ADDRESS);
  rpc_send(&port, data, size);
  rpc_send_words(&port, (uintptr_t)function, 0, 0, 0);
  return rpc_finish(&port);
}
