# Programs from generate.py print what their host builds print, and give the checker no error.
. "$(dirname "$0")/../lib.sh"
. "$here/../generated.sh"

FERRY_CHECK=1 compare_generated "$here/generate.py" programs.f90 6 "$llvm/flang" fortran \
  -fopenmp-version=52
