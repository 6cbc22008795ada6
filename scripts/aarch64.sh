#!/usr/bin/env bash
# aarch64.sh BUILD COMMAND...: builds ferry for aarch64 on another Debian machine, and runs a command
# in an arm64 Debian under qemu-user. ferry, clang and all else that the command starts are emulated.
#
# It needs no root, and changes nothing outside BUILD. Before Linux 6.7, the system must have
# registered qemu with binfmt_misc, as installing qemu-user-static does.
set -euo pipefail
source_dir=$(realpath "$(dirname "$0")/..")
mkdir -p "$1"
build=$(realpath "$1") root=$(realpath "$1")/root
shift

# Unpacks the arm64 packages of this machine's own release. None of them has to be configured.
unpack_system() {
  local llvm apt=$build/apt package link
  llvm=$(<"$source_dir/LLVM_VERSION")
  rm -rf "$root"
  mkdir -p "$apt"/{lists,archives}/partial "$root"/{usr/{bin,lib,sbin},dev,proc,sys,tmp}
  ln -s usr/{bin,lib,sbin} "$root"
  local options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$apt"
    -o Dir::State::lists="$apt/lists" -o Dir::State::status=/dev/null -o Debug::NoLocking=1)
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install -y --download-only --no-install-recommends \
    {clang,lld,llvm}-"$llvm" libomp-"$llvm"-dev libxxhash-dev libopenblas0-pthread \
    bash coreutils dash diffutils findutils grep mawk sed >/dev/null
  for package in "$apt"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
  done
  ln -s mawk "$root/usr/bin/awk"
  ln -s openblas-pthread/libopenblas.so.0 "$root/usr/lib/aarch64-linux-gnu"
  # The cross build follows these links from outside.
  find "$root/usr/lib" -lname '/*' | while read -r link; do
    ln -rsfn "$root$(readlink "$link")" "$link"
  done
  rm -rf "$apt"
  touch "$root/complete"
}

# Runs in namespaces of its own, so its mounts end with it.
enter_system() {
  local root=$1 source_dir=$2 build=$3 folder
  shift 3
  if mount -t binfmt_misc none /proc/sys/fs/binfmt_misc 2>/dev/null; then
    grep '^:' /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
  fi
  for folder in /dev /proc /sys "$source_dir" "$build"; do
    mkdir -p "$root$folder"
    mount --rbind "$folder" "$root$folder"
  done
  # qemu 7 keeps a record for each page, and the checker would reserve terabytes of them.
  ulimit -v $((32 << 20))
  # qemu's default core has pointer authentication, which it emulates slowly.
  PATH=/usr/bin:/usr/sbin TMPDIR=/tmp LC_ALL=C FERRY_BUILD=$build QEMU_CPU=${QEMU_CPU:-neoverse-n1} \
    exec unshare --root="$root" --wd="$source_dir" "$@"
}

[[ -f $root/complete ]] || unpack_system
[[ -f $build/build.ninja ]] || cmake -S "$source_dir" -B "$build" -G Ninja -DFERRY_TESTS=OFF \
  --toolchain "$source_dir/cmake/aarch64-toolchain.cmake" -DCMAKE_SYSROOT="$root" >/dev/null
cmake --build "$build" >"$build/log" || { cat "$build/log" && false; }
export -f enter_system
exec unshare --map-root-user --mount bash -euc 'enter_system "$@"' - "$root" "$source_dir" "$build" "$@"
