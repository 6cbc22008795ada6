/* cp.async and mbarrier. The virtual GPU makes an asynchronous copy at once, so the checker keeps
 * its bytes undefined until the thread has waited for it. */
#pragma once

#include "observers/check/kernel/threads.h"

void ferry_async_start(struct thread *thread, struct async_copy copy);
void ferry_async_commit(void);
void ferry_async_await(uint32_t kept);
void ferry_async_land_all(struct thread *thread);
/* For a read of undefined shared memory. Returns whether a copy is on its way there, and reports
 * it. */
bool ferry_async_check_read(const struct access *read);

/* Before and after an operation whose site has one of the mbarrier flags. */
void ferry_mbarrier_before(const struct open_atomic *operation);
void ferry_mbarrier_after(const struct open_atomic *operation);
