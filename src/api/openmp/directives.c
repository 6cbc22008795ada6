/* The entry points that clang's code calls for directives. Each blocks until its work is done:
 * `nowait` reaches them on one of libomp's helper threads, after its dependences are met. */
#include "api/openmp/construct.h"
#include "api/openmp/library.h"
#include "api/openmp/tool.h"

#include <stdio.h>

/* The compiler declares these. */
#pragma clang diagnostic ignored "-Wmissing-prototypes"

#define CALLER __builtin_return_address(0)

void __tgt_register_lib(const struct ferry_offload_descriptor *descriptor) {
  ferry_omp_library_add(descriptor);
  ferry_omp_spread_ranks();
}

void __tgt_unregister_lib(const struct ferry_offload_descriptor *descriptor) {
  if (!ferry_process_enter()) {
    ferry_omp_exit_past_libomp();
    return;
  }
  ferry_status status = ferry_omp_library_remove(descriptor);
  /* That may have been the devices' last user. If not, the next construct makes what it needs. */
  ferry_status_report(ferry_status_first(status, ferry_omp_constructs_release()));
  ferry_process_leave();
}

void __tgt_push_mapper_component(struct ferry_omp_construct *construct, void *base, void *begin,
                                 int64_t size, uint64_t type, const char *name) {
  ferry_omp_construct_add_part(construct, base, begin, size, type, name);
}

/* A mapper adds this to its parts' MAP_MEMBER_OF, whose 16 bits a long array would overflow. Only
 * whether that is zero matters here, so the parts keep their own numbers. */
int64_t __tgt_mapper_num_components(struct ferry_omp_construct *construct) {
  (void)construct;
  return 0;
}

/* Null if the directive is for the host. */
static struct ferry_omp_construct *begin(ferry_omp_location at, const void *caller, int64_t number,
                                         ompt_target_t kind,
                                         const struct ferry_omp_clauses *clauses) {
  struct ferry_omp_device *device;
  struct ferry_omp_construct *construct = NULL;
  ferry_omp_require(ferry_omp_directive_device(number, &device), at);
  if (!device)
    return NULL;
  ferry_omp_tool_construct(ompt_scope_begin, kind, device->number, caller);
  ferry_omp_require(ferry_omp_construct_begin(device, at, caller, clauses, &construct), at);
  return construct;
}

static void end(struct ferry_omp_construct *construct, ompt_target_t kind) {
  ferry_omp_tool_construct(ompt_scope_end, kind, construct->device->number, construct->caller);
  ferry_omp_construct_end(construct);
}

/* Anything but 0 has the caller run the region on the host. */
int __tgt_target_kernel(ferry_omp_location at, int64_t device, int32_t teams, int32_t threads,
                        const void *region, const struct ferry_omp_kernel_arguments *arguments) {
  (void)teams, (void)threads; /* the arguments have them too */
  if (arguments->version != FERRY_OMP_ARGUMENTS_VERSION)
    ferry_omp_require(ferry_fail(FERRY_UNSUPPORTED,
                                 "this target region passes version %u of the kernel arguments; "
                                 "build it with clang 22",
                                 arguments->version),
                      at);
  struct ferry_omp_clauses clauses = {
      (int32_t)arguments->count, arguments->bases, arguments->begins, arguments->sizes,
      arguments->types,          arguments->names, arguments->mappers};
  ompt_target_t kind = arguments->flags & KERNEL_NOWAIT ? ompt_target_nowait : ompt_target;
  struct ferry_omp_construct *construct = begin(at, CALLER, device, kind, &clauses);
  if (!construct)
    return 1;
  ferry_omp_require(ferry_omp_launch(construct, region, arguments), at);
  end(construct, kind);
  return 0;
}

int __tgt_target_kernel_nowait(ferry_omp_location at, int64_t device, int32_t teams,
                               int32_t threads, const void *region,
                               const struct ferry_omp_kernel_arguments *arguments) {
  return __tgt_target_kernel(at, device, teams, threads, region, arguments);
}

static ferry_status enter_data(struct ferry_omp_construct *construct, void **bases) {
  FERRY_TRY(ferry_omp_enter(construct));
  for (size_t i = 0; i < construct->items.count; i++) {
    const struct ferry_omp_item *item = &construct->items.items[i];
    if (item->type & MAP_RETURN_ADDRESS)
      bases[item->clause] = item->device_base;
  }
  return NULL;
}

/* The nowait forms have four more parameters, for dependences that clang has already dealt with. */
#define DEFINE_ENTRY_POINT(name, kind, items, step)                                                \
  void name(ferry_omp_location at, int64_t device, int32_t count, void **bases, void **begins,     \
            const int64_t *sizes, const uint64_t *types, const char *const *names,                 \
            ferry_omp_mapper *const *mappers) {                                                    \
    struct ferry_omp_clauses clauses = {count, bases, begins, sizes, types, names, mappers};       \
    struct ferry_omp_construct *construct = begin(at, CALLER, device, kind, items);                \
    if (!construct)                                                                                \
      return;                                                                                      \
    ferry_omp_require(step, at);                                                                   \
    end(construct, kind);                                                                          \
  }

/* The short forms have no source location, names or mappers. Clang does not call them. */
#define DEFINE_SHORT_FORMS(name)                                                                   \
  void name(int64_t device, int32_t count, void **bases, void **begins, const int64_t *sizes,      \
            const uint64_t *types) {                                                               \
    name##_mapper(NULL, device, count, bases, begins, sizes, types, NULL, NULL);                   \
  }                                                                                                \
  void name##_nowait(int64_t device, int32_t count, void **bases, void **begins,                   \
                     const int64_t *sizes, const uint64_t *types) {                                \
    name##_nowait_mapper(NULL, device, count, bases, begins, sizes, types, NULL, NULL);            \
  }

#define DEFINE_DATA_DIRECTIVE(name, kind, items, step)                                             \
  DEFINE_ENTRY_POINT(__tgt_target_data_##name##_mapper, kind, items, step)                         \
  DEFINE_ENTRY_POINT(__tgt_target_data_##name##_nowait_mapper, kind##_nowait, items, step)         \
  DEFINE_SHORT_FORMS(__tgt_target_data_##name)

DEFINE_DATA_DIRECTIVE(begin, ompt_target_enter_data, &clauses, enter_data(construct, bases))
DEFINE_DATA_DIRECTIVE(end, ompt_target_exit_data, &clauses, ferry_omp_exit(construct, false))
DEFINE_DATA_DIRECTIVE(update, ompt_target_update, NULL, ferry_omp_update(construct, &clauses))

/* Returns whether there is such a device. */
int __tgt_print_device_info(int64_t number) {
  const struct ferry_omp_device *device =
      number >= 0 && number <= INT32_MAX ? ferry_omp_device_at((int)number) : NULL;
  if (device)
    printf("Device %d: %s (%s, %s), with %u compute units\n", device->number, device->info->name,
           device->info->id, ferry_arch_name(&device->info->arch).text,
           device->info->compute_units);
  return device != NULL;
}

void __tgt_register_requires(int64_t requirements) { ferry_omp_library_require(requirements); }

/* The runtime starts when it is first used, and a device closes when its last library goes. */
void __tgt_rtl_init(void) {}
void __tgt_rtl_deinit(void) {}

/* No entry point returns before its work is done, so no task has any pending. */
void __tgt_target_nowait_query(void **pending) { *pending = NULL; }

static int refuse_replay(void) {
  return ferry_status_report(ferry_fail(
      FERRY_UNSUPPORTED, "recording and replaying OpenMP kernels is not supported; to study a "
                         "kernel without a GPU, run its program on the virtual GPU"));
}

int __tgt_activate_record_replay(void) { return refuse_replay(); }
int __tgt_target_kernel_replay(void) { return refuse_replay(); }

void __tgt_init_all_rtls(void) { ferry_omp_device_count(); }

void __tgt_set_info_flag(uint32_t topics) {
  ferry_omp_device_count(); /* which reads LIBOMPTARGET_INFO */
  ferry_omp_log_topics = topics;
}
