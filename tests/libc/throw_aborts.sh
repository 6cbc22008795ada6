#!/usr/bin/env bash
# A program with no handler of its own ends at the throw, and so does one whose handlers take none.
. "$(dirname "$0")/../lib.sh"

cat >throw.cpp <<'END'
#include <stdexcept>
#include <vector>

namespace app {
struct Tag { long padding; virtual ~Tag() {} };
struct Failure : Tag, std::runtime_error { using runtime_error::runtime_error; };
}

int main(int, char **argv) {
#ifdef HANDLER
  try {
#endif
  std::vector<char> bytes(3);
  switch (*argv[1]) {
  case 'c': throw app::Failure("it broke");
  case 'i': throw 3;
  case 'a': return bytes.at(5);
  default: bytes.resize(1ul << 50); return argv[1][0] + bytes[argv[1][1]];
  }
#ifdef HANDLER
  } catch (double) { return 1; }
#endif
}
END
for build in "--gpu=sm_90 -DHANDLER" --gpu=gfx90a; do
  ferry c++ $build throw.cpp -o throw
  exits 134 ./throw class
  has err "^terminate called after throwing an instance of 'app::Failure'$"
  has err "^  what\(\):  it broke$"
  exits 134 ./throw int
  has err "instance of 'int'"
  exits 134 ./throw at
  has err "what\(\):  vector::_M_range_check: __n \(which is 5\)"
  exits 134 ./throw memory
  has err "instance of 'std::bad_alloc'"
done
