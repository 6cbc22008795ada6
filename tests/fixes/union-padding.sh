# A union keeps all its bytes when it is passed or returned, also those in a member's padding.
. "$(dirname "$0")/lib.sh"

cat >main.c <<'END'
union value {
  struct { char tag; long number; } tagged;
  char text[16];
};
struct outer { char first; union value second; };
__attribute__((noinline)) union value same(union value given) { return given; }
__attribute__((noinline)) struct outer wrap(union value given) { return (struct outer){1, given}; }
static union value global = {.text = "fifteen letters"};
_Static_assert(sizeof(struct outer) == 24 && _Alignof(union value) == 8, "the layout is the host's");
int main(void) { return wrap(same(global)).second.text[3] != 't'; }
END
stock "${nvidia[@]}" main.c >stock.ll
has stock.ll '^%union.value = type \{ %struct.anon \}'
has stock.ll '^define .*%union.value @same'

holds cc --gpu=sm_90 -O0 -g main.c
holds cc --gpu=gfx90a -O2 main.c

# Clang represents this kind of union by its first member, whatever the others are.
cat >offset.cpp <<'END'
struct Gap { char tag; int Gap::*offset; };
union Value { Gap gap; char text[16]; };
struct Outer { Value value; };
__attribute__((noinline)) Outer same(Outer given) { given.value.text[0]++; return given; }
int main() {
  Outer outer = {{.text = "fifteen letters"}};
  return same(outer).value.text[3] != 't' || outer.value.text[0] != 'f';
}
#ifdef VARIADIC
Outer read(__builtin_va_list list) { return __builtin_va_arg(list, Outer); }
#endif
END
for arch in sm_90 gfx90a; do holds c++ --gpu=$arch -w offset.cpp; done
refuses 'offset.cpp:10:.*put another member first' ferry c++ --gpu -w -DVARIADIC offset.cpp
