/* The part of the address space that holds the virtual GPU's memory. It lies far from the program's
 * own, so a pointer that has been moved out of its allocation still looks like the device's.
 *
 * Where the CPU has protection keys, device memory has one, which a thread holds only while it runs
 * a kernel or a copy. The host's own accesses then fault, as they do with a GPU. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

enum { FERRY_HUGE_PAGE = 2 << 20 };

/* `size` is a multiple of FERRY_HUGE_PAGE, and so is the result. Null if there is no room. */
void *ferry_zone_map(size_t size, bool device_only, bool sparse);
void ferry_zone_unmap(void *start);
/* False also where the system has put some of the memory elsewhere, as a sanitizer may. */
bool ferry_zone_excludes(const void *address);

/* Bracket a thread's use of device memory. The first gives what to pass to the second. */
int ferry_zone_enter(void);
void ferry_zone_leave(int rights);
/* Lets every thread use device memory from now on. */
void ferry_zone_open(void);
/* For the handler of SIGSEGV: prints why, if the host has touched device memory. */
void ferry_zone_explain_fault(const siginfo_t *info);
