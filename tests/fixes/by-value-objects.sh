# An object with a copy constructor is passed by address, not as a copy of its bits.
# random-calls-agree.sh tries many more shapes, in every mode.
. "$(dirname "$0")/lib.sh"

cat >anchored.h <<'END'
struct Anchored {
  Anchored *self = this;
  Anchored() = default;
  Anchored(const Anchored &) {}
};
inline bool is_in_place(Anchored given) { return given.self == &given; }
inline bool check() { return is_in_place(Anchored()); }
END
echo 'int main() { return !check(); }' >main.cpp
stock "${nvidia[@]}" -include anchored.h main.cpp >stock.ll
has stock.ll 'is_in_place.*byval'

holds c++ --gpu=sm_90 -include anchored.h main.cpp
ferry c++ --gpu=sm_90 -x c++-header anchored.h -o anchored.pch
holds c++ --gpu=sm_90 -include-pch anchored.pch main.cpp
