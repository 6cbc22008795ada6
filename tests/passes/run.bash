# run.bash FILE.ll: runs each "; RUN:" line of the file as a shell command, with %s for its path.
#
#   ; RUN: pass NAME[,NAME...] [OPTION...] | check [--check-prefix=PREFIX]
#   ; RUN: fails NAME[,NAME...] [OPTION...] | check
#
# In FILE.ptx the line starts with // instead.
# `pass` prints the file after those passes, `fails` prints their error, and `check` is FileCheck.
file=$(realpath "$1")
. "$(dirname "$0")/../lib.sh"
export FERRY_VERIFY=1 PATH=$FERRY_BUILD/lib/ferry:$llvm:$PATH

pass() {
  ferry-compiler run-pass "$1" "$file" "${@:2}"
}

fails() {
  exits 1 pass "$@"
  cat err
}

check() {
  FileCheck "$file" "$@"
}

mapfile -t commands < <(sed -En 's,^(;|//) RUN: ,,p' "$file")
((${#commands[@]})) || fail "$file has no RUN line"
for command in "${commands[@]}"; do
  eval "${command//%s/\"\$file\"}"
done
