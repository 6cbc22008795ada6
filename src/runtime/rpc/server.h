/* The host's side of RPC. Each loaded program that calls the host has a channel; one thread serves
 * all channels, and makes no driver call. */
#pragma once

#include "support/status.h"

#include <stdbool.h>
#include <stddef.h>

struct ferry_rpc_channel;

/* The bytes of pinned memory that a channel needs. `client_size` is the size of the program's
 * FERRY_RPC_SYMBOL; a size that belongs to another wire format is an error. */
ferry_status ferry_rpc_buffer_size(unsigned ports, unsigned warp_size, size_t client_size,
                                   size_t *out_size);
/* `buffer` is zeroed. Fills `out_client` with the value for the program's FERRY_RPC_SYMBOL. */
ferry_status ferry_rpc_open(void *buffer, unsigned ports, unsigned warp_size, void *out_client,
                            struct ferry_rpc_channel **out_channel);
/* Optional. The malloc of LLVM's libc asks the host for its memory; ferry's does not. Both hooks
 * run while the kernel does, and `allocate` gives null on failure. `allocator` outlives the
 * channel. */
struct ferry_rpc_allocator {
  void *context;
  void *(*allocate)(void *context, size_t size, size_t alignment);
  void (*release)(void *context, void *address);
};
void ferry_rpc_lend(struct ferry_rpc_channel *channel, const struct ferry_rpc_allocator *allocator);
/* Serves what is pending first. */
void ferry_rpc_close(struct ferry_rpc_channel *channel);

/* Bracket the time in which a kernel of the channel's program may be running. They nest, and are
 * cheap. The server sleeps while no channel is busy. */
void ferry_rpc_busy(struct ferry_rpc_channel *channel);
void ferry_rpc_idle(struct ferry_rpc_channel *channel);

/* For a forked child in which no channel is busy. */
void ferry_rpc_after_fork(void);

/* See ferry_backend_host.attend. */
bool ferry_rpc_attend(void);

/* Whether device code is waiting for the host to answer a call. */
bool ferry_rpc_serving(void);
/* Whether this thread is in a function that a kernel has called with ferry_host_call. */
bool ferry_rpc_in_host_function(void);

/* Whether device code has reported a failed assertion, after which it traps. */
bool ferry_rpc_asserted(const struct ferry_rpc_channel *channel);
