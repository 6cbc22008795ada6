# one.sh SOURCE [TARGET...]: builds one conformance program, and runs it on every device present,
# and through the stand-in drivers. Where ptxas is installed it assembles the program's PTX, unless
# FERRY_PTXAS=none.
program=$(realpath "$1") ptxas=${FERRY_PTXAS:-}
shift
. "$(dirname "$0")/../lib.sh"
export FERRY_PTXAS=$ptxas
[[ $ptxas ]] || command -v ptxas >/dev/null || note_skip "no ptxas assembles ${program##*/}"

mapfile -t gpus < <(ferry devices | grep -oE '^. (cuda|hsa):[0-9]+' | cut -c3-)
((${#gpus[@]})) && archs=sm_90,gfx90a,native || archs=sm_90,gfx90a
bash "$here/build.sh" programs "$archs" "$program"
standins=()
for backend in cuda hsa; do
  if has_backend $backend; then standins+=("$backend-standin"); fi
done
(($#)) || set -- sm_90 gfx90a check:{sm_90,gfx90a} "${standins[@]}" "${gpus[@]}"
bash "$here/run.sh" programs "$@"
