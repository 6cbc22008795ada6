/* A handler runs only for the device's own `raise`: no signal from outside can reach a kernel. */
#include "libc/stdio/buffers.h"

#include <signal.h>

static struct sigaction actions[NSIG];
static uint32_t lock;

static bool is_signal(int number) { return number > 0 && number < NSIG; }

int sigaction(int number, const struct sigaction *action, struct sigaction *out_old) {
  if (!is_signal(number) || (action && (number == SIGKILL || number == SIGSTOP)))
    return fail(EINVAL);
  struct sigaction old;
  WITH_LOCK (&lock) {
    old = actions[number];
    if (action)
      actions[number] = *action;
  }
  if (out_old)
    *out_old = old;
  return 0;
}

/* The stack is only remembered. It is for handlers of a stack overflow, which no kernel survives.
 */
int sigaltstack(const stack_t *stack, stack_t *out_old) {
  static stack_t current = {.ss_flags = SS_DISABLE};
  if (stack && stack->ss_flags & ~(SS_DISABLE | SS_ONSTACK))
    return fail(EINVAL);
  bool disables = stack && stack->ss_flags & SS_DISABLE;
  if (stack && !disables && stack->ss_size < MINSIGSTKSZ)
    return fail(ENOMEM);
  stack_t old;
  WITH_LOCK (&lock) {
    old = current;
    if (stack)
      current =
          disables ? (stack_t){.ss_flags = SS_DISABLE} : (stack_t){stack->ss_sp, 0, stack->ss_size};
  }
  if (out_old)
    *out_old = old;
  return 0;
}

__sighandler_t signal(int number, __sighandler_t handler) {
  struct sigaction old;
  if (sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &old))
    return SIG_ERR;
  return old.sa_handler;
}

int raise(int number) {
  struct sigaction action;
  if (sigaction(number, NULL, &action) || action.sa_handler == SIG_DFL) {
    settle(NULL);
    return (int)rpc_ask(FERRY_RPC_RAISE, number, 0, 0);
  }
  if (action.sa_handler == SIG_IGN)
    return 0;
  if (action.sa_flags & SA_RESETHAND)
    signal(number, SIG_DFL);
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(number, &(siginfo_t){.si_signo = number, .si_code = SI_TKILL}, NULL);
  else
    action.sa_handler(number);
  return 0;
}

int sigemptyset(sigset_t *set) {
  *set = (sigset_t){0};
  return 0;
}

int sigfillset(sigset_t *set) {
  *set = (sigset_t){{UINT64_MAX}};
  return 0;
}

static uint64_t bit_of(int number) { return 1ull << (number - 1); }

int sigaddset(sigset_t *set, int number) {
  if (!is_signal(number))
    return fail(EINVAL);
  set->__bits[0] |= bit_of(number);
  return 0;
}

int sigdelset(sigset_t *set, int number) {
  if (!is_signal(number))
    return fail(EINVAL);
  set->__bits[0] &= ~bit_of(number);
  return 0;
}

int sigismember(const sigset_t *set, int number) {
  return is_signal(number) ? (set->__bits[0] & bit_of(number)) != 0 : fail(EINVAL);
}
