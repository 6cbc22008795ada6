# A crash of clang gives the line and a way out, and neither a stack dump nor a file.
. "$(dirname "$0")/lib.sh"

printf 'int before;\nint main() {\n#pragma clang __debug %s\n}\n' crash >crash.cpp
printf 'int before;\nint main() {\n#pragma clang __debug %s\n}\n' llvm_fatal_error >fatal.cpp
if stock crash.cpp >stock.log 2>&1; then fail "clang did not crash"; fi
has stock.log 'Stack dump'

for mode in --gpu -fopenmp -xcuda; do
  for file in crash fatal; do
    refuses "^$file.cpp:[23]:[0-9]+: error: clang 22 failed on this code" ferry c++ $mode -c $file.cpp
    has err 'write the construct in another way'
    lacks err 'Stack dump|PLEASE'
  done
done
same "$(echo crash* fatal*)" "crash.cpp fatal.cpp"
