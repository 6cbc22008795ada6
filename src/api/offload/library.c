/* olInit and olShutDown. Starting touches no driver: devices are found when first listed. */
#include "api/offload/objects.h"

#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_size_t users; /* written under `lock` */

static ol_result_t check_initialized(const struct ferry_origin *call) {
  if (atomic_load_explicit(&users, memory_order_acquire))
    return OL_SUCCESS;
  return ferry_ol_fail(call, OL_ERRC_UNINITIALIZED, "the library is not initialized; call olInit");
}

ol_result_t ferry_ol_enter(const struct ferry_origin *call) {
  OL_TRY(check_initialized(call));
  return ferry_process_enter() ? OL_SUCCESS : ferry_ol_fail_with(call, ferry_process_abandoned());
}

ol_result_t ferry_ol_leave(ol_result_t result) {
  ferry_process_leave();
  return result;
}

ol_result_t olInit(void) {
  pthread_mutex_lock(&lock);
  users++;
  pthread_mutex_unlock(&lock);
  return OL_SUCCESS;
}

ol_result_t olInitWithCodeLoc(ol_code_location_t *location) {
  (void)location;
  return olInit();
}

static ferry_status release_everything(const struct ferry_origin *call) {
  ferry_status status = ferry_ol_queues_shut_down();
  status = ferry_status_first(status, ferry_ol_events_shut_down());
  status = ferry_status_first(status, ferry_ol_devices_drain());
  status = ferry_status_first(status, ferry_ol_programs_shut_down());
  status = ferry_status_first(status, ferry_ol_memory_shut_down(call));
  ferry_ol_devices_shut_down();
  return status;
}

static ol_result_t shut_down(const struct ferry_origin *call) {
  /* Programs shut down in exit handlers, and abandoned devices have nothing to release. */
  if (!ferry_process_enter())
    return OL_SUCCESS;
  pthread_mutex_lock(&lock);
  ol_result_t result = check_initialized(call);
  if (!result && --users == 0)
    result = ferry_ol_result(call, release_everything(call));
  pthread_mutex_unlock(&lock);
  return ferry_ol_leave(result);
}

ol_result_t olShutDown(void) {
  OL_CALL(olShutDown, NULL);
  return shut_down(&call);
}

ol_result_t olShutDownWithCodeLoc(ol_code_location_t *location) {
  struct ferry_ol_place place;
  OL_CALL(olShutDown, ferry_ol_place(location, &place));
  return shut_down(&call);
}
