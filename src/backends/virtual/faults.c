#include "backends/virtual/faults.h"

#include "backends/virtual/host_pointers.h"
#include "backends/virtual/observe.h"
#include "backends/virtual/worker.h"
#include "backends/virtual/zone.h"
#include "support/alloc.h"
#include "support/symbols.h"
#include "support/text.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
static struct sigaction previous[FERRY_COUNT(signals)];

FERRY_UNSANITISED static void pass_signal_on(int number, siginfo_t *info, void *context) {
  size_t index = 0;
  while (index + 1 < FERRY_COUNT(signals) && signals[index] != number)
    index++;
  struct sigaction action = previous[index];
  if (action.sa_handler == SIG_IGN && info->si_code <= 0)
    return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    /* A faulting instruction raises the signal again by itself, which suits a core dump best. */
    if (info->si_code <= 0 || number == SIGTRAP)
      raise(number);
    return;
  }
  if (action.sa_flags & SA_RESETHAND)
    previous[index].sa_handler = SIG_DFL;
  if (!(action.sa_flags & SA_NODEFER))
    sigaddset(&action.sa_mask, number);
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(number, info, context);
  else
    action.sa_handler(number);
}

FERRY_UNSANITISED static void on_signal(int number, siginfo_t *info, void *context) {
  if (!ferry_running || info->si_code <= 0) {
    bool mended = number == SIGSEGV && info->si_code > 0 &&
                  ferry_virtual_host_fault(info->si_addr, ferry_host_fault_place(context));
    if (!mended && number == SIGSEGV)
      ferry_zone_explain_fault(info);
    if (!mended)
      pass_signal_on(number, info, context);
    return;
  }
  struct ferry_fault fault = {.kind = FERRY_FAULT_UNREACHABLE,
                              .place = ferry_host_fault_place(context)};
  if (number == SIGSEGV || number == SIGBUS) {
    uintptr_t below_stack = (uintptr_t)ferry_running->stack - (uintptr_t)info->si_addr;
    fault.kind = below_stack <= FERRY_GUARD_SIZE ? FERRY_FAULT_STACK : FERRY_FAULT_ACCESS;
    fault.address = info->si_addr;
    fault.address_known = info->si_code != SI_KERNEL;
  }
  /* This leaves by a switch of stacks, so it does itself what returning would do. */
  pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
  ferry_fiber_fault(fault);
}

static void install(void) {
  struct sigaction action = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (size_t i = 0; i < FERRY_COUNT(signals); i++)
    sigaction(signals[i], &action, &previous[i]);
}

void ferry_faults_catch(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install);
}

static void describe_place(struct ferry_buffer *text, const char *place) {
  FERRY_AUTO_FREE char *source = place ? ferry_source_of_call(place + 1) : NULL;
  /* An offset into a file of the cache is of no use to anybody. */
  if (source && strchr(source, ':'))
    ferry_buffer_printf(text, ", at %s", source);
}

static enum ferry_code describe_cause(struct ferry_buffer *text, const struct ferry_fault *fault) {
  switch (fault->kind) {
  case FERRY_FAULT_ACCESS:
    if (fault->address_known && ferry_host_pointer_unspoiled(fault->address))
      ferry_buffer_printf(text, "bad access to host memory at %p",
                          ferry_host_pointer_unspoiled(fault->address));
    else if (fault->address_known)
      ferry_buffer_printf(text, "bad access to address %#zx", (size_t)fault->address);
    else
      ferry_buffer_printf(text, "bad access to a misaligned or impossible address");
    return FERRY_BAD_ACCESS;
  case FERRY_FAULT_STACK:
    ferry_buffer_printf(text, "stack overflow");
    return FERRY_STACK_OVERFLOW;
  case FERRY_FAULT_DEADLOCK:
    ferry_buffer_printf(text, "deadlock");
    return FERRY_TRAPPED;
  case FERRY_FAULT_NO_CALLEE:
    ferry_buffer_printf(text, "call through a pointer that names no device function");
    return FERRY_TRAPPED;
  case FERRY_FAULT_UNREACHABLE:
    ferry_buffer_printf(text, "trap at unreachable code");
    return FERRY_TRAPPED;
  default:
    ferry_buffer_printf(text, "trap");
    return FERRY_TRAPPED;
  }
}

static void advise(struct ferry_buffer *text, const struct ferry_fault *fault) {
  if (fault->kind == FERRY_FAULT_DEADLOCK)
    ferry_buffer_printf(text, "; its threads wait for each other in different barriers or warp "
                              "operations");
  else if (fault->kind == FERRY_FAULT_NO_CALLEE)
    ferry_buffer_printf(
        text,
        "; if it came from the host, OpenMP needs the function to be 'declare target indirect', or "
        "the object of a virtual call to be in a map clause under its own class");
  else if (fault->kind == FERRY_FAULT_ACCESS && ferry_host_pointer_unspoiled(fault->address))
    ferry_buffer_printf(text, "; " FERRY_HOST_MEMORY_ADVICE);
  else if (fault->kind == FERRY_FAULT_STACK)
    ferry_buffer_printf(text, "; the stack has %s, and FERRY_VIRTUAL_STACK sets a larger size",
                        ferry_size_text(fault->stack_size).text);
  else if (!fault->thread_known)
    ferry_buffer_printf(text, "; run with FERRY_VIRTUAL_TIER=fibers to find the thread");
}

ferry_status ferry_fault_status(const struct ferry_fault *fault, const char *symbol) {
  FERRY_AUTO_FREE char *kernel = ferry_demangle(symbol);
  if (fault->kind == FERRY_FAULT_NO_MEMORY)
    return ferry_fail(
        FERRY_NO_MEMORY,
        "no room for the stacks of kernel %s; raise ulimit -v or vm.max_map_count, or "
        "lower FERRY_VIRTUAL_STACK",
        kernel);
  if (fault->kind == FERRY_FAULT_CROWDED)
    return ferry_fail(FERRY_TRAPPED,
                      "deadlock in kernel %s: its %u resident blocks only wait, and the device has "
                      "no room for the blocks that have yet to start; blocks that wait for each "
                      "other must all fit at once, so launch fewer, or use a cooperative launch",
                      kernel, fault->resident);
  if (fault->kind == FERRY_FAULT_OVERDUE)
    return ferry_fail(FERRY_TRAPPED,
                      "deadlock in kernel %s: its %u resident blocks keep polling memory and none "
                      "ends, and the device has no room for the blocks that have yet to start; "
                      "launch fewer, or raise FERRY_VIRTUAL_PATIENCE if they are only slow",
                      kernel, fault->resident);
  struct ferry_buffer text = {0};
  enum ferry_code code = describe_cause(&text, fault);
  ferry_buffer_printf(&text, " in kernel %s, block (%u,%u,%u)", kernel, fault->block[0],
                      fault->block[1], fault->block[2]);
  if (fault->thread_known)
    ferry_buffer_printf(&text, ", thread (%u,%u,%u)", fault->thread[0], fault->thread[1],
                        fault->thread[2]);
  describe_place(&text, fault->place);
  advise(&text, fault);
  ferry_status status = ferry_fail(code, "%s", text.data);
  ferry_buffer_free(&text);
  return status;
}
