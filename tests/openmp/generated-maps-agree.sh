# Programs from generate_maps.py print what their host builds print, and give the checker no error.
. "$(dirname "$0")/../lib.sh"
. "$here/../generated.sh"

FERRY_CHECK=1 compare_generated "$here/generate_maps.py" programs.cpp 20 "$llvm/clang++" c++
