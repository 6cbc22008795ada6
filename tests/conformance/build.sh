#!/usr/bin/env bash
# build.sh FOLDER ARCHS SOURCE...: builds conformance programs with the ferry on the PATH.
#
# A program checks itself, and exits with 0, or with 77 if the device lacks what it needs. Lines among
# its first twenty may say more:
#   // build: FLAGS       for ferry cc; each such line makes one more executable
#   // image: FLAGS       first build the file as a device image, whose path becomes the macro IMAGE
#   // run: OPTIONS       for ferry run
#   // skip: TARGET WHY   a target of run.sh that it does not apply to
# NAME.out beside it, if there is one, is its expected output. $CONFORMANCE_FLAGS goes to every build.
set -euo pipefail

folder=$1 archs=$2
shift 2
read -ra more <<<"${CONFORMANCE_FLAGS:-}"
mkdir -p "$folder"
folder=$(cd "$folder" && pwd)

directive() { head -n 20 "$source" | sed -n "s|^// $1: *||p"; }

for source; do
  file=${source##*/} area=$(basename "$(dirname "$source")")
  name=$folder/$area-${file%.*}
  [[ $source == *.c ]] && driver=cc || driver=c++
  extra=()
  if [[ $(directive image) ]]; then
    read -ra flags <<<"$(directive image)"
    ferry $driver "--gpu=$archs" --image "${flags[@]}" "$source" -o "$name.image"
    extra=("-DIMAGE=\"$name.image\"" -lferry)
  fi
  mapfile -t builds < <(directive build)
  ((${#builds[@]})) || builds=(-O2)
  for index in "${!builds[@]}"; do
    program=$name-$index
    read -ra flags <<<"${builds[index]}"
    ferry $driver "--offload-arch=$archs" "$source" "${flags[@]}" "${extra[@]}" "${more[@]}" -o "$program"
    directive run >"$program.run"
    directive skip >"$program.skip"
    rm -f "$program.out"
    if [[ -f ${source%.*}.out ]]; then cp "${source%.*}.out" "$program.out"; fi
  done
  rm -f "$name.image"
done
