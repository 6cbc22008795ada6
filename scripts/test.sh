#!/usr/bin/env bash
# test.sh BUILD [CTEST-OPTION...]: runs the tests, then counts and lists what they skipped. With
# FERRY_NO_SKIPS=1, a skip is a failure unless its reason is an absent GPU.
set -uo pipefail
build=$(realpath "$1")
shift

export FERRY_SKIP_LOG=$build/skipped.txt
: >"$FERRY_SKIP_LOG"
ctest --test-dir "$build" --output-on-failure --no-tests=error -j "$(nproc)" "$@"
status=$?

echo "Tests or parts of tests skipped: $(wc -l <"$FERRY_SKIP_LOG")"
sed 's/^/  /' "$FERRY_SKIP_LOG"
if [[ ${FERRY_NO_SKIPS:-} ]] && grep -qv ': no GPU: ' "$FERRY_SKIP_LOG"; then
  echo "Only an absent GPU may cause a skip here. Install what the lines above name." >&2
  exit 1
fi
exit $status
