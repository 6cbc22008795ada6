# A large argument survives the thunk of a virtual function on AMD.
. "$(dirname "$0")/lib.sh"

cat >main.cpp <<'END'
struct Large { long items[12]; };
struct First { virtual void first() {} };
struct Second { virtual long last(Large) = 0; };
struct Both : First, Second { long last(Large given) override { return given.items[11]; } } both;
Second *volatile second = &both;
int main() { return second->last({{[11] = 42}}) != 42; }
END
stock "${amd[@]}" main.cpp >stock.ll
has stock.ll 'tail call .*@_ZN4Both4lastE5Large.*byref'
holds c++ --gpu=gfx90a -w -O0 main.cpp
