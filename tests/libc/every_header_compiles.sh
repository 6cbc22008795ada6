#!/usr/bin/env bash
# Including a standard header is never an error.
. "$(dirname "$0")/../lib.sh"

headers=(
  algorithm any array atomic barrier bit bitset cassert ccomplex cctype cerrno cfenv cfloat
  charconv chrono cinttypes ciso646 climits clocale cmath codecvt compare complex concepts
  condition_variable coroutine csetjmp csignal cstdalign cstdarg cstdbool cstddef cstdint cstdio
  cstdlib cstring ctgmath ctime cuchar cwchar cwctype deque exception execution expected
  filesystem forward_list fstream functional future initializer_list iomanip ios iosfwd iostream
  istream iterator latch limits list locale map memory memory_resource mutex new numbers numeric
  optional ostream queue random ranges ratio regex scoped_allocator semaphore set shared_mutex
  source_location span spanstream sstream stack stacktrace stdexcept stop_token streambuf string
  string_view syncstream system_error thread tuple type_traits typeindex typeinfo unordered_map
  unordered_set utility valarray variant vector version
)
printf '#include <%s>\n' "${headers[@]}" >all.cpp
ferry c++ --gpu=sm_90 -std=c++23 -fsyntax-only all.cpp

printf '#include <%s.h>\n' assert complex ctype errno fenv float inttypes iso646 limits locale math \
  setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string \
  tgmath threads time uchar wchar wctype >all.c
ferry cc --gpu=gfx90a -std=c17 -pedantic-errors -fsyntax-only all.c
