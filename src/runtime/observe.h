/* What the runtime and the front doors tell an observer of the host (observers/observer.h). */
#pragma once

#include "observers/observer.h"
#include "support/buffer.h"

/* Null unless the checker is on. */
const struct ferry_host_observer *ferry_process_observer(void);

/* For the runtime alone, with the queue's lock held: waits a while for an operation that has been
 * left to the queue's thread. Returns whether it is done. */
struct ferry_queue;
bool rt_observe_queued(struct ferry_queue *queue, uint64_t position);

/* For the runtime alone: tells an observer what the machine code in a bundle says of its kernels.
 */
void rt_observe_bundle(struct ferry_bytes bytes);

/* A task is a piece of the host's work that is not ordered with the rest, as an OpenMP construct
 * with `nowait` is. Only the checker needs to know of it. Its operations follow what the task has
 * been made to follow and each other, whichever queue they go to. Null stands for the host. */
struct ferry_task;
struct ferry_task *ferry_process_task_create(void);
void ferry_process_task_destroy(struct ferry_task *task);
/* Puts what `task` does from now on after all that `other` has done or follows. */
void ferry_process_task_follow(struct ferry_task *task, const struct ferry_task *other);
/* Makes the calling thread's operations those of `task`. */
void ferry_process_task_enter(struct ferry_task *task);
