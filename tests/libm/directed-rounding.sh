#!/usr/bin/env bash
# Operations with a rounding direction give the same bits as the host's.
. "$(dirname "$0")/../lib.sh"

"$FERRY_BUILD/tests/bin/math-directed" >host
for arch in sm_90 gfx90a; do
  ferry cc --gpu=$arch -O1 "$here/directed.c" -o directed
  ./directed | diff host -
done
