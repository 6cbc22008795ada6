// build: --gpu -O0
// build: --gpu -O2
/* Ordinary C that LLVM's GPU code generators do not take as it is. */
#include <assert.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static volatile int one = 1;

struct node {
  char tag;
  struct node *next, *previous;
};
struct node ring = {'r', &ring, &ring};
extern struct node pong;
struct node ping = {'i', &pong, NULL}, pong = {'o', &ping, &ring};
static const struct state {
  int number;
  const struct state *on[2];
} states[] = {
    {0, {&states[1], &states[0]}}, {1, {&states[0], &states[2]}}, {2, {NULL, &states[2]}}};
static struct __attribute__((packed)) tight {
  char pad;
  void *self;
} tight = {1, &tight.self};

static int order[3], constructed;
__attribute__((constructor(300))) static void late(void) { order[constructed++] = 300; }
__attribute__((constructor)) static void last(void) { order[constructed++] = 0; }
__attribute__((constructor(200))) static void early(void) {
  assert(ring.next == &ring);
  order[constructed++] = 200;
}

static void check_initialisers(void) {
  struct node *volatile at = &ping;
  assert(at->next == &pong && at->next->next == &ping && at->next->previous->next->tag == 'r');
  assert(states[one - 1].on[0]->on[one]->on[one]->number == 2);
  assert(((struct tight *volatile)&tight)->self == (char *)&tight + 1);
  assert(constructed == 3 && order[0] == 200 && order[1] == 300 && order[2] == 0);
}

static int doubled(int x) { return 2 * x; }
static int (*volatile step)(int) = doubled;

__attribute__((noinline)) static int interpret(const unsigned char *code) {
  static void *const operations[] = {&&stop, &&add, &&twice, &&add};
  int value = 0;
  goto *operations[*code++];
add:
  value += 3;
  goto *operations[*code++];
twice:
  value = step(value);
  goto *operations[*code++];
stop:
  return value;
}

__attribute__((noinline)) static int jump_by_offset(int which) {
  static const long offsets[] = {0, &&second - &&first};
  goto *(&&first + offsets[which]);
first:
  return 10;
second:
  return 20;
}

int real_function(int x) { return x + 1; }
int weak_function(int x) __attribute__((weak, alias("real_function")));
extern int absent(void) __attribute__((weak));
extern int absent_variable __attribute__((weak));

static int with_pointer(void *pointer) { return pointer != NULL; }
static int touched;
static int touch(void) { return ++touched; }
static void (*volatile sloppy)(int, int) = (void (*)(int, int))touch;
static int (*volatile by_number)(long) = (int (*)(long))with_pointer;

static int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int total = 0;
  while (count--)
    total += va_arg(list, int);
  va_end(list);
  return total;
}
static int (*volatile variadic)(int, ...) = sum;

struct wide {
  long parts[5];
};
static struct wide reverse(struct wide in) {
  return (struct wide){{in.parts[4], in.parts[3], in.parts[2], in.parts[1], in.parts[0]}};
}
static struct wide (*volatile by_value)(struct wide) = reverse;

__attribute__((noinline)) static int on_stack(int count) {
  volatile int *values = __builtin_alloca(count * sizeof *values);
  for (int i = 0; i < count; i++)
    values[i] = i;
  return values[count - 1];
}

int WARP_SZ = 3;
static volatile long tagged = (long)real_function + 1;

static void check_builtins(void) {
  int hidden = one;
  __asm__ volatile("" : "+r"(hidden)::"memory");
  __asm__ volatile("" : "+r"(hidden) : "r"(one + 1));
  __builtin___clear_cache((char *)&hidden, (char *)&hidden + 1);
  void *volatile frame = __builtin_frame_address(0);
  assert(hidden == 1 && frame && *(volatile int *)&WARP_SZ == 3);
  assert(((int (*)(int))(tagged - 1))(1) == 2);

  volatile __int128 large = (__int128)one << 100;
  volatile double real = large;
  assert(real == 0x1p100 && (__int128)real == large);
}

static void check_sloppy_formats(void) {
  char text[64];
#pragma clang diagnostic ignored "-Wformat"
  snprintf(text, sizeof text, "%d %% %*d %ld %.1f %u", sizeof(int), sizeof(short), 7, -one, 0.5,
           9L);
  assert(strcmp(text, "4 %  7 -1 0.5 9") == 0);
}

int main(void) {
  check_builtins();
  check_sloppy_formats();
  check_initialisers();
  assert(interpret((unsigned char[]){one, 2, 3, 2, 0}) == 18);
  assert(jump_by_offset(one) == 20 && jump_by_offset(one - 1) == 10);
  assert(weak_function(one) == 2 && !absent && !&absent_variable);
  sloppy(1, 2);
  assert(touched == 1 && by_number(8) == 1 && variadic(3, 1, 2, 3) == 6);
  assert(by_value((struct wide){{1, 2, 3, 4, 5}}).parts[0] == 5);
  assert(on_stack(one * 40) == 39);
}
