// build: -fopenmp -O1
/* The host's routines for devices and their memory. */
#include "expect.h"

#include <string.h>

static int device, host;

static void numbers_devices(void) {
  int number, count, initial, on_host;
#pragma omp target map(from : number, count, initial, on_host)
  {
    number = omp_get_device_num();
    count = omp_get_num_devices();
    initial = omp_get_initial_device();
    on_host = omp_is_initial_device();
  }
  EXPECT(number == device && count == omp_get_num_devices() && initial == host && !on_host);
#pragma omp target map(from : on_host) device(host)
  on_host = omp_is_initial_device();
  EXPECT(on_host);
  EXPECT(omp_get_device_from_uid(omp_get_uid_from_device(device)) == device);
  EXPECT(omp_get_device_from_uid("no such") == omp_invalid_device);
}

static void copies_and_associates(void) {
  char text[8] = "abcdefg", back[8];
  char *memory = omp_target_alloc(16, device);
  EXPECT(memory && omp_target_is_accessible(memory, 16, device));
  EXPECT(omp_target_memset(memory, '-', 16, device) == memory);
  EXPECT(!omp_target_memcpy(memory, text, 3, 9, 2, device, host));
  EXPECT(!omp_target_associate_ptr(back, memory, 8, 8, device));
  EXPECT(omp_get_mapped_ptr(back + 1, device) == memory + 9);
#pragma omp target map(always, from : back)
  back[7] = 0;
  EXPECT(!strcmp(back, "-cde---"));
  EXPECT(!omp_target_disassociate_ptr(back, device) && !is_present(back));
  omp_target_free(memory, device);
}

static void copies_rectangles_in_order(void) {
  int from[3][4][5], back[2][2][3] = {0};
  for (int i = 0; i < 60; i++)
    from[i / 20][i / 5 % 4][i % 5] = i;
  int *memory = omp_target_alloc(sizeof back, device);
  size_t volume[] = {2, 2, 3}, zero[] = {0, 0, 0}, offsets[] = {1, 2, 1}, sizes[] = {3, 4, 5};
  EXPECT(omp_target_memcpy_rect(0, 0, 0, 0, 0, 0, 0, 0, 0, device, host) >= 3);

  omp_depend_t order;
#pragma omp depobj(order) depend(inout : memory)
  EXPECT(omp_target_memset_async(memory, 1, sizeof back, device, 1, &order) == memory);
  EXPECT(!omp_target_memcpy_rect_async(memory, from, sizeof(int), 3, volume, zero, offsets, volume,
                                       sizes, device, host, 1, &order));
#pragma omp target is_device_ptr(memory) nowait depend(inout : memory)
  memory[0] = -memory[0];
  EXPECT(!omp_target_memcpy_async(back, memory, sizeof back, 0, 0, host, device, 1, &order));
#pragma omp taskwait
#pragma omp depobj(order) destroy
  EXPECT(back[0][0][0] == -31 && back[0][1][2] == 38 && back[1][1][0] == 56);

  EXPECT(!omp_target_memcpy_rect(from, memory, sizeof(int), 3, volume, zero, zero, sizes, volume,
                                 host, device));
  EXPECT(from[1][1][2] == 58 && from[1][1][3] == 28);
  omp_target_free(memory, device);
}

static void allocates_pinned_memory(void) {
  int *shared = omp_alloc(sizeof *shared, llvm_omp_target_host_mem_alloc);
  *shared = 1;
#pragma omp target is_device_ptr(shared)
  ++*shared;
  EXPECT(*shared == 2);
  omp_free(shared, llvm_omp_target_host_mem_alloc);
}

static void makes_interop_objects(void) {
  omp_interop_t object = omp_interop_none;
  int value = 0, result;
#pragma omp target nowait map(value) depend(out : value)
  value = 1;
#pragma omp interop init(targetsync : object) depend(in : value)
  EXPECT(value == 1);
  EXPECT(omp_get_interop_int(object, omp_ipr_device_num, &result) == device);
  EXPECT(result == omp_irc_success && omp_get_interop_str(object, omp_ipr_vendor_name, NULL));
  omp_get_interop_int(object, omp_ipr_vendor_name, &result);
  EXPECT(result == omp_irc_type_str);
#pragma omp interop use(object)
#pragma omp interop destroy(object)
  EXPECT(object == omp_interop_none);
#pragma omp taskwait
}

int main(void) {
  device = omp_get_default_device();
  host = omp_get_initial_device();
  numbers_devices();
  copies_and_associates();
  copies_rectangles_in_order();
  allocates_pinned_memory();
  makes_interop_objects();
}
