/* The ROCm runtime's functions that ferry calls, as X(result, symbol, parameters). This file
 * includes no types, so that a test can read it with those of hsa.h and hsa_ext_amd.h. */
#pragma once

/* clang-format off */
#define FERRY_HSA_FUNCTIONS(X) \
  X(hsa_status_t, hsa_status_string, (hsa_status_t, const char **)) \
  X(hsa_status_t, hsa_init, (void)) \
  X(hsa_status_t, hsa_system_get_info, (hsa_system_info_t, void *)) \
  X(hsa_status_t, hsa_iterate_agents, (hsa_status_t (*)(hsa_agent_t, void *), void *)) \
  X(hsa_status_t, hsa_agent_get_info, (hsa_agent_t, hsa_agent_info_t, void *)) \
  X(hsa_status_t, hsa_agent_iterate_isas, \
    (hsa_agent_t, hsa_status_t (*)(hsa_isa_t, void *), void *)) \
  X(hsa_status_t, hsa_isa_get_info_alt, (hsa_isa_t, hsa_isa_info_t, void *)) \
  X(hsa_status_t, hsa_amd_register_system_event_handler, \
    (hsa_status_t (*)(const hsa_amd_event_t *, void *), void *)) \
  X(hsa_status_t, hsa_amd_agent_iterate_memory_pools, \
    (hsa_agent_t, hsa_status_t (*)(hsa_amd_memory_pool_t, void *), void *)) \
  X(hsa_status_t, hsa_amd_memory_pool_get_info, \
    (hsa_amd_memory_pool_t, hsa_amd_memory_pool_info_t, void *)) \
  X(hsa_status_t, hsa_amd_memory_pool_allocate, \
    (hsa_amd_memory_pool_t, size_t, uint32_t, void **)) \
  X(hsa_status_t, hsa_amd_memory_pool_free, (void *)) \
  X(hsa_status_t, hsa_amd_agents_allow_access, \
    (uint32_t, const hsa_agent_t *, const uint32_t *, const void *)) \
  X(hsa_status_t, hsa_amd_memory_lock_to_pool, \
    (void *, size_t, hsa_agent_t *, int, hsa_amd_memory_pool_t, uint32_t, void **)) \
  X(hsa_status_t, hsa_amd_memory_unlock, (void *)) \
  X(hsa_status_t, hsa_amd_pointer_info, \
    (const void *, hsa_amd_pointer_info_t *, void *(*)(size_t), uint32_t *, hsa_agent_t **)) \
  X(hsa_status_t, hsa_amd_memory_async_copy, \
    (void *, hsa_agent_t, const void *, hsa_agent_t, size_t, uint32_t, const hsa_signal_t *, \
     hsa_signal_t)) \
  X(hsa_status_t, hsa_signal_create, \
    (hsa_signal_value_t, uint32_t, const hsa_agent_t *, hsa_signal_t *)) \
  X(hsa_status_t, hsa_signal_destroy, (hsa_signal_t)) \
  X(hsa_signal_value_t, hsa_signal_load_scacquire, (hsa_signal_t)) \
  X(void, hsa_signal_store_screlease, (hsa_signal_t, hsa_signal_value_t)) \
  X(hsa_signal_value_t, hsa_signal_wait_scacquire, \
    (hsa_signal_t, hsa_signal_condition_t, hsa_signal_value_t, uint64_t, hsa_wait_state_t)) \
  X(hsa_status_t, hsa_queue_create, \
    (hsa_agent_t, uint32_t, hsa_queue_type32_t, void (*)(hsa_status_t, hsa_queue_t *, void *), \
     void *, uint32_t, uint32_t, hsa_queue_t **)) \
  X(hsa_status_t, hsa_queue_inactivate, (hsa_queue_t *)) \
  X(hsa_status_t, hsa_queue_destroy, (hsa_queue_t *)) \
  X(uint64_t, hsa_queue_load_read_index_scacquire, (const hsa_queue_t *)) \
  X(uint64_t, hsa_queue_add_write_index_relaxed, (const hsa_queue_t *, uint64_t)) \
  X(hsa_status_t, hsa_amd_profiling_set_profiler_enabled, (hsa_queue_t *, int)) \
  X(hsa_status_t, hsa_amd_profiling_get_dispatch_time, \
    (hsa_agent_t, hsa_signal_t, hsa_amd_profiling_dispatch_time_t *)) \
  X(hsa_status_t, hsa_code_object_reader_create_from_memory, \
    (const void *, size_t, hsa_code_object_reader_t *)) \
  X(hsa_status_t, hsa_code_object_reader_destroy, (hsa_code_object_reader_t)) \
  X(hsa_status_t, hsa_executable_create_alt, \
    (hsa_profile_t, hsa_default_float_rounding_mode_t, const char *, hsa_executable_t *)) \
  X(hsa_status_t, hsa_executable_load_agent_code_object, \
    (hsa_executable_t, hsa_agent_t, hsa_code_object_reader_t, const char *, \
     hsa_loaded_code_object_t *)) \
  X(hsa_status_t, hsa_executable_freeze, (hsa_executable_t, const char *)) \
  X(hsa_status_t, hsa_executable_destroy, (hsa_executable_t)) \
  X(hsa_status_t, hsa_executable_get_symbol_by_name, \
    (hsa_executable_t, const char *, const hsa_agent_t *, hsa_executable_symbol_t *)) \
  X(hsa_status_t, hsa_executable_symbol_get_info, \
    (hsa_executable_symbol_t, hsa_executable_symbol_info_t, void *))
/* clang-format on */
