# A link fails if its object from -dlink leaves out some device code.
. "$(dirname "$0")/../lib.sh"

for name in first second; do
  echo "__global__ void ${name}_kernel() { printf(\"$name\\n\"); }
        void $name() { ${name}_kernel<<<1, 1>>>(); cudaDeviceSynchronize(); }" >$name.cu
  ferry-nvcc -dc $name.cu
done
echo 'void first(), second(); int main() { first(), second(); }' >main.cpp
ferry c++ -c main.cpp
ar rcs libsecond.a second.o
host_link=("$llvm/clang++" main.o first.o second.o -L"$FERRY_BUILD/lib" -lferry-cuda "-Wl,-rpath,$FERRY_BUILD/lib")

ferry-nvcc -dlink first.o -o part.o
refuses 'libsecond.a\(second.o\) has device code that the object from -dlink lacks' \
  ferry-nvcc main.o first.o part.o -L. -lsecond
refuses 'undefined .*__ferry_linked_' "${host_link[@]}" part.o
[[ ! -e a.out ]] || fail "a program was left"

ferry-nvcc -dlink first.o second.o -o whole.o
"${host_link[@]}" whole.o
same "$(./a.out | xargs)" "first second"

# ferry needs no -dlink, wherever the objects are. As with nvcc, a library may come first.
ferry-nvcc -dc -Xcompiler -fPIC second.cu && ar rcs libsecond.a second.o
ferry-nvcc -shared -Wl,--no-undefined -L. -lsecond first.cu main.cpp -Xcompiler -fPIC -o libboth.so
"$llvm/clang++" ./libboth.so
same "$(./a.out | xargs)" "first second"
