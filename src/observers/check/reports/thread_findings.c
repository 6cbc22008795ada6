#include "observers/check/reports/wording.h"

#include <inttypes.h>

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
         (first->column == second->column || access->shadow->region->range.size == access->size);
}

static const char *cause_hint(enum race_cause cause) {
  if (cause == NARROW_ATOMIC)
    return "an atomic of block scope is atomic only within its block; use the one without _block";
  if (cause == LOST_UPDATE)
    return "volatile makes nothing atomic, so one of the writes may be lost; use an atomic "
           "operation, "
           "or have all writers take one lock, with a fence after taking it and before giving it "
           "up";
  return "the wait does not cover this write; put a fence of wide enough a scope, such as "
         "__threadfence(), between the write and the flag that tells of it";
}

static const char *race_hint(const struct access *access, cell other, bool other_atomic) {
  const struct thread *thread = ferry_running_thread();
  bool openmp = ferry_is_openmp(ferry_launch_of(thread)->operation->kernel);
  bool atomic = ferry_kind_is_atomic(access->kind);
  if (ferry_order_has_heard(thread, ferry_cell_thread(other), ferry_cell_time(other)))
    return openmp
               ? "the other thread has released its access, but this one has not acquired it; add "
                 "the acquire clause to the atomic read, or a flush after it"
               : "the other thread has released its access, but this one has not acquired it; put "
                 "a "
                 "fence such as __threadfence() after the atomic read. Between blocks, a fence for "
                 "the block is too narrow";
  if (thread->used_atomics && !atomic && !other_atomic && !openmp)
    return "if an atomic is meant to order these accesses, put a fence such as __threadfence() "
           "between the first access and the atomic write that follows it";
  if (is_update(access, other))
    return openmp ? "add a reduction clause, or use '#pragma omp atomic'"
                  : "use an atomic operation, or give each thread its own element";
  if (access->kind == PLAIN_WRITE && same_line(access->place, ferry_cell_place(other)))
    return openmp ? "make the variable private, or give each iteration its own element"
                  : "let only one thread write, or give each thread its own element";
  if (!ferry_block_ran_at(thread->block, ferry_cell_time(other)) && access->shadow->is_shared)
    return "put cluster.sync() between the two accesses";
  if (!ferry_block_ran_at(thread->block, ferry_cell_time(other)))
    return openmp ? "teams cannot wait for each other; split the target region in two"
                  : "no barrier spans blocks; split the kernel in two, or use atomics and fences";
  return openmp ? "put a barrier between the two accesses, or drop a nowait clause"
                : "put a barrier such as __syncthreads() between the two accesses";
}

void ferry_found_race(const struct access *access, size_t offset, cell other, bool other_atomic,
                      enum race_cause cause) {
  if (!ferry_may_report())
    return;
  uint32_t other_place = ferry_cell_place(other);
  bool other_writes = other & CELL_WRITES;
  if (ferry_kind_writes(access->kind) && !other_writes)
    ferry_place(other_place)->raced_first = true;
  const struct region *region = access->shadow->region;
  struct report *report =
      ferry_report_in_kernel(RULE_RACE, access->place, region->name,
                             ferry_phrase("data race in %s", ferry_say_memory(region)));
  if (!report)
    return;
  /* The same two lines often race again, the other way round. */
  ferry_report_claim(RULE_RACE, ferry_at(other_place), region->name);

  ferry_report_note(report, ferry_at(access->place), "%s of %s by %s",
                    ferry_say_access(access->kind, ferry_place(access->place)->flags),
                    ferry_say_bytes(access->size),
                    ferry_say_thread_in_kernel(ferry_running_thread()));
  enum access_kind other_kind = other_writes ? PLAIN_WRITE : PLAIN_READ;
  if (other_atomic)
    other_kind = other_writes ? ATOMIC_WRITE : ATOMIC_READ;
  const char *other_access = ferry_say_access(other_kind, ferry_place(other_place)->flags);
  ferry_report_note(report, ferry_at(other_place), "races with %s %s by %s",
                    *other_access == 'a' ? "an" : "a", other_access,
                    ferry_say_thread(ferry_block_at(ferry_runner, ferry_cell_time(other)),
                                     ferry_cell_thread(other)));
  ferry_note_region(report, "the address is", region, region->range.start + offset);
  ferry_report_hint(report, "%s",
                    cause == UNORDERED ? race_hint(access, other, other_atomic)
                                       : cause_hint(cause));
  ferry_report_publish(report);
}

static const char *say_doing(const struct thread *thread) {
  switch (thread->status) {
  case AT_BARRIER:
    return "waits at a barrier";
  case AT_CLUSTER_BARRIER:
    return "waits at its cluster's barrier";
  case AT_NAMED_BARRIER:
    return ferry_phrase("waits at named barrier %u, which %u of %" PRIu64 " threads have reached",
                        thread->source_lane, thread->block->named_arrivals[thread->source_lane],
                        thread->mask);
  case AT_WARP_OPERATION:
    return thread->mask
               ? ferry_phrase("waits at a warp operation with the mask 0x%08" PRIx64, thread->mask)
               : "waits at a warp operation";
  case EXITED:
    return "has gone round it";
  default:
    return ferry_place(thread->last_poll)->flags & FERRY_SITE_MBARRIER
               ? "waits for a phase of an mbarrier that never gets all its arrivals"
               : "waits for memory to change";
  }
}

static void note_whereabouts(struct report *report, const struct thread *thread, bool first) {
  const char *who = first ? ferry_say_thread_in_kernel(thread)
                          : ferry_say_thread(thread->block->record, thread->index);
  uint32_t place = thread->place;
  if (thread->status == EXITED)
    place = thread->last_write;
  else if (thread->status == RUNNING)
    place = thread->last_poll;
  ferry_report_note(report, ferry_at(place), "%s%s %s", first ? "" : "while ", who,
                    say_doing(thread));
}

void ferry_found_divergent_barrier(const struct thread *present, const struct thread *stranger) {
  /* The barrier with the lowest thread comes first, whichever thread was let go first. */
  if (stranger->status == AT_BARRIER && stranger->index < present->index) {
    ferry_found_divergent_barrier(stranger, present);
    return;
  }
  struct report *report = ferry_report_in_kernel(RULE_DIVERGENT_BARRIER, present->place, NULL,
                                                 "barrier that only some threads of a block reach");
  if (!report)
    return;
  if (stranger->status == AT_BARRIER)
    ferry_report_claim(RULE_DIVERGENT_BARRIER, ferry_at(stranger->place), NULL);
  note_whereabouts(report, present, true);
  note_whereabouts(report, stranger, false);
  ferry_report_hint(report, "move the barrier out of the branch or loop that differs between "
                            "threads");
  ferry_report_publish(report);
}

static const char mask_hint[] = "name exactly the lanes that make the call; __ballot_sync on the "
                                "condition, before the branch, gives that mask";

void ferry_found_absent_lane(const struct thread *present, const struct thread *absent) {
  struct report *report =
      ferry_report_in_kernel(RULE_WARP_MASK, present->place, NULL,
                             ferry_phrase("mask names lane %u, which does not make the call",
                                          absent->index % present->block->warp_size));
  if (!report)
    return;
  note_whereabouts(report, present, true);
  note_whereabouts(report, absent, false);
  ferry_report_hint(report, mask_hint);
  ferry_report_publish(report);
}

void ferry_found_unnamed_lane(const struct thread *thread, uint64_t mask) {
  struct report *report =
      ferry_report_in_kernel(RULE_WARP_MASK, thread->place, NULL,
                             ferry_phrase("mask leaves out lane %u, which makes the call",
                                          thread->index % thread->block->warp_size));
  if (!report)
    return;
  ferry_report_note(report, ferry_at(thread->place), "call with the mask 0x%08" PRIx64 " by %s",
                    mask, ferry_say_thread_in_kernel(thread));
  ferry_report_hint(report, mask_hint);
  ferry_report_publish(report);
}

void ferry_found_absent_source(uint32_t shuffle, uint32_t use) {
  struct report *report = ferry_report_in_kernel(RULE_WARP_MASK, shuffle, NULL,
                                                 "use of a value shuffled from an absent lane");
  if (!report)
    return;
  ferry_report_note(report, ferry_at(shuffle), "a shuffle reads a lane that takes no part");
  ferry_report_note(report, ferry_at(use), "the value is used by %s",
                    ferry_say_thread_in_kernel(ferry_running_thread()));
  ferry_report_hint(report, "let every lane that is read make the call, with a neutral value if it "
                            "has no work");
  ferry_report_publish(report);
}

/* A lane that `thread` waits for, else any thread of its block that is held up elsewhere. */
static const struct thread *find_counterpart(const struct thread *thread) {
  const struct block *block = thread->block;
  for (uint32_t i = 0; i < block->thread_count; i++) {
    const struct thread *other = &block->threads[i];
    bool named = (i ^ thread->index) < block->warp_size && thread->mask >> i % block->warp_size & 1;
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
  report->launch = ferry_launch_of(thread)->operation->trail;
  note_whereabouts(report, first, true);
  if (other)
    note_whereabouts(report, other, false);
  ferry_report_publish(report);
}

void ferry_found_long_wait(const struct thread *thread, unsigned seconds) {
  struct report *report = ferry_report_in_kernel(
      RULE_LONG_WAIT, thread->last_poll, NULL,
      ferry_phrase("a kernel has been waiting for %u seconds, and may never end", seconds));
  if (!report)
    return;
  note_whereabouts(report, thread, true);
  ferry_report_publish(report);
}

static const char *say_what_is_missing(const struct thread *owner, const struct async_copy *copy) {
  if (copy->mbarrier)
    return "no thread has waited for its mbarrier";
  return copy->group == owner->open_group ? "has not committed its group"
                                          : "has not waited for its group";
}

void ferry_found_early_access(const struct access *access, const struct thread *owner,
                              const struct async_copy *copy) {
  const struct region *region = access->shadow->region;
  const char *title = ferry_kind_writes(access->kind)
                          ? "write to memory that an asynchronous copy has yet to fill"
                          : "read of data that an asynchronous copy has yet to bring";
  struct report *report =
      ferry_report_in_kernel(RULE_ASYNC_COPY, access->place, region->name, title);
  if (!report)
    return;
  ferry_report_note(report, ferry_at(access->place), "%s of %s by %s",
                    ferry_say_access(access->kind, 0), ferry_say_bytes(access->size),
                    ferry_say_thread_in_kernel(ferry_running_thread()));
  ferry_report_note(report, ferry_at(copy->place), "%s has started the copy, and %s",
                    ferry_say_thread(owner->block->record, owner->index),
                    say_what_is_missing(owner, copy));
  ferry_note_region(report, "the address is", region, region->range.start + access->offset);
  ferry_report_hint(report, "%s",
                    copy->mbarrier ? "wait for the mbarrier's phase first; no other barrier waits "
                                     "for the copy"
                                   : "commit the copy and wait for its group first; other threads "
                                     "need a barrier after that wait");
  ferry_report_publish(report);
}

void ferry_found_bad_mbarrier(const struct access *access, const struct mbarrier *barrier,
                              enum mbarrier_misuse misuse) {
  static const char init_first[] =
      "let one thread initialise it, and have all wait at a barrier before they use it";
  static const char count_right[] = "initialise it with the sum of the arrivals in one phase";
  static const struct {
    const char *title, *hint;
  } texts[] = {
      [MBARRIER_NEVER_SET] = {"use of an mbarrier that has not been initialised", init_first},
      [MBARRIER_SET_IN_NO_ORDER] = {"use of an mbarrier that may not be initialised yet",
                                    init_first},
      [MBARRIER_INVALIDATED] = {"use of an mbarrier that has been invalidated", NULL},
      [MBARRIER_OVERWRITTEN] = {"use of an mbarrier that an ordinary store has overwritten", NULL},
      [MBARRIER_NO_COUNT] = {"mbarrier that expects no arrival", count_right},
      [MBARRIER_TOO_MANY_ARRIVALS] = {"more arrivals than the mbarrier's phase expects",
                                      count_right},
  };
  const struct region *region = access->shadow->region;
  struct report *report =
      ferry_report_in_kernel(RULE_MBARRIER, access->place, region->name, texts[misuse].title);
  if (!report)
    return;
  ferry_report_note(report, ferry_at(access->place), "operation by %s",
                    ferry_say_thread_in_kernel(ferry_running_thread()));
  if (barrier)
    ferry_report_note(report, ferry_at(barrier->place), "it was %s",
                      barrier->valid ? "initialised" : "invalidated");
  ferry_note_region(report, "the address is", region, region->range.start + access->offset);
  if (texts[misuse].hint)
    ferry_report_hint(report, "%s", texts[misuse].hint);
  ferry_report_publish(report);
}
