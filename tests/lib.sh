# shellcheck shell=bash
# Sourced by every test script:   . "$(dirname "$0")/../lib.sh"
#
# The script then runs in an empty scratch folder, stops at the first failing command, and has ferry
# on its PATH. $here is the script's folder, $source_dir the checkout and $FERRY_BUILD the build
# tree, whose tests/bin holds the test programs. $llvm is the folder of LLVM's programs. Tests use
# the virtual GPU and skip ptxas, unless they say otherwise.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export FERRY_BUILD=${FERRY_BUILD:-$source_dir/build}
export FERRY_CACHE_DIR=${FERRY_CACHE_DIR:-$FERRY_BUILD/test-cache}
export FERRY_DEVICE=virtual FERRY_PTXAS=none FERRY_VERIFY=1
export PATH=$FERRY_BUILD/bin:$PATH
llvm=$("$(sed -n 's/^FERRY_LLVM_CONFIG:[A-Z]*=//p' "$FERRY_BUILD/CMakeCache.txt")" --bindir)

scratch=$(mktemp -d)
trap 'cd /; chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
trap 'echo "${BASH_SOURCE[0]:-$0}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
cd "$scratch"

fail() {
  echo "$0:${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

# note_skip REASON: a part of the test cannot run here. `make test` counts and lists such notes, and
# CI fails on them (scripts/test.sh).
note_skip() {
  echo "skipped: $*"
  echo "${here##*/}/${0##*/}: $*" >>"${FERRY_SKIP_LOG:-/dev/null}"
}

# skip REASON: none of the test can run here.
skip() {
  note_skip "$@"
  exit 77
}

# need PROGRAM...: skips the test unless all are on the PATH.
need() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
}

# need_toolkit FILE...: sets $toolkit to NVIDIA's toolkit, and skips the test unless it has all these
# files. The PATH cannot tell where that is: a ptxas there may be a script that runs the real one.
need_toolkit() {
  local file
  toolkit=${CUDA_HOME:-/usr/local/cuda}
  for file; do
    [[ -f $toolkit/$file ]] || skip "there is no $toolkit/$file"
  done
}

# has_backend NAME: whether that back end is switched on in this build.
has_backend() {
  grep -q "^FERRY_BACKEND_${1^^}:BOOL=ON" "$FERRY_BUILD/CMakeCache.txt"
}

need_backend() {
  has_backend "$1" || skip "no GPU: the $1 back end is switched off"
}

# same ACTUAL EXPECTED
same() {
  [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# has FILE PATTERN and lacks FILE PATTERN, with an extended regular expression.
has() {
  grep -qE -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(head -c 4000 "$1")"
}

lacks() {
  [[ -f $1 ]] || fail "there is no file $1"
  ! grep -qE -- "$2" "$1" || fail "unwanted '$2' in $1:"$'\n'"$(head -c 4000 "$1")"
}

# exits STATUS COMMAND...: leaves the command's output in the files `out` and `err`.
exits() {
  local expected=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  ((status == expected)) || fail "$* gave $status, not $expected:"$'\n'"$(head -c 4000 err)"
}

# refuses PATTERN COMMAND...: the command fails, not by a signal, and says PATTERN on stderr.
refuses() {
  local pattern=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  ((status > 0 && status < 126)) || fail "$* gave $status:"$'\n'"$(head -c 4000 err)"
  has err "$pattern"
}
