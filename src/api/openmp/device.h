/* OpenMP's devices, their numbers, and the settings that come from the environment. */
#pragma once

#include "api/openmp/table.h"
#include "runtime/runtime.h"

struct ferry_omp_construct;

struct ferry_omp_device {
  int number;
  struct ferry_device *device;
  const struct ferry_device_info *info;
  bool wants_origins;               /* the checker or a trace will read them */
  _Atomic bool offered_host_memory; /* omp_target_is_accessible has said that kernels may use it */
  struct ferry_omp_table table;
  /* The state of the library list when its variables were last put in the table. */
  _Atomic uint64_t library_generation;
  pthread_mutex_t spare_lock;
  struct ferry_omp_construct *spare_constructs;
};

struct ferry_omp_settings {
  uint32_t teams, team_threads; /* OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT; 0 if unset */
  uint32_t dynamic_shared_bytes;
};

/* The first of these calls finds the devices, and ends the program if that fails. */
int ferry_omp_device_count(void);
struct ferry_omp_device *ferry_omp_device_at(int number);
const struct ferry_omp_settings *ferry_omp_settings(void);
/* 0 before that. */
int ferry_omp_devices_found(void);

/* Gives each rank of a parallel job a different default device, unless OMP_DEFAULT_DEVICE is set.
 * libomp keeps that number and must have it before main, so ranks but the first look for devices
 * that early. */
void ferry_omp_spread_ranks(void);

/* If `exit` is running, ends the process now with its status. Otherwise libomp's destructor would
 * wait for the thread that runs a nowait region, which may never end. */
void ferry_omp_exit_past_libomp(void);

/* Both give null for the host. In a directive -1 is the default device, and in a routine the host.
 */
ferry_status ferry_omp_directive_device(int64_t number, struct ferry_omp_device **out_device);
ferry_status ferry_omp_routine_device(int64_t number, struct ferry_omp_device **out_device);
