# Generated programs pass and return C++ values on a GPU as they do on the host. For more:
#
#   SEED=1000 COUNT=100 BUILDS=all bash tests/fixes/random-calls-agree.sh
. "$(dirname "$0")/../lib.sh"

builds=("--gpu=sm_90 -O0 -g" "--gpu=gfx90a -O2" "-fopenmp --offload-arch=sm_90 -O2"
  "-x cuda --offload-arch=sm_90 -O1")
if [[ ${BUILDS:-} == all ]]; then
  builds=(--gpu={sm_90,gfx90a}\ -O{0,2}\ -g{,0})
elif [[ ${BUILDS:-} ]]; then
  IFS=, read -ra builds <<<"$BUILDS"
fi

# openmp-opt once deleted the calls of two of these programs.
python3 "$here/generate.py" "${SEED:-3026}" "${COUNT:-4}" >calls.cpp
"$llvm/clang++" -w -Wno-non-pod-varargs -std=c++20 -I"$here" calls.cpp -o host
./host >expected
same "$(wc -l <expected)" "${COUNT:-4}"
for build in "${builds[@]}"; do
  read -ra flags <<<"$build"
  ferry c++ -w -Wno-non-pod-varargs -std=c++20 -I"$here" "${flags[@]}" calls.cpp -o device || fail "$build does not build"
  OMP_TARGET_OFFLOAD=mandatory ./device >actual || fail "$build fails after $(tail -n 1 actual)"
  diff expected actual || fail "$build differs from the host"
done
