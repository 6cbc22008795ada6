/* Queues and their commands, for the runtime's own files. */
#pragma once

#include "runtime/objects.h"

/* A queue that the runtime lends to the host, which waits for each of its commands. */
enum { RT_QUEUE_OF_HOST = 1 << 16 };

typedef FERRY_LIST(uint64_t) rt_clock;

struct rt_command {
  enum { RT_LAUNCH, RT_COPY, RT_FILL, RT_WORK, RT_CALL, RT_RECORD, RT_AWAIT } kind;
  /* The back end can put it on a stream without making the caller wait. */
  bool native;
  union {
    struct {
      struct ferry_kernel *kernel;
      struct ferry_launch launch;
    };
    struct {
      union {
        struct ferry_copy copy;
        struct ferry_fill fill;
      };
      struct ferry_box box;
      bool foreign; /* a copy that is not for this queue's device to do */
    };
    struct ferry_work work;
    struct {
      void (*function)(void *);
      void *argument;
      bool tidies; /* see ferry_queue_tidy */
    };
    struct ferry_event *event; /* holds a reference */
  };
  struct ferry_order *order; /* its own; null unless the device is checked */
  struct rt_command *next;
};

struct ferry_event {
  _Atomic size_t references;
  struct ferry_queue *queue;
  uint64_t position;
  struct ferry_order *order; /* null unless the device is checked */
  /* Written when the queue reaches the event; read only after rt_queue_reach says so. */
  void *native;
  uint64_t time_ns;
  ferry_status failure;
};

struct ferry_queue {
  struct ferry_device *device;
  unsigned flags;
  _Atomic size_t references;

  /* Only the thread that set `running` uses these. */
  void *stream;
  bool stream_busy, has_kernels;
  rt_channel_list busy_channels;
  void *grid_barrier; /* null until the first cooperative launch */

  pthread_mutex_t lock;
  pthread_cond_t has_work, progressed;
  struct rt_command *first, **last;
  _Atomic uint64_t added, done;        /* counts of commands; changed only under the lock */
  bool listed;                         /* in the device's busy_queues */
  _Atomic uint64_t added_when_visited; /* by ferry_device_finish */
  bool running, has_thread, thread_asleep, destroyed, closing;
  unsigned waiters;
  pthread_t thread;
  pthread_t runner; /* the thread that set `running` */
  ferry_status failure;

  rt_queue_list sides; /* for graphs; under the lock */

  /* Only on a checked device, and under the lock of order.c. */
  uint32_t number;
  rt_clock clock;
  uint64_t given_up_on; /* the last command that rt_observe_queued did not see done */
};

/* queue.c */
/* A queue that its device does not list or count. The caller keeps the device open. */
ferry_status rt_queue_open(struct ferry_device *device, unsigned flags,
                           struct ferry_queue **out_queue);
void rt_queue_close(struct ferry_queue *queue);
struct ferry_queue *rt_queue_retain(struct ferry_queue *queue);
void rt_queue_release(struct ferry_queue *queue);
/* Runs the command now or keeps a copy of it. Gives its position, if `out_position` is not null. */
ferry_status rt_queue_submit(struct ferry_queue *queue, struct rt_command *command,
                             uint64_t *out_position);
/* Whether the commands up to `position` have run, or been handed to the stream. */
bool rt_queue_reach(struct ferry_queue *queue, uint64_t position, bool block);
/* Fails if the caller is a host function for which the queue may be waiting. */
ferry_status rt_queue_check_wait(struct ferry_queue *queue);
/* Whether they have also ended. It neither waits nor takes the queue's failure. */
bool rt_queue_has_finished(struct ferry_queue *queue, uint64_t position);
/* Takes a queue out of its device's busy_queues if it has had no work since the last call. */
void rt_queue_unlist_if_idle(struct ferry_queue *queue);
/* For a forked child, in which the queue is idle and its thread is gone. */
void rt_queue_forget_thread(struct ferry_queue *queue);
/* See ferry_backend_host.only_waits. */
bool rt_queues_only_wait(void);
/* A copy of the failure that the next wait will report. */
ferry_status rt_queue_failure(struct ferry_queue *queue);
/* Lets the RPC server sleep if the stream has run dry. */
void rt_queue_settle(struct ferry_queue *queue);

/* command.c */
/* A copy that owns all that the command points to. Release it with free. */
struct rt_command *rt_command_keep(const struct rt_command *command);
/* These two are for the thread that set `running`. */
ferry_status rt_command_run(struct ferry_queue *queue, struct rt_command *command);
ferry_status rt_stream_finish(struct ferry_queue *queue, bool block, bool *out_done);

/* event.c: the two commands. Both drop the command's reference. */
ferry_status rt_event_run_record(struct ferry_queue *queue, struct ferry_event *event);
ferry_status rt_event_run_await(struct ferry_queue *queue, struct ferry_event *event);

/* order.c. These do nothing, or give null, unless the queue's device is checked. An order is
 * released with free. */
void rt_order_open(struct ferry_queue *queue);
void rt_order_close(struct ferry_queue *queue);
/* Gives the command its place, as it is added. The caller holds the queue's lock. */
void rt_order_add(struct ferry_queue *queue, struct rt_command *command);
/* The order of all that the queue has been given so far. */
struct ferry_order *rt_order_of_queue(struct ferry_queue *queue);
/* The host has waited for `order`, which may be null. */
void rt_order_waited(const struct ferry_order *order);

/* copy.c */
/* Hand a copy or a fill to the queue's back end. */
ferry_status rt_copy_run(struct ferry_queue *queue, const struct rt_command *command);
ferry_status rt_fill_run(struct ferry_queue *queue, const struct rt_command *command);
