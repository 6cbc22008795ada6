/* dynamic_cast and the matching of handlers, over the class descriptions of the Itanium C++ ABI
 * (2.9.5). */
#include "libc/cxx/abi.h"

/* A description points two entries into one of these, which tells its kind. Nothing calls through
 * them. They are not const, because on AMD that is another address space than compilers expect. */
#define KIND(name, length)                                                                         \
  const void *name##_kind[3] __asm__("_ZTVN10__cxxabiv1" #length "__" #name "_type_infoE") = {#name}
KIND(class, 17);
KIND(si_class, 20);
KIND(vmi_class, 21);
KIND(fundamental, 23);
KIND(pointer, 19);
KIND(pointer_to_member, 29);
KIND(function, 20);
KIND(enum, 16);
KIND(array, 17);

struct pointer_info {
  struct type_info type;
  unsigned qualifiers;
  const struct type_info *target;
};

/* A fundamental type, and the pointers to it that compilers also expect of the library. */
#define FUNDAMENTAL(code)                                                                          \
  struct type_info type_##code __asm__("_ZTI" #code) = {fundamental_kind + 2, #code};              \
  struct pointer_info pointer_##code __asm__("_ZTIP" #code) = {                                    \
      {pointer_kind + 2, "P" #code}, 0, &type_##code};                                             \
  struct pointer_info const_pointer_##code __asm__("_ZTIPK" #code) = {                             \
      {pointer_kind + 2, "PK" #code}, 1, &type_##code}

FUNDAMENTAL(v);
FUNDAMENTAL(b);
FUNDAMENTAL(w);
FUNDAMENTAL(c);
FUNDAMENTAL(a);
FUNDAMENTAL(h);
FUNDAMENTAL(s);
FUNDAMENTAL(t);
FUNDAMENTAL(i);
FUNDAMENTAL(j);
FUNDAMENTAL(l);
FUNDAMENTAL(m);
FUNDAMENTAL(x);
FUNDAMENTAL(y);
FUNDAMENTAL(n);
FUNDAMENTAL(o);
FUNDAMENTAL(f);
FUNDAMENTAL(d);
FUNDAMENTAL(e);
FUNDAMENTAL(Dn);
FUNDAMENTAL(Du);
FUNDAMENTAL(Ds);
FUNDAMENTAL(Di);

enum { IS_VIRTUAL = 1, IS_PUBLIC = 2, OFFSET_SHIFT = 8 };
struct many_bases_info {
  struct type_info type;
  unsigned flags, count;
  struct {
    const struct type_info *type;
    long offset_and_flags;
  } bases[];
};

struct part {
  char *address;
  const struct type_info *type;
  bool is_public; /* along the whole way to it */
};

/* Visits an object and all its bases, without recursion. */
enum { MAX_WAITING = 24, NULL_PAGE = 4096 };
struct walk {
  struct part waiting[MAX_WAITING];
  unsigned count;
};

static void begin_walk(struct walk *walk, void *address, const struct type_info *type) {
  walk->waiting[0] = (struct part){address, type, true};
  walk->count = 1;
}

NOINLINE static bool next_part(struct walk *walk, struct part *out_part) {
  if (!walk->count)
    return false;
  struct part part = *out_part = walk->waiting[--walk->count];
  if (part.type->vtable == si_class_kind + 2) {
    part.type = ((const struct one_base_info *)part.type)->base;
    walk->waiting[walk->count++] = part;
  } else if (part.type->vtable == vmi_class_kind + 2) {
    const struct many_bases_info *info = (const struct many_bases_info *)part.type;
    if (walk->count + info->count > MAX_WAITING)
      __ferry_panic("class %s has too many bases for dynamic_cast\n", part.type->name);
#pragma clang loop unroll(disable)
    for (unsigned index = 0; index < info->count; index++) {
      long flags = info->bases[index].offset_and_flags, offset = flags >> OFFSET_SHIFT;
      /* A null pointer that was thrown has no table to read. */
      if (flags & IS_VIRTUAL && (uintptr_t)part.address >= NULL_PAGE)
        offset = *(const long *)(*(const char **)part.address + offset);
      walk->waiting[walk->count++] = (struct part){part.address + offset, info->bases[index].type,
                                                   part.is_public && flags & IS_PUBLIC};
    }
  }
  return true;
}

/* The whole program is one module, so a type has one description. */
NOINLINE static bool has_public_part(void *object, const struct type_info *type,
                                     struct part wanted) {
  struct walk walk;
  begin_walk(&walk, object, type);
  for (struct part part; next_part(&walk, &part);)
    if (part.is_public && part.type == wanted.type && part.address == wanted.address)
      return true;
  return false;
}

/* The objects of the target type that a search has met. */
struct candidates {
  void *address;
  bool are_several, is_public;
};

static void add_candidate(struct candidates *candidates, struct part part) {
  candidates->are_several |= candidates->address && candidates->address != part.address;
  candidates->is_public |= part.is_public;
  candidates->address = part.address;
}

/* C++17 [expr.dynamic.cast] 8: a cast down if that is unique, and else one across. */
ABI(NOINLINE void *__dynamic_cast(void *address, const struct type_info *from,
                                  const struct type_info *to, long hint)) {
  (void)hint;
  const struct {
    long offset_to_top;
    const struct type_info *type;
  } *prefix = *(void **)address - sizeof *prefix;
  char *whole = (char *)address + prefix->offset_to_top;
  struct part source = {address, from, true};
  struct candidates below = {0}, across = {0};
  struct walk walk;
  begin_walk(&walk, whole, prefix->type);
  for (struct part part; next_part(&walk, &part);) {
    if (part.type != to)
      continue;
    add_candidate(&across, part);
    if (has_public_part(part.address, to, source))
      add_candidate(&below, part);
  }
  if (below.address && !below.are_several)
    return below.address;
  bool can_cross =
      across.is_public && !across.are_several && has_public_part(whole, prefix->type, source);
  return can_cross ? across.address : NULL;
}

/* Whether `base` is an unambiguous public base of `type`, or is `type`. Moves `address` to it. */
static bool find_base(const struct type_info *base, const struct type_info *type, void **address) {
  struct candidates found = {0};
  struct walk walk;
  begin_walk(&walk, *address, type);
  for (struct part part; next_part(&walk, &part);)
    if (part.type == base)
      add_candidate(&found, part);
  if (!found.is_public || found.are_several)
    return false;
  if (*address)
    *address = found.address;
  return true;
}

static bool is_pointer(const struct type_info *type) { return type->vtable == pointer_kind + 2; }

/* C++17 [except.handle] 3.3, for pointers to objects. */
static bool converts(const struct pointer_info *wanted, const struct pointer_info *thrown,
                     void **pointer) {
  enum { QUALIFIERS = 7, CONST = 1 };
  for (bool is_outermost = true;; is_outermost = false) {
    if (thrown->qualifiers & ~wanted->qualifiers & QUALIFIERS)
      return false;
    if (wanted->target == thrown->target)
      return true;
    if (is_outermost && wanted->target == &type_v)
      return thrown->target->vtable != function_kind + 2;
    if (!is_pointer(wanted->target) || !is_pointer(thrown->target))
      return is_outermost && find_base(wanted->target, thrown->target, pointer);
    /* An inner pointer may gain a qualifier only if those around it are const. */
    if (!(wanted->qualifiers & CONST))
      return false;
    wanted = (const struct pointer_info *)wanted->target;
    thrown = (const struct pointer_info *)thrown->target;
  }
}

NOINLINE bool __ferry_handler_takes(const struct type_info *wanted, void *object,
                                    const struct type_info *type, void **out_value) {
  *out_value = is_pointer(type) ? *(void **)object : object;
  if (!is_pointer(wanted))
    return find_base(wanted, type, out_value);
  if (type == &type_Dn) {
    *out_value = NULL;
    return true;
  }
  return is_pointer(type) && converts((const struct pointer_info *)wanted,
                                      (const struct pointer_info *)type, out_value);
}
