#!/usr/bin/env bash
# package.sh BUILD [RATTLER-BUILD-OPTION...]: makes a conda package, in the channel BUILD/conda.
#
# ferry is built anew, with conda-forge's LLVM and for an old glibc. conda-forge has no libclc, so
# that comes from where the configured BUILD found it. It is bitcode, and suits every system.
set -euo pipefail
build=$(realpath "$1") here=$(dirname "$(realpath "$0")")
shift
setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

FERRY_VERSION=$(setting CMAKE_PROJECT_VERSION)
FERRY_LIBCLC_DIR=$(setting FERRY_LIBCLC_DIR)
FERRY_LLVM_MAJOR=$(<"$here/../../LLVM_VERSION")
export FERRY_VERSION FERRY_LIBCLC_DIR FERRY_LLVM_MAJOR
rattler-build build --recipe "$here/recipe.yaml" --channel conda-forge --output-dir "$build/conda" "$@"
chmod a+r "$build"/conda/linux-*/*.conda
ls "$build"/conda/linux-*/ferry-"$FERRY_VERSION"-*.conda
