/* Finding devices, and choosing those that a program uses. */
#include "runtime/objects.h"
#include "runtime/observe.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_BACKENDS = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_platform platforms[MAX_BACKENDS];
static struct ferry_images expected; /* only their kinds and architectures stay valid */
static atomic_bool quiet;
static _Atomic(struct ferry_device *) newest_device;

typedef FERRY_LIST(struct ferry_device *) device_list;

struct ferry_device *rt_devices(void) { return newest_device; }

void ferry_devices_quiet(void) { quiet = true; }

void ferry_devices_expect(struct ferry_bytes bundle) {
  pthread_mutex_lock(&lock);
  if (!expected.count)
    ferry_status_free(ferry_images_parse(bundle, &expected));
  pthread_mutex_unlock(&lock);
}

static void model_expected_image(struct ferry_device_info *info) {
  const struct ferry_image *best = NULL;
  for (size_t i = 0; i < expected.count; i++)
    if (rt_image_rank(info, &expected.items[i]) > (best ? rt_image_rank(info, best) : 0))
      best = &expected.items[i];
  if (best) {
    info->arch = best->arch;
    info->warp_size = ferry_arch_warp_size(&best->arch);
  }
  rt_limits_model(info);
}

/* The caller holds the lock. */
static const struct ferry_platform *discover(size_t index) {
  const struct ferry_backend *backend = ferry_backends()[index];
  struct ferry_platform *platform = &platforms[index];
  if (platform->name)
    return platform;
  platform->name = backend->name;
  struct ferry_backend_devices found = {0};
  platform->problem = backend->discover(&found);
  if (!platform->problem && !found.count)
    platform->problem = ferry_fail(FERRY_UNAVAILABLE, "the driver reports no device");
  device_list devices = {0};
  for (unsigned i = 0; i < found.count && !platform->problem; i++) {
    struct ferry_device *device = ferry_alloc(1, sizeof *device);
    *device = (struct ferry_device){.backend = backend,
                                    .index = i,
                                    .info = found.items[i],
                                    .heap.lock = PTHREAD_MUTEX_INITIALIZER,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .programs_lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(device->info.id, sizeof device->info.id, "%s:%u", backend->name, i);
    device->shares_host_memory =
        rt_has(device, FERRY_CAP_HOST_MEMORY) &&
        (!rt_has(device, FERRY_CAP_CPU) || ferry_env_flag("FERRY_HOST_MEMORY"));
    if (rt_has(device, FERRY_CAP_BITCODE))
      model_expected_image(&device->info);
    FERRY_PUSH(&devices, device);
    device->next = newest_device;
    newest_device = device;
  }
  free(found.items);
  platform->devices = (struct ferry_devices){.items = devices.items, .count = devices.count};
  return platform;
}

const struct ferry_platform *ferry_platform_at(size_t index) {
  for (size_t i = 0; i <= index; i++)
    if (!ferry_backends()[i])
      return NULL;
  pthread_mutex_lock(&lock);
  const struct ferry_platform *platform = discover(index);
  pthread_mutex_unlock(&lock);
  return platform;
}

static void add_device(device_list *devices, struct ferry_device *device) {
  for (size_t i = 0; i < devices->count; i++)
    if (devices->items[i] == device)
      return;
  FERRY_PUSH(devices, device);
}

static ferry_status no_such_device(const char *name) {
  struct ferry_buffer known = {0};
  for (size_t i = 0; ferry_backends()[i]; i++)
    for (size_t j = 0; j < discover(i)->devices.count; j++)
      ferry_buffer_printf(&known, "%s%s", known.size ? ", " : "",
                          platforms[i].devices.items[j]->info.id);
  ferry_status status = ferry_fail(
      FERRY_NOT_FOUND, "there is no device '%s'; this machine has %s (see 'ferry devices')", name,
      known.size ? known.data : "none");
  ferry_buffer_free(&known);
  return status;
}

/* `name` is a back end ("cuda") or one of its devices ("cuda:1"). */
static ferry_status select_named(const char *name, bool checking, device_list *devices) {
  size_t length = strcspn(name, ":");
  for (size_t i = 0; ferry_backends()[i]; i++) {
    const struct ferry_backend *backend = ferry_backends()[i];
    if (strlen(backend->name) != length || strncasecmp(backend->name, name, length) != 0)
      continue;
    if (checking && !backend->last_resort)
      return NULL;
    const struct ferry_platform *platform = discover(i);
    if (platform->problem)
      return ferry_status_note(ferry_status_copy(platform->problem), "cannot use the device '%s'",
                               name);
    bool found = false;
    for (size_t j = 0; j < platform->devices.count; j++)
      if (!name[length] || strcasecmp(platform->devices.items[j]->info.id, name) == 0) {
        add_device(devices, platform->devices.items[j]);
        found = true;
      }
    if (found)
      return NULL;
  }
  return no_such_device(name);
}

/* Adds the devices of all real back ends, or of all others. Fails if that leaves none because a
 * set-up is broken. */
static ferry_status select_all(bool last_resort, device_list *devices) {
  const struct ferry_platform *broken = NULL;
  for (size_t i = 0; ferry_backends()[i]; i++) {
    if (ferry_backends()[i]->last_resort != last_resort)
      continue;
    const struct ferry_platform *platform = discover(i);
    for (size_t j = 0; j < platform->devices.count; j++)
      add_device(devices, platform->devices.items[j]);
    if (platform->problem &&
        (last_resort || ferry_status_code(platform->problem) != FERRY_UNAVAILABLE))
      broken = broken ?: platform;
  }
  if (devices->count || !broken)
    return NULL;
  return ferry_fail(ferry_status_code(broken->problem), "the %s back end cannot start: %s%s",
                    broken->name, ferry_status_message(broken->problem),
                    last_resort ? "" : " (FERRY_DEVICE=virtual runs on the virtual GPU instead)");
}

static ferry_status select_devices(device_list *devices) {
  /* Observers exist only on the virtual GPU, so they override a choice of hardware. */
  bool checking = ferry_observer();
  struct ferry_strings names = {0};
  ferry_strings_split(&names, ferry_env("FERRY_DEVICE") ?: "", ", \t\r\n");
  ferry_status status = NULL;
  for (size_t i = 0; i < names.count && !status; i++)
    status = select_named(names.items[i], checking, devices);
  ferry_strings_free(&names);
  if (status || devices->count)
    return status;
  if (!checking)
    FERRY_TRY(select_all(false, devices));
  if (devices->count)
    return NULL;
  if (!checking && !quiet && isatty(STDERR_FILENO))
    fputs("ferry: no GPU found; running on the virtual GPU (FERRY_DEVICE=virtual hides this)\n",
          stderr);
  FERRY_TRY(select_all(true, devices));
  return devices->count ? NULL : ferry_fail(FERRY_UNAVAILABLE, "there is no device");
}

/* An MPI launcher's word comes before
 * Slurm's, because mpirun inside a Slurm job gives all its ranks one SLURM_LOCALID. */
size_t ferry_devices_local_rank(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                                          "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"};
  for (size_t i = 0; i < FERRY_COUNT(variables); i++) {
    const char *rank = ferry_env(variables[i]);
    if (rank)
      return strtoul(rank, NULL, 10);
  }
  return 0;
}

ferry_status ferry_devices_selected(struct ferry_devices *out_devices) {
  static device_list devices;
  static ferry_status problem;
  static size_t preferred;
  pthread_mutex_lock(&lock);
  if (!devices.count && !problem) {
    problem = select_devices(&devices);
    preferred = devices.count ? ferry_devices_local_rank() % devices.count : 0;
  }
  pthread_mutex_unlock(&lock);
  *out_devices = problem ? (struct ferry_devices){0}
                         : (struct ferry_devices){devices.items, devices.count, preferred};
  return ferry_status_copy(problem);
}
