#include "api/openmp/device.h"

#include "api/openmp/fortran_output.h"
#include "api/openmp/libomp.h"
#include "api/openmp/tool.h"
#include "support/alloc.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static ferry_status start_failure;
static struct ferry_omp_device *devices;
static _Atomic int device_count;
static struct ferry_omp_settings settings;
static uint32_t environment_default_device;
static bool offload_disabled, is_exiting;
static int exit_status;

static ferry_status read_number(const char *name, uint32_t low, uint32_t *out_value) {
  const char *text = ferry_env(name);
  uint64_t value;
  if (text) {
    FERRY_TRY(ferry_parse_number(name, text, low, INT32_MAX, &value));
    *out_value = value;
  }
  return NULL;
}

static ferry_status read_environment(void) {
  const char *offload = ferry_env("OMP_TARGET_OFFLOAD");
  offload_disabled = offload && !strcasecmp(offload, "disabled");
  if (offload && !offload_disabled && strcasecmp(offload, "mandatory") != 0 &&
      strcasecmp(offload, "default") != 0)
    return ferry_fail(FERRY_INVALID,
                      "OMP_TARGET_OFFLOAD is '%s'; use mandatory, disabled or default", offload);

  const char *topics = ferry_env("LIBOMPTARGET_INFO");
  if (topics) {
    char *end;
    ferry_omp_log_topics = strtoll(topics, &end, 0);
    if (*end)
      return ferry_fail(FERRY_INVALID, "LIBOMPTARGET_INFO is '%s'; use a bit mask, or -1 for all",
                        topics);
  }
  FERRY_TRY(read_number("OMP_DEFAULT_DEVICE", 0, &environment_default_device));
  FERRY_TRY(read_number("OMP_NUM_TEAMS", 1, &settings.teams));
  FERRY_TRY(read_number("OMP_TEAMS_THREAD_LIMIT", 1, &settings.team_threads));
  return read_number("LIBOMPTARGET_SHARED_MEMORY_SIZE", 0, &settings.dynamic_shared_bytes);
}

static void note_exit(int status, void *unused) {
  (void)unused;
  exit_status = status;
  is_exiting = true;
}

void ferry_omp_exit_past_libomp(void) {
  if (!is_exiting)
    return;
  fflush(NULL);
  _exit(exit_status);
}

static void start(void) {
  on_exit(note_exit, NULL);
  ferry_omp_offer_fortran_flush();
  struct ferry_devices selected;
  if ((start_failure = read_environment()) || offload_disabled ||
      (start_failure = ferry_devices_selected(&selected)))
    return;
  devices = ferry_alloc(selected.count, sizeof *devices);
  if (!ferry_env("OMP_DEFAULT_DEVICE"))
    environment_default_device = selected.preferred;
  for (int i = 0; i < (int)selected.count; i++) {
    struct ferry_omp_device *device = &devices[i];
    device->number = i;
    device->device = selected.items[i];
    device->info = ferry_device_info(device->device);
    device->wants_origins = (device->info->caps & FERRY_CAP_CHECKED) || ferry_env("FERRY_TRACE");
    pthread_mutex_init(&device->table.lock, NULL);
    pthread_cond_init(&device->table.idle, NULL);
    pthread_mutex_init(&device->spare_lock, NULL);
  }
  device_count = (int)selected.count;
}

/* A tool's start may ask for the number of devices, so this is apart from finding them. */
static void meet_tool(void) {
  ferry_omp_tool_connect(device_count);
  for (int i = 0; i < device_count; i++)
    ferry_omp_tool_device_found(i, devices[i].info->name);
}

int ferry_omp_devices_found(void) { return device_count; }

int ferry_omp_device_count(void) {
  pthread_once(&once, start);
  if (start_failure)
    ferry_omp_require(ferry_status_copy(start_failure), NULL);
  return device_count;
}

struct ferry_omp_device *ferry_omp_device_at(int number) {
  return number < ferry_omp_device_count() ? &devices[number] : NULL;
}

static void tell_libomp_the_default(void) {
  pthread_once(&once, start);
  if (!environment_default_device || !omp_set_default_device)
    return;
  FERRY_AUTO_FREE char *setting = ferry_format("OMP_DEFAULT_DEVICE=%u", environment_default_device);
  kmp_set_defaults(setting); /* for threads that the program starts itself */
  omp_set_default_device((int)environment_default_device);
}

void ferry_omp_spread_ranks(void) {
  static pthread_once_t told = PTHREAD_ONCE_INIT;
  if (ferry_devices_local_rank() && !ferry_env("OMP_DEFAULT_DEVICE"))
    pthread_once(&told, tell_libomp_the_default);
}

const struct ferry_omp_settings *ferry_omp_settings(void) { return &settings; }

ferry_status ferry_omp_routine_device(int64_t number, struct ferry_omp_device **out_device) {
  static pthread_once_t met = PTHREAD_ONCE_INIT;
  int count = ferry_omp_device_count();
  pthread_once(&met, meet_tool);
  *out_device = number >= 0 && number < count ? &devices[number] : NULL;
  if (*out_device || number == count || number == -1 || offload_disabled)
    return NULL;
  return ferry_fail(FERRY_NOT_FOUND,
                    "there is no device %" PRId64 "; the program has %d, and number %d is the host",
                    number, count, count);
}

ferry_status ferry_omp_directive_device(int64_t number, struct ferry_omp_device **out_device) {
  if (number != -1 || !ferry_omp_device_count())
    return ferry_omp_routine_device(number, out_device);
  /* Starting libomp only to ask it would take longer than all the rest of a short program. */
  bool libomp_runs = __kmpc_global_num_threads && __kmpc_global_num_threads(NULL);
  number = libomp_runs ? omp_get_default_device() : (int)environment_default_device;
  ferry_status status = ferry_omp_routine_device(number, out_device);
  return status ? ferry_status_note(status, "the default device") : NULL;
}
