#!/usr/bin/env bash
# lint.sh BUILD: checks the format of all code, and runs clang-tidy with its static analyzer.
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.."

git ls-files -z '*.c' '*.h' '*.cpp' '*.cu' '*.hip' '*.cuh' |
  xargs -0 "clang-format-$(<LLVM_VERSION)" --dry-run --Werror
# Tests get variables and `set -e` from files that they source, which shellcheck does not follow.
git ls-files -z '*.sh' '*.bash' .ci/run |
  xargs -0 shellcheck --shell=bash --severity=warning --exclude=SC1007,SC1090,SC2034,SC2154,SC2164
# Debian has no actionlint; conda-forge does.
if command -v actionlint >/dev/null; then
  for ((job = 1; job <= $(grep -c '^```yaml' docs/ci.md); job++)); do
    awk -v job=$job '/^```/ { inside = $0 == "```yaml" && ++seen == job; next } inside' docs/ci.md | actionlint -
  done
else
  echo "There is no actionlint, so the jobs in docs/ci.md were not checked."
fi
python3 scripts/tidy.py "$build"
