# Shows each fault in clang as it comes, and then that ferry mends it. If clang alone gets one
# right, it has changed, and that mend may be deleted.
. "$(dirname "$0")/../lib.sh"

# write_program NAME...
write_program() {
  {
    cat "$here/faults/common.h"
    for name; do cat "$here/faults/$name.h"; done
    echo 'int main(void) {'
    for name; do echo "  if (!$name()) return puts(\"$name is wrong\");"; done
    echo '}'
  } >program.cpp
}

flags=(-fopenmp -fopenmp-version=60 -g -w)
faults=()
for file in "$here"/faults/*.h; do
  name=$(basename "$file" .h)
  [[ $name == common ]] || faults+=("$name")
done

for fault in "${faults[@]}"; do
  write_program "$fault"
  # Only the checker sees a thread reach into another's stack, or follow a stored host pointer.
  check=$([[ $fault =~ team_copy|forking_method|mapper_order ]] && echo 1 || echo 0)
  if LLVM_DISABLE_SYMBOLIZATION=1 "$llvm/clang++" "${flags[@]}" --offload-arch=gfx90a -nogpulib -nogpuinc -foffload-lto \
    -fno-crash-diagnostics -c program.cpp && ferry c++ -fopenmp program.o -lm -o stock &&
    (ulimit -t 2 && FERRY_CHECK=$check ./stock); then
    fail "clang alone gets $fault right"
  fi
done

write_program "${faults[@]}"
ferry c++ "${flags[@]}" --offload-arch=gfx90a program.cpp -o amd
FERRY_CHECK=1 ./amd
ferry c++ "${flags[@]}" --offload-arch=sm_90 -O2 program.cpp -o nvidia
./nvidia
