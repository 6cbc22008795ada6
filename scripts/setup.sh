#!/usr/bin/env bash
# setup.sh GROUP...: installs the Debian packages of those groups that are missing. On other systems
# than Debian 12 and 13 it only lists them. FERRY_NO_SETUP=1 turns it off.
set -euo pipefail

llvm=$(<"$(dirname "$0")/../LLVM_VERSION")
declare -A groups=(
  [build]="clang-$llvm llvm-$llvm-dev lld-$llvm libclc-$llvm libomp-$llvm-dev libclang-$llvm-dev
           libclang-cpp$llvm-dev cmake ninja-build libzstd-dev libxxhash-dev binutils"
  [test]="libclang-rt-$llvm-dev liboffload-$llvm-dev clang-tools-$llvm llvm-$llvm-tools flang-$llvm
          libhsa-runtime-dev gcc g++ gdb mold libthrust-dev libcub-dev libcu++-dev libopenblas0-pthread
          ccache git pkg-config python3 openmpi-bin libopenmpi-dev dpkg-dev xz-utils man-db chromium"
  [lint]="clang-format-$llvm clang-tidy-$llvm shellcheck ocl-icd-opencl-dev"
  [bench]="pocl-opencl-icd ocl-icd-opencl-dev oclgrind"
  [package]="dpkg-dev xz-utils"
  [cross]="libc6-dev-arm64-cross libgcc-12-dev-arm64-cross"
  [qemu]="qemu-user-static"
)

[[ -z ${FERRY_NO_SETUP:-} ]] || exit 0
wanted=()
for group; do
  read -rd '' -a packages <<<"${groups[$group]}" || true
  wanted+=("${packages[@]}")
done

if ! grep -qsxE 'VERSION_CODENAME=(bookworm|trixie)' /etc/os-release; then
  echo "ferry: this is not Debian 12 or 13, so install your system's equivalents of: ${wanted[*]}"
  exit 0
fi

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null || true)
missing=()
for package in "${wanted[@]}"; do
  grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
if ((EUID)); then
  if ! command -v sudo >/dev/null; then
    echo "ferry: there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
echo "ferry: installing missing Debian packages${as_root:+ through sudo}: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
