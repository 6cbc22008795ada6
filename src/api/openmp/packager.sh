#!/usr/bin/env bash
# Clang runs this in place of llvm-offload-binary when a path has a comma, which would end the
# `file=` field of an --image option. The real tool, $FERRY_PACKAGER, gets an open descriptor.
set -euo pipefail

arguments=()
for argument; do
  if [[ $argument =~ ^--image=file=(.*)(,triple=.*)$ ]]; then
    exec {descriptor}<"${BASH_REMATCH[1]}"
    argument=--image=file=/dev/fd/$descriptor${BASH_REMATCH[2]}
  fi
  arguments+=("$argument")
done
exec "$FERRY_PACKAGER" "${arguments[@]}"
