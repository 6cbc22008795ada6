/* Every loop here ends on a vote, so the lanes of a port stay together. */
#include "libc/rpc/client.h"

GPU_EXPORT struct ferry_rpc_client __llvm_rpc_client;

typedef uint64_t __attribute__((may_alias)) any_word;

static bool leads(const struct rpc_port *port) {
  return rpc_is_lone(port) || __gpu_is_first_in_lane(port->lanes);
}

static void gather(const struct rpc_port *port) {
  if (!rpc_is_lone(port))
    __gpu_sync_lane(port->lanes);
}

static uint32_t *lock_word(const struct rpc_port *port) {
  return &__llvm_rpc_client.locks[port->index / 32];
}

static uint32_t lock_bit(const struct rpc_port *port) { return 1u << port->index % 32; }

NOINLINE void rpc_open(struct rpc_port *out_port, enum ferry_rpc_opcode opcode) {
  const struct ferry_rpc_client *client = &__llvm_rpc_client;
  uint32_t width = __gpu_num_lanes();
  struct rpc_port port = {.lanes = gpu_lanes_with(opcode)};
  bool lone = rpc_is_lone(&port), leader = leads(&port);

  /* Warps start at different ports, so that they seldom meet. */
  uint32_t attempt = __gpu_block_id_x() * 37 + gpu_thread_in_block() / width;
  for (;; attempt++) {
    port.index = attempt % client->port_count;
    bool won = leader && !(gpu_fetch(or, lock_word(&port), lock_bit(&port)) & lock_bit(&port));
    if (rpc_any(&port, won))
      break;
    gpu_pause();
  }
  gpu_fence_device(__ATOMIC_ACQUIRE);

  uint32_t flags = FERRY_RPC_EXTENDED | (lone ? FERRY_RPC_WIDE : 0);
  if (__ferry_variadic_slots)
    flags |= FERRY_RPC_SLOTTED;
  if (leader)
    client->headers[port.index] = (struct ferry_rpc_header){port.lanes, opcode, flags};
  port.slot =
      client->packets + (port.index * width + (lone ? 0 : __gpu_lane_id())) * FERRY_RPC_SLOT_WORDS;
  port.slot_bytes = FERRY_RPC_SLOT_BYTES * (lone ? width : 1);
  port.own_word = gpu_load_host(&client->outbox[port.index]);
  *out_port = port;
}

NOINLINE void rpc_close(struct rpc_port *port) {
  gpu_fence_device(__ATOMIC_RELEASE);
  gather(port);
  if (leads(port))
    gpu_fetch(and, lock_word(port), ~lock_bit(port));
}

/* Hands the port to the server, and waits until it comes back. */
NOINLINE static void take_turns(struct rpc_port *port) {
  uint32_t word = port->own_word ^= 1;
  gpu_fence_system(__ATOMIC_RELEASE);
  gather(port);
  if (leads(port))
    gpu_store_host(&__llvm_rpc_client.outbox[port->index], word);
  const uint32_t *servers_word = &__llvm_rpc_client.inbox[port->index];
  do
    gpu_pause();
  while (rpc_any(port, gpu_load_host(servers_word) != word));
  gpu_fence_system(__ATOMIC_ACQUIRE);
  port->received = false;
}

/* The slot is in the host's memory, where each access crosses the bus, so it goes by words. */
static void fill_slot(uint64_t *slot, const unsigned char *data, size_t size) {
  bool aligned = (uintptr_t)data % sizeof *slot == 0;
#pragma clang loop unroll(disable)
  for (size_t at = 0; at < size; at += sizeof *slot) {
    uint64_t word = 0;
    if (aligned && size - at >= sizeof word)
      word = *(const any_word *)(data + at);
    else
#pragma clang loop unroll(disable)
      for (size_t end = MIN(at + sizeof word, size); end > at; end--)
        word = word << 8 | data[end - 1];
    *slot++ = word;
  }
}

static void empty_slot(const uint64_t *slot, unsigned char *data, size_t size) {
  bool aligned = (uintptr_t)data % sizeof *slot == 0;
  for (size_t at = 0; at < size; at += sizeof *slot) {
    uint64_t word = *slot++;
    if (aligned && size - at >= sizeof word)
      *(any_word *)(data + at) = word;
    else
      for (size_t byte = at; byte < MIN(at + sizeof word, size); byte++, word >>= 8)
        data[byte] = (unsigned char)word;
  }
}

NOINLINE void rpc_send(struct rpc_port *port, const void *data, size_t size) {
  const unsigned char *at = data;
  unsigned head = 1;
  port->slot[0] = size;
  do {
    size_t piece = MIN(size, port->slot_bytes - head * sizeof(uint64_t));
    fill_slot(port->slot + head, at, piece);
    take_turns(port);
    at += piece;
    size -= piece;
    head = 0;
  } while (rpc_any(port, size));
}

NOINLINE void rpc_send_words(struct rpc_port *port, uint64_t a, uint64_t b, uint64_t c,
                             uint64_t d) {
  uint64_t *slot = port->slot;
  slot[0] = a, slot[1] = b, slot[2] = c, slot[3] = d;
  take_turns(port);
}

const uint64_t *rpc_receive_words(struct rpc_port *port) {
  if (port->received)
    take_turns(port);
  port->received = true;
  return port->slot;
}

NOINLINE size_t rpc_receive(struct rpc_port *port, void *data) {
  size_t size = *rpc_receive_words(port), done = 0;
  for (unsigned head = 1;; head = 0) {
    size_t piece = MIN(size - done, port->slot_bytes - head * sizeof(uint64_t));
    empty_slot(port->slot + head, (unsigned char *)data + done, piece);
    done += piece;
    if (!rpc_any(port, done < size))
      return size;
    rpc_receive_words(port);
  }
}

NOINLINE int64_t rpc_ask(enum ferry_rpc_opcode opcode, uint64_t a, uint64_t b, uint64_t c) {
  struct rpc_port port;
  rpc_open(&port, opcode);
  rpc_send_words(&port, a, b, c, 0);
  return rpc_finish(&port);
}

NOINLINE int64_t rpc_ask_about(enum ferry_rpc_opcode opcode, const char *text, uint64_t a,
                               uint64_t b) {
  struct rpc_port port;
  rpc_open(&port, opcode);
  rpc_send_text(&port, text);
  rpc_send_words(&port, a, b, 0, 0);
  return rpc_finish(&port);
}

NOINLINE int64_t rpc_fetch(enum ferry_rpc_opcode opcode, void *data, size_t size, uint64_t a,
                           uint64_t b, uint64_t c) {
  struct rpc_port port;
  rpc_open(&port, opcode);
  rpc_send_words(&port, size, a, b, c);
  rpc_receive(&port, data);
  return rpc_finish(&port);
}
