. "$(dirname "$0")/../lib.sh"

cat >tool.c <<'EOF'
#include <omp-tools.h>
#include <stdio.h>
static void on_device(int device, const char *type, ompt_device_t *handle,
                      ompt_function_lookup_t lookup, const char *documentation) {
  printf("device %d, ", device);
}
static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                      const void *caller) {
  if (endpoint == ompt_scope_begin)
    target->value = 70 + kind;
  printf("%s %d, ", endpoint == ompt_scope_begin ? "begin" : "end", (int)target->value);
}
static void on_data(ompt_id_t target, ompt_id_t operation, ompt_target_data_op_t kind, void *from,
                    int from_device, void *to, int to_device, size_t size, const void *caller) {
  static const char *const names[] = {"", "alloc", "to", "from", "delete"};
  printf("%s %d>%d %zu, ", names[kind], from_device, to_device, size);
}
static void on_submit(ompt_id_t target, ompt_id_t operation, unsigned teams) {
  printf("%u teams, ", teams);
}
static int start(ompt_function_lookup_t lookup, int host, ompt_data_t *data) {
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  set(ompt_callback_device_initialize, (ompt_callback_t)on_device);
  set(ompt_callback_target_emi, (ompt_callback_t)on_target);
  set(ompt_callback_target_data_op, (ompt_callback_t)on_data);
  set(ompt_callback_target_submit, (ompt_callback_t)on_submit);
  return 1;
}
static void finish(ompt_data_t *data) {}
ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {start, finish};
  return &tool;
}
EOF
cat >program.c <<'EOF'
#include <omp.h>
int main(void) {
  int values[5] = {0};
#pragma omp target teams distribute num_teams(3) map(values)
  for (int i = 0; i < 5; i++)
    values[i]++;
  void *memory = omp_target_alloc(8, 0);
  omp_target_memcpy(values, memory, 8, 0, 0, omp_get_initial_device(), 0);
  omp_target_free(memory, 0);
}
EOF

events='device 0, begin 71, alloc 1>0 20, to 1>0 20, 3 teams, from 0>1 20, delete 0>1 0, end 71, '
events+='alloc 1>0 8, from 0>1 8, delete 0>1 0, '
ferry cc -fopenmp -c program.c
ferry cc -fopenmp program.o tool.c -o linked
same "$(./linked)" "$events"

ferry cc -shared -fPIC tool.c -o tool.so
ferry cc -fopenmp program.o -o alone
same "$(./alone)" ''
same "$(OMP_TOOL_LIBRARIES=$PWD/tool.so ./alone)" "$events"
