/* A GPU cannot wake a host thread, so the server polls while any kernel runs. It spins just after a
 * call, and then naps for a fraction of the time that has been quiet, which bounds both the added
 * delay and the CPU time. On a device whose own threads attend, it only naps. */
#include "runtime/rpc/server.h"

#include "runtime/rpc/exchange.h"
#include "runtime/rpc/flush.h"
#include "support/alloc.h"
#include "support/clock.h"
#include "support/thread.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
  SPIN_NS = 200000,
  SHORT_NAP_NS = 1000000, /* a launch does not wake the server from a nap up to this long */
  LONGEST_NAP_NS = 50000000,
  QUIET_PER_NAP = 8,
  FLUSH_NS = 100000000,
  LINGER_NS = 20000000, /* after the last kernel, so that a run of launches makes no system call */
};

struct port {
  atomic_bool taken;
  struct ferry_rpc_exchange *exchange;
};

/* Channels are reused and never freed, so the list can be walked without a lock. */
struct ferry_rpc_channel {
  struct ferry_rpc_channel *next;
  bool in_use; /* under server.lock */
  atomic_uint busy;
  atomic_uint visitors; /* threads that may be serving it, having found it busy */

  struct ferry_rpc_program program;
  unsigned port_count;
  _Atomic uint32_t *own_words, *client_words;
  struct ferry_rpc_header *headers;
  char *packets;
  struct port *ports;
};

static struct {
  pthread_mutex_t lock;
  struct ferry_rpc_channel *_Atomic channels;
  /* The thread sleeps when no channel is open, since ending it would slow every exit. A fork loses
   * it. */
  atomic_bool has_thread;
  _Atomic uint32_t dozing;
  /* Set by others and cleared by the server's thread. */
  atomic_bool launched, attended;
} server = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* What a pass over the ports found. */
struct pass {
  bool busy, served;
  uint64_t due_ns; /* when the first delayed reply is due, or 0 */
};

static void raise_flag(atomic_bool *flag) {
  if (!atomic_load_explicit(flag, memory_order_relaxed))
    atomic_store_explicit(flag, true, memory_order_relaxed);
}

static bool is_pending(const struct ferry_rpc_channel *channel, unsigned index) {
  return atomic_load_explicit(&channel->client_words[index], memory_order_acquire) !=
         atomic_load_explicit(&channel->own_words[index], memory_order_relaxed);
}

static void serve_port(struct ferry_rpc_channel *channel, unsigned index, struct pass *pass) {
  struct port *port = &channel->ports[index];
  if (atomic_exchange_explicit(&port->taken, true, memory_order_acquire))
    return;
  if (is_pending(channel, index)) {
    unsigned warp_size = channel->program.warp_size;
    if (!port->exchange)
      port->exchange = ferry_rpc_exchange_create(warp_size);
    char *packet = channel->packets + (size_t)index * warp_size * FERRY_RPC_SLOT_BYTES;
    uint64_t later = ferry_rpc_exchange_turn(port->exchange, &channel->program,
                                             &channel->headers[index], packet);
    if (later) {
      pass->due_ns = pass->due_ns ? FERRY_MIN(pass->due_ns, later) : later;
    } else {
      uint32_t word = atomic_load_explicit(&channel->own_words[index], memory_order_relaxed);
      atomic_store_explicit(&channel->own_words[index], !word, memory_order_release);
      pass->served = true;
    }
  }
  atomic_store_explicit(&port->taken, false, memory_order_release);
}

static void serve_channel(struct ferry_rpc_channel *channel, struct pass *pass) {
  int callers_errno = errno;
  const _Atomic uint32_t *own = channel->own_words, *client = channel->client_words;
  for (unsigned index = 0, count = channel->port_count; index < count; index++)
    if (atomic_load_explicit(&client[index], memory_order_relaxed) !=
        atomic_load_explicit(&own[index], memory_order_relaxed))
      serve_port(channel, index, pass);
  errno = callers_errno;
}

static struct pass serve_all(void) {
  struct pass pass = {0};
  for (struct ferry_rpc_channel *channel = server.channels; channel; channel = channel->next) {
    if (!channel->busy)
      continue;
    pass.busy = true;
    channel->visitors++;
    if (channel->busy)
      serve_channel(channel, &pass);
    channel->visitors--;
  }
  return pass;
}

/* `timeout_ns` is 0 for no limit. */
static void doze(uint64_t timeout_ns) {
  server.dozing = true;
  if (!server.launched)
    ferry_word_wait(&server.dozing, true, timeout_ns);
  server.dozing = false;
}

static void wake(void) {
  if (server.dozing && atomic_exchange(&server.dozing, false))
    ferry_word_wake(&server.dozing, 1);
}

static void *run_server(void *unused) {
  (void)unused;
  uint64_t last_activity = ferry_clock_ns(), spin_until = 0, flushed = last_activity;
  for (;;) {
    bool launched = server.launched && atomic_exchange(&server.launched, false);
    bool attended = server.attended && atomic_exchange(&server.attended, false);
    struct pass pass = attended ? (struct pass){.busy = true} : serve_all();
    uint64_t now = ferry_clock_ns();
    if (!pass.busy) {
      flushed = now;
    } else if (now - flushed > FLUSH_NS) {
      ferry_flush_in_background();
      flushed = now;
    }
    if (launched || attended || pass.served)
      last_activity = now;
    if (attended || pass.served)
      spin_until = attended ? 0 : now + SPIN_NS;
    if (now < spin_until)
      continue;

    uint64_t quiet = now - last_activity;
    uint64_t nap = FERRY_MIN(FERRY_MAX(quiet, SPIN_NS) / QUIET_PER_NAP, LONGEST_NAP_NS);
    if (attended || !pass.busy)
      nap = SHORT_NAP_NS;
    if (pass.due_ns)
      nap = FERRY_MIN(nap, FERRY_MAX(pass.due_ns, now + 1) - now);
    if (!pass.busy && quiet > LINGER_NS)
      doze(0);
    else if (nap > SHORT_NAP_NS)
      doze(nap);
    else
      ferry_word_wait(&server.dozing, false, nap);
  }
  return NULL;
}

/* The caller holds the server's lock. */
static ferry_status ensure_thread(void) {
  if (server.has_thread)
    return NULL;
  pthread_t thread;
  FERRY_TRY(ferry_thread_start("ferry-rpc", run_server, NULL, &thread));
  pthread_detach(thread);
  server.has_thread = true;
  return NULL;
}

static void replace_lost_thread(void) {
  pthread_mutex_lock(&server.lock);
  ferry_status_report(ensure_thread());
  pthread_mutex_unlock(&server.lock);
}

void ferry_rpc_after_fork(void) {
  server.has_thread = false;
  server.dozing = false;
  for (struct ferry_rpc_channel *channel = server.channels; channel; channel = channel->next)
    channel->visitors = 0;
}

bool ferry_rpc_attend(void) {
  /* First, in case a call blocks this thread: the flag is then cleared, and the server takes over.
   */
  raise_flag(&server.attended);
  return serve_all().served;
}

bool ferry_rpc_serving(void) {
  bool serving = false;
  for (struct ferry_rpc_channel *channel = server.channels; channel; channel = channel->next) {
    channel->visitors++;
    for (unsigned index = 0; channel->busy && index < channel->port_count; index++)
      serving |= is_pending(channel, index);
    channel->visitors--;
  }
  return serving;
}

ferry_status ferry_rpc_buffer_size(unsigned ports, unsigned warp_size, size_t client_size,
                                   size_t *out_size) {
  if (client_size != sizeof(struct ferry_rpc_client))
    return ferry_fail(FERRY_UNSUPPORTED,
                      "the program's RPC client has %zu bytes, and LLVM 22's has %zu; build it "
                      "with ferry or with LLVM 22's libc",
                      client_size, sizeof(struct ferry_rpc_client));
  if (ports < 1 || ports > FERRY_RPC_MAX_PORTS || warp_size < 1 || warp_size > 64)
    return ferry_fail(FERRY_INVALID, "RPC cannot have %u ports of %u lanes", ports, warp_size);
  *out_size = ports * (2 * sizeof(uint32_t) + sizeof(struct ferry_rpc_header) +
                       (size_t)warp_size * FERRY_RPC_SLOT_BYTES);
  return NULL;
}

static struct ferry_rpc_channel *take_channel(void) {
  struct ferry_rpc_channel *channel = server.channels;
  while (channel && channel->in_use)
    channel = channel->next;
  if (!channel) {
    channel = ferry_alloc(1, sizeof *channel);
    channel->next = server.channels;
    server.channels = channel;
  }
  channel->in_use = true;
  return channel;
}

ferry_status ferry_rpc_open(void *buffer, unsigned ports, unsigned warp_size, void *out_client,
                            struct ferry_rpc_channel **out_channel) {
  pthread_mutex_lock(&server.lock);
  ferry_status status = ensure_thread();
  struct ferry_rpc_channel *channel = status ? NULL : take_channel();
  pthread_mutex_unlock(&server.lock);
  FERRY_TRY(status);

  uint32_t *words = buffer;
  channel->program = (struct ferry_rpc_program){.warp_size = warp_size};
  channel->port_count = ports;
  channel->own_words = (_Atomic uint32_t *)words;
  channel->client_words = channel->own_words + ports;
  channel->headers = (struct ferry_rpc_header *)(words + 2 * ports);
  channel->packets = (char *)(channel->headers + ports);
  channel->ports = ferry_alloc(ports, sizeof(struct port));

  struct ferry_rpc_client client = {
      .port_count = ports,
      .inbox = words,
      .outbox = words + ports,
      .headers = channel->headers,
      .packets = (uint64_t *)channel->packets,
  };
  memcpy(out_client, &client, sizeof client);
  *out_channel = channel;
  return NULL;
}

void ferry_rpc_lend(struct ferry_rpc_channel *channel,
                    const struct ferry_rpc_allocator *allocator) {
  channel->program.allocator = allocator;
}

/* A client does not wait for the end of exit, so its kernel may finish first. The process must
 * still end with the device's status, and not go on to its own end. */
static void drain(struct ferry_rpc_channel *channel) {
  for (unsigned index = 0; channel->program.ending && index < channel->port_count; index++) {
    const struct ferry_rpc_header *header = &channel->headers[index];
    while (is_pending(channel, index) &&
           (header->opcode == FERRY_RPC_EXIT || header->opcode == FERRY_RPC_ABORT)) {
      serve_port(channel, index, &(struct pass){0});
      sched_yield();
    }
  }
}

void ferry_rpc_close(struct ferry_rpc_channel *channel) {
  channel->busy = 0;
  while (channel->visitors)
    ferry_word_wait(&channel->busy, 0, SPIN_NS);
  serve_channel(channel, &(struct pass){0});
  for (unsigned index = 0; index < channel->port_count; index++)
    ferry_rpc_exchange_destroy(channel->ports[index].exchange, channel->program.warp_size);
  free(channel->ports);

  pthread_mutex_lock(&server.lock);
  channel->in_use = false;
  pthread_mutex_unlock(&server.lock);
}

void ferry_rpc_busy(struct ferry_rpc_channel *channel) {
  if (!server.has_thread)
    replace_lost_thread();
  channel->busy++;
  if (!server.launched)
    server.launched = true;
  wake();
}

void ferry_rpc_idle(struct ferry_rpc_channel *channel) {
  drain(channel);
  channel->busy--;
}

bool ferry_rpc_asserted(const struct ferry_rpc_channel *channel) {
  return channel->program.asserted;
}
