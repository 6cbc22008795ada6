/* Tells the checker how `nowait` constructs are ordered. Only libomp knows their dependences and
 * the waits for them, so this is a tool in the sense of OpenMP's OMPT.
 *
 * Each such construct is a task of the runtime. All other code counts as the host, ordinary tasks
 * too, because it can synchronise in ways that are not seen here. Where this is not exact it finds
 * more order than there is, which can hide a race but never makes one up. */
#include "runtime/observe.h"
#include "support/alloc.h"
#include "support/table.h"

#include <dlfcn.h>
#include <omp-tools.h>
#include <pthread.h>

/* What the tasks that have ended did, by how they depended on one address. */
struct variable {
  struct ferry_task *readers, *writers;
  bool used_by_host;
};

struct dependence {
  struct variable *variable;
  bool writes;
};

/* Ordinary tasks have a record only if they have dependences. */
struct record {
  struct ferry_task *task; /* null for an ordinary one */
  FERRY_LIST(struct dependence) dependences;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_table variables;
static struct ferry_task *ended; /* follows every construct that has */
static bool used_all_memory;     /* some task has depended on omp_all_memory */

/* Constructs without dependences take turns in the program's order, so that each run is the same.
 * One may be waiting for the next, so the wait is short, and is not tried again once it has failed
 * for a construct that nothing even started. */
enum { TURN_SECONDS = 2 };
static pthread_cond_t turn_ended = PTHREAD_COND_INITIALIZER;
static const struct record *turn;
static bool turn_started, gave_up_turns;

static void take_turn(const struct record *record) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += TURN_SECONDS;
  pthread_mutex_lock(&lock);
  for (int late = 0; turn && !gave_up_turns && !late;)
    late = pthread_cond_timedwait(&turn_ended, &lock, &deadline);
  gave_up_turns |= turn && !turn_started;
  turn = record;
  turn_started = false;
  pthread_mutex_unlock(&lock);
}

static void on_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *data, int flags,
                      int has_dependences, const void *caller) {
  (void)parent, (void)frame, (void)caller;
  bool deferred = flags & ompt_task_target && !(flags & ompt_task_undeferred);
  struct record *record = deferred || has_dependences ? ferry_alloc(1, sizeof *record) : NULL;
  if (deferred) {
    record->task = ferry_process_task_create();
    ferry_process_task_follow(record->task, NULL);
    take_turn(has_dependences ? NULL : record);
  }
  data->ptr = record;
}

static struct variable *find_variable(const void *address) {
  struct variable *variable = ferry_table_get(&variables, (const void *)&address, sizeof address);
  if (!variable) {
    variable = ferry_alloc(1, sizeof *variable);
    variable->readers = ferry_process_task_create();
    variable->writers = ferry_process_task_create();
    ferry_table_put(&variables, (const void *)&address, sizeof address, variable);
  }
  return variable;
}

static void on_dependences(ompt_data_t *data, const ompt_dependence_t *dependences, int count) {
  struct record *record = data->ptr;
  pthread_mutex_lock(&lock);
  for (int i = 0; record && i < count; i++) {
    ompt_dependence_type_t type = dependences[i].dependence_type;
    used_all_memory |= type == ompt_dependence_type_out_all_memory ||
                       type == ompt_dependence_type_inout_all_memory;
    struct variable *variable = find_variable(dependences[i].variable.ptr);
    variable->used_by_host |= !record->task;
    FERRY_PUSH(&record->dependences,
               (struct dependence){variable, type != ompt_dependence_type_in});
  }
  pthread_mutex_unlock(&lock);
}

/* libomp starts a task only when those that it depends on have ended. */
static void follow_dependences(const struct record *record) {
  for (size_t i = 0; i < record->dependences.count; i++) {
    const struct dependence *each = &record->dependences.items[i];
    ferry_process_task_follow(record->task, each->variable->writers);
    if (each->writes)
      ferry_process_task_follow(record->task, each->variable->readers);
    if (each->variable->used_by_host || used_all_memory)
      ferry_process_task_follow(record->task, NULL);
  }
  if (used_all_memory)
    ferry_process_task_follow(record->task, ended);
}

static void end_task(ompt_data_t *data) {
  struct record *record = data->ptr;
  data->ptr = NULL;
  for (size_t i = 0; record->task && i < record->dependences.count; i++) {
    const struct dependence *each = &record->dependences.items[i];
    ferry_process_task_follow(each->writes ? each->variable->writers : each->variable->readers,
                              record->task);
  }
  if (record->task) {
    ferry_process_task_follow(ended, record->task);
    ferry_process_task_destroy(record->task);
  }
  if (record == turn) {
    turn = NULL;
    pthread_cond_broadcast(&turn_ended);
  }
  free(record->dependences.items);
  free(record);
}

static void on_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
  const struct record *record = next ? next->ptr : NULL;
  bool ends = status != ompt_task_switch && status != ompt_task_yield &&
              status != ompt_task_early_fulfill && status != ompt_task_late_fulfill;
  pthread_mutex_lock(&lock);
  /* A taskwait with dependences shows as a task that ends without having started. */
  if (status == ompt_taskwait_complete && prior && prior->ptr)
    follow_dependences(prior->ptr);
  if (ends && prior && prior->ptr)
    end_task(prior);
  if (record && !ends) {
    follow_dependences(record);
    turn_started |= record == turn;
  }
  pthread_mutex_unlock(&lock);
  if (next)
    ferry_process_task_enter(record ? record->task : NULL);
}

/* A barrier, a taskwait or the end of a taskgroup. */
static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *caller) {
  (void)kind, (void)parallel, (void)task, (void)caller;
  if (endpoint == ompt_scope_end)
    ferry_process_task_follow(NULL, ended);
}

static int initialise(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *data) {
  (void)initial_device, (void)data;
  ended = ferry_process_task_create();
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  set(ompt_callback_task_create, (ompt_callback_t)on_create);
  set(ompt_callback_dependences, (ompt_callback_t)on_dependences);
  set(ompt_callback_task_schedule, (ompt_callback_t)on_schedule);
  set(ompt_callback_sync_region, (ompt_callback_t)on_wait);
  return true;
}

static void finalise(ompt_data_t *data) { (void)data; }

/* libomp asks the first library that has this name, so a user's tool must be given its turn. */
ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {.initialize = initialise, .finalize = finalise};
  if (ferry_process_observer())
    return &tool;
  typeof(ompt_start_tool) *next = dlsym(RTLD_NEXT, "ompt_start_tool");
  return next ? next(version, runtime) : NULL;
}
