/* A detached task is complete when its event is fulfilled, and not before. */
#include "../conformance/openmp/expect.h"

static void holds_back_only_what_depends(void) {
  int x = 0, y = 0, order = 0;
  omp_event_handle_t event;
#pragma omp task detach(event) depend(out : x) shared(x)
  x = 1;
#pragma omp task depend(inout : x) shared(x, order)
  x = x * 10 + ++order;
#pragma omp task depend(in : x) shared(x, y)
  y = x;
  int other = 0;
#pragma omp task depend(out : other) shared(other, order)
  {
    /* This waits for no task of its parent's. */
#pragma omp taskwait
    other = ++order;
  }
#pragma omp taskwait depend(in : other)
  EXPECT(other == 1 && y == 0);
#pragma omp task depend(in : other)
  omp_fulfill_event(event);
#pragma omp taskwait
  EXPECT(x == 12 && y == 12);
}

static void ends_a_group_with_its_own_tasks(void) {
  int outer = 0, inner = 0;
  omp_event_handle_t outer_event, inner_event;
#pragma omp task detach(outer_event) depend(out : outer)
  {
  }
#pragma omp task depend(inout : outer) shared(outer)
  outer = 1;
#pragma omp taskgroup
  {
#pragma omp task shared(inner)
    {
#pragma omp task detach(inner_event) depend(out : inner)
      omp_fulfill_event(inner_event);
#pragma omp task depend(inout : inner) shared(inner)
      inner = 1;
    }
  }
  EXPECT(inner == 1 && outer == 0);
  omp_fulfill_event(outer_event);
#pragma omp task if (0) depend(in : outer) shared(outer)
  EXPECT(outer == 1);
}

static void waits_for_another_thread(void) {
  int value = 0, seen = 0, is_made = 0;
  omp_event_handle_t event;
  /* The two threads are in different waves. */
#pragma omp target parallel num_threads(65) map(value, seen, is_made, event)
  {
    if (omp_get_thread_num() == 0) {
#pragma omp task detach(event) depend(out : value)
      {
      }
#pragma omp task depend(in : value)
      seen = value;
#pragma omp atomic write seq_cst
      is_made = 1;
    } else if (omp_get_thread_num() == 64) {
      for (int ready = 0; !ready;) {
#pragma omp atomic read seq_cst
        ready = is_made;
      }
      value = 7;
      omp_fulfill_event(event);
    }
  }
  EXPECT(seen == 7);
}

int main(void) {
  int last = 0;
#pragma omp target map(last)
  {
    holds_back_only_what_depends();
#pragma omp parallel num_threads(3)
    ends_a_group_with_its_own_tasks();
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : last)
    omp_fulfill_event(event);
#pragma omp task depend(inout : last) shared(last)
    last = 1;
  }
  EXPECT(last == 1);
  waits_for_another_thread();
}
