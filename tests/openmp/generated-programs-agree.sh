# Programs from generate.py print what their host builds print.
. "$(dirname "$0")/../lib.sh"
. "$here/../generated.sh"

compare_generated "$here/generate.py" programs.c 20 "$llvm/clang" cc -fopenmp-version=60
