/* Order, asynchrony and thread safety of queues, events and memory. */
#include "check.h"
#include "runtime/runtime.h"
#include "support/thread.h"

#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 300, WORDS = 64 };

static struct ferry_devices devices;

static void pass_gate(void *gate) { sem_wait(gate); }

static void open_gate(void *gate) { sem_post(gate); }

static void work_runs_beside_the_host(void) {
  struct ferry_queue *first, *second;
  struct ferry_event *event;
  sem_t gate, arrived;
  sem_init(&gate, 0, 0);
  sem_init(&arrived, 0, 0);
  CHECK_OK(ferry_queue_create(devices.items[0], 0, &first));
  CHECK_OK(ferry_queue_create(devices.items[1], 0, &second));
  CHECK_OK(ferry_queue_call(first, pass_gate, &gate));
  CHECK_OK(ferry_queue_record(first, &event));
  CHECK_OK(ferry_queue_await(second, event));
  CHECK_OK(ferry_queue_call(second, open_gate, &arrived));
  bool done;
  uint64_t time_ns;
  CHECK_OK(ferry_queue_poll(second, &done));
  CHECK(!done);
  CHECK_OK(ferry_event_poll(event, &done, &time_ns));
  CHECK(!done && sem_trywait(&arrived) != 0);
  /* Nobody waits on a queue, and still the work gets done. */
  sem_post(&gate);
  sem_wait(&arrived);
  CHECK_OK(ferry_queue_destroy(first));
  CHECK_OK(ferry_queue_destroy(second));
  CHECK_OK(ferry_event_poll(event, &done, &time_ns));
  CHECK(done && time_ns);
  ferry_event_release(event);
}

/* Passes a number through both devices, on a queue of its own and on one that all threads share. */
static void *relay(void *shared) {
  static _Atomic uint64_t seeds;
  uint64_t seed = seeds++;
  struct ferry_queue *own;
  CHECK_OK(ferry_queue_create(devices.items[1], 0, &own));
  for (uint64_t round = 0; round < ROUNDS; round++) {
    uint64_t value = random_next(&seed), result[WORDS];
    void *near, *far;
    struct ferry_event *filled;
    CHECK_OK(
        ferry_memory_allocate(devices.items[0], FERRY_MEMORY_DEVICE, sizeof result, NULL, &near));
    CHECK_OK(
        ferry_memory_allocate(devices.items[1], FERRY_MEMORY_DEVICE, sizeof result, NULL, &far));
    CHECK_OK(ferry_queue_fill(shared, &(struct ferry_fill){.to = near,
                                                           .size = sizeof result,
                                                           .pattern = &value,
                                                           .pattern_size = sizeof value}));
    CHECK_OK(ferry_queue_record(shared, &filled));
    CHECK_OK(ferry_queue_await(own, filled));
    ferry_event_release(filled);
    CHECK_OK(ferry_queue_copy(own, far, near, sizeof result, NULL));
    CHECK_OK(ferry_queue_copy(own, result, far, sizeof result, NULL));
    if (round % 3 == 0)
      CHECK_OK(ferry_queue_finish(own));
    else if (round % 3 == 1)
      CHECK_OK(ferry_device_finish(devices.items[1]));
    else
      for (bool done = false; !done; sched_yield())
        CHECK_OK(ferry_queue_poll(own, &done));
    CHECK(result[0] == value && result[WORDS - 1] == value);
    CHECK_OK(ferry_memory_free(near, NULL));
    CHECK_OK(ferry_memory_free(far, NULL));
  }
  CHECK_OK(ferry_queue_destroy(own));
  return NULL;
}

static void threads_share_a_queue(unsigned flags) {
  struct ferry_queue *shared;
  pthread_t threads[THREADS];
  CHECK_OK(ferry_queue_create(devices.items[0], flags, &shared));
  for (int i = 0; i < THREADS; i++)
    CHECK_OK(ferry_thread_start("relay", relay, shared, &threads[i]));
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  CHECK_OK(ferry_queue_destroy(shared));
}

static void count_slowly(void *count) {
  if (++*(_Atomic int *)count == 1)
    usleep(200 * 1000);
}

static void pending_work_is_bounded(void) {
  struct ferry_queue *queue;
  _Atomic int count = 0;
  CHECK_OK(ferry_queue_create(devices.items[0], 0, &queue));
  for (int added = 1; added <= 20000; added++) {
    CHECK_OK(ferry_queue_call(queue, count_slowly, &count));
    CHECK(added - count <= 1 << 14);
  }
  CHECK_OK(ferry_queue_destroy(queue));
  CHECK(count == 20000);
}

static void memory_is_known_by_address(void) {
  struct ferry_device *device = devices.items[0];
  char *block, host[100] = {0};
  struct ferry_allocation found;
  CHECK_OK(ferry_memory_allocate(device, FERRY_MEMORY_DEVICE, 100, NULL, (void **)&block));
  CHECK(ferry_memory_find(block + 99, &found) && found.base == block && found.size == 100);
  CHECK(!ferry_memory_find(block + 100, &found) && !ferry_memory_find(host, &found));
  CHECK_FAILS(ferry_memory_copy(block + 8, host, 100, NULL), FERRY_INVALID, "8 past the end");
  CHECK_FAILS(ferry_memory_free(block + 8, NULL), FERRY_INVALID, "8 bytes into");
  CHECK(!ferry_device_reset(device));
  CHECK_OK(ferry_memory_free(block, NULL));
  CHECK_FAILS(ferry_memory_free(block, NULL), FERRY_INVALID, "already freed");
  CHECK_FAILS(ferry_memory_allocate(device, FERRY_MEMORY_DEVICE, SIZE_MAX, NULL, (void **)&block),
              FERRY_NO_MEMORY, "virtual:0");
  CHECK_OK(ferry_memory_pin(device, host + 10, 50));
  CHECK_FAILS(ferry_memory_pin(device, host, 11), FERRY_INVALID, "overlap");
  CHECK_OK(ferry_memory_unpin(host + 10));
  CHECK(ferry_device_reset(device));
}

int main(void) {
  setenv("FERRY_DEVICE", "virtual", true);
  setenv("FERRY_VIRTUAL_DEVICES", "2", true);
  CHECK_OK(ferry_devices_selected(&devices));
  CHECK(devices.count == 2);
  work_runs_beside_the_host();
  threads_share_a_queue(0);
  threads_share_a_queue(FERRY_QUEUE_EAGER);
  pending_work_is_bounded();
  memory_is_known_by_address();
  return 0;
}
