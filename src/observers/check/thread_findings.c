#include "observers/check/wording.h"

#include <inttypes.h>

static const char *say_access(bool atomic, bool writes) {
  return atomic ? writes ? "atomic write" : "atomic read" : writes ? "write" : "read";
}

static bool same_line(uint32_t a, uint32_t b) {
  const struct ferry_source_frame *first = ferry_place(a)->frame, *second = ferry_place(b)->frame;
  return first->line == second->line && first->file == second->file &&
         first->function == second->function;
}

/* Whether the two accesses look like the halves of `x += y`. */
static bool is_update(const struct access *access, cell other) {
  const struct ferry_source_frame *first = ferry_place(access->place)->frame;
  const struct ferry_source_frame *second = ferry_place(ferry_cell_place(other))->frame;
  return access->kind == PLAIN_READ && same_line(access->place, ferry_cell_place(other)) &&
         (first->column == second->column || access->region->range.size == access->size);
}

static const char *race_hint(const struct access *access, cell other, bool other_atomic) {
  const struct thread *thread = ferry_checker.running;
  const struct launch *launch = thread->block->launch;
  bool openmp = ferry_is_openmp(launch), atomic = access->kind >= ATOMIC_WRITE;
  if (thread->used_atomics && !atomic && !other_atomic && !openmp)
    return "if an atomic is meant to order these accesses, put a fence such as __threadfence() "
           "between the first access and the atomic write that follows it";
  if (is_update(access, other))
    return openmp ? "add a reduction clause, or use '#pragma omp atomic'"
                  : "use an atomic operation, or give each thread its own element";
  if (access->kind == PLAIN_WRITE && same_line(access->place, ferry_cell_place(other)))
    return openmp ? "make the variable private, or give each iteration its own element"
                  : "let only one thread write, or give each thread its own element";
  if (ferry_block_at(ferry_cell_time(other)) != thread->block->record)
    return openmp ? "teams cannot wait for each other; split the target region in two"
                  : "no barrier spans blocks; split the kernel in two, or use atomics and fences";
  return openmp ? "put a barrier between the two accesses, or drop a nowait clause"
                : "put a barrier such as __syncthreads() between the two accesses";
}

void ferry_found_race(const struct access *access, size_t offset, cell other, bool other_atomic) {
  uint32_t other_place = ferry_cell_place(other);
  bool writes = access->kind == PLAIN_WRITE || access->kind == ATOMIC_WRITE;
  if (writes && !(other & CELL_WRITES))
    ferry_place(other_place)->raced_first = true;
  const struct region *region = access->region;
  if (!ferry_report_claim(RULE_RACE, ferry_at(access->place), region->name))
    return;
  /* The same two lines often race again, the other way round. */
  ferry_report_claim(RULE_RACE, ferry_at(other_place), region->name);

  struct report *report = ferry_report_open(RULE_RACE, "data race in %s", ferry_say_memory(region));
  ferry_report_note(report, ferry_at(access->place), "%s of %s by %s",
                    say_access(access->kind >= ATOMIC_WRITE, writes), ferry_say_bytes(access->size),
                    ferry_say_thread_in_kernel(ferry_checker.running));
  ferry_report_note(
      report, ferry_at(other_place), "races with a%s %s by %s", other_atomic ? "n" : "",
      say_access(other_atomic, other & CELL_WRITES),
      ferry_say_thread(ferry_block_at(ferry_cell_time(other)), ferry_cell_thread(other)));
  ferry_note_region(report, "the address is", region, region->range.start + offset);
  ferry_report_hint(report, "%s", race_hint(access, other, other_atomic));
  ferry_report_publish(report);
}

static void note_whereabouts(struct report *report, const struct thread *thread, bool first) {
  static const char *const doings[] = {
      [RUNNING] = "waits for memory to change",
      [AT_BARRIER] = "waits at a barrier",
      [AT_NAMED_BARRIER] = "waits at a named barrier",
      [AT_WARP_OPERATION] = "waits at a warp operation",
      [EXITED] = "has gone round it",
  };
  const char *who = first ? ferry_say_thread_in_kernel(thread)
                          : ferry_say_thread(thread->block->record, thread->index);
  bool masked = thread->status == AT_WARP_OPERATION && thread->mask;
  uint32_t place = thread->status == EXITED    ? thread->last_write
                   : thread->status == RUNNING ? thread->last_poll
                                               : thread->place;
  ferry_report_note(report, ferry_at(place), "%s%s %s%s", first ? "" : "while ", who,
                    doings[thread->status],
                    masked ? ferry_phrase(" with the mask 0x%08" PRIx64, thread->mask) : "");
}

void ferry_found_divergent_barrier(const struct thread *present, const struct thread *stranger) {
  /* The barrier with the lowest thread comes first, whichever thread was let go first. */
  if (stranger->status == AT_BARRIER && stranger->index < present->index) {
    ferry_found_divergent_barrier(stranger, present);
    return;
  }
  if (!ferry_report_claim(RULE_DIVERGENT_BARRIER, ferry_at(present->place), NULL))
    return;
  if (stranger->status == AT_BARRIER)
    ferry_report_claim(RULE_DIVERGENT_BARRIER, ferry_at(stranger->place), NULL);
  struct report *report =
      ferry_report_open(RULE_DIVERGENT_BARRIER, "barrier that only some threads of a block reach");
  note_whereabouts(report, present, true);
  note_whereabouts(report, stranger, false);
  ferry_report_hint(report, "move the barrier out of the branch or loop that differs between "
                            "threads");
  ferry_report_publish(report);
}

static const char mask_hint[] = "name exactly the lanes that make the call; __ballot_sync on the "
                                "condition, before the branch, gives that mask";

void ferry_found_absent_lane(const struct thread *present, const struct thread *absent) {
  if (!ferry_report_claim(RULE_WARP_MASK, ferry_at(present->place), NULL))
    return;
  struct report *report =
      ferry_report_open(RULE_WARP_MASK, "mask names lane %u, which does not make the call",
                        absent->index % present->block->launch->warp_size);
  note_whereabouts(report, present, true);
  note_whereabouts(report, absent, false);
  ferry_report_hint(report, mask_hint);
  ferry_report_publish(report);
}

void ferry_found_unnamed_lane(const struct thread *thread, uint64_t mask) {
  if (!ferry_report_claim(RULE_WARP_MASK, ferry_at(thread->place), NULL))
    return;
  struct report *report =
      ferry_report_open(RULE_WARP_MASK, "mask leaves out lane %u, which makes the call",
                        thread->index % thread->block->launch->warp_size);
  ferry_report_note(report, ferry_at(thread->place), "call with the mask 0x%08" PRIx64 " by %s",
                    mask, ferry_say_thread_in_kernel(thread));
  ferry_report_hint(report, mask_hint);
  ferry_report_publish(report);
}

void ferry_found_absent_source(uint32_t shuffle, uint32_t use) {
  if (!ferry_report_claim(RULE_WARP_MASK, ferry_at(shuffle), NULL))
    return;
  struct report *report =
      ferry_report_open(RULE_WARP_MASK, "use of a value shuffled from an absent lane");
  ferry_report_note(report, ferry_at(shuffle), "a shuffle reads a lane that takes no part");
  ferry_report_note(report, ferry_at(use), "the value is used by %s",
                    ferry_say_thread_in_kernel(ferry_checker.running));
  ferry_report_hint(report, "let every lane that is read make the call, with a neutral value if it "
                            "has no work");
  ferry_report_publish(report);
}

/* A lane that `thread` waits for, else any thread of its block that is held up elsewhere. */
static const struct thread *find_counterpart(const struct thread *thread) {
  const struct launch *launch = thread->block->launch;
  for (uint32_t i = 0; i < launch->block_threads; i++) {
    const struct thread *other = &thread->block->threads[i];
    bool named =
        (i ^ thread->index) < launch->warp_size && thread->mask >> i % launch->warp_size & 1;
    if (other->status != EXITED && (other->place != thread->place || other->mask != thread->mask) &&
        (thread->status != AT_WARP_OPERATION || named))
      return other;
  }
  return NULL;
}

void ferry_found_deadlock(const struct thread *thread) {
  const struct thread *other = find_counterpart(thread);
  if (thread->status == AT_WARP_OPERATION && other) {
    ferry_found_absent_lane(thread, other);
    return;
  }
  /* Any of the threads in this loop may have noticed. */
  const struct thread *first = thread->block->threads;
  while (first->status != thread->status || first->place != thread->place)
    first++;
  struct report *report = ferry_report_open(RULE_DEADLOCK, "deadlock: no thread can go on");
  note_whereabouts(report, first, true);
  if (other)
    note_whereabouts(report, other, false);
  ferry_report_publish(report);
}
