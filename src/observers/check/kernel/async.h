/* Asynchronous copies to shared memory. The virtual GPU makes one at once, so the checker keeps its
 * bytes undefined until it has been waited for. Then it lands. */
#pragma once

#include "observers/check/kernel/threads.h"

void ferry_async_start(struct thread *thread, struct async_copy copy);
void ferry_async_commit(void);
void ferry_async_await(uint32_t kept);
void ferry_async_land_all(struct thread *thread);
/* For an access to undefined shared memory. Returns whether a copy is on its way there, and reports
 * it. */
bool ferry_async_check_access(const struct access *access);

/* The three steps of a wait through an mbarrier: a thread hands its copies to it, its phase ends,
 * and some thread sees that. */
void ferry_async_hand_over(struct thread *thread, uintptr_t mbarrier);
void ferry_async_complete(struct block *block, uintptr_t mbarrier);
void ferry_async_land_complete(struct block *block, uintptr_t mbarrier);
