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
python3 scripts/tidy.py "$build"
