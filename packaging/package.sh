#!/usr/bin/env bash
# package.sh BUILD [FOLDER]: makes a .deb and a tarball, by default in the build folder.
#
# The tree has headers and library names that LLVM's packages have too, so the .deb keeps it in
# /usr/lib/ferry and links to it from the usual places.
set -euo pipefail
umask 022
build=$(realpath "$1") folder=$(realpath "${2:-$1}")
version=$("$build/bin/ferry" --version)
version=${version#ferry }
llvm=$(<"$(dirname "$0")/../LLVM_VERSION")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/debian/ferry tree=$stage/debian/ferry/usr/lib/ferry

cmake --install "$build" --prefix "$tree" >/dev/null
tarball=ferry-$version-$(uname -m)-linux
tar -C "$root/usr/lib" --owner=0 --group=0 --sort=name --transform="s,^ferry,$tarball,S" \
  -cf - ferry | xz -1 -T0 >"$stage/$tarball.tar.xz"

mkdir -p "$root"/{DEBIAN,usr/bin,usr/lib/cmake}
mv "$tree/share" "$root/usr/share"
mv "$tree/lib/pkgconfig" "$root/usr/lib/pkgconfig"
mv "$root/usr/share/doc/ferry/LICENSE" "$root/usr/share/doc/ferry/copyright"
sed -i 's,^prefix=.*,prefix=/usr/lib/ferry,' "$root"/usr/lib/pkgconfig/*.pc
gzip -9n "$root"/usr/share/man/man1/*.1
ln -rs "$tree/lib/cmake/ferry" "$root/usr/lib/cmake/ferry"
for program in "$tree"/bin/*; do
  ln -s "../lib/ferry/bin/${program##*/}" "$root/usr/bin/"
done

# The libraries that ferry loads, then the programs and headers that it uses.
cd "$stage"
touch debian/control
libraries=$(dpkg-shlibdeps -O -l"$tree/lib" "$tree/bin/ferry" \
  "$tree/lib/ferry/ferry-compiler" "$tree"/lib/*.so.1.* 2>shlibdeps.log) || {
  cat shlibdeps.log >&2
  exit 1
}
architecture=$(dpkg --print-architecture)
cat >"$root/DEBIAN/control" <<CONTROL
Package: ferry
Version: $version
Architecture: $architecture
Maintainer: The ferry project
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, clang-$llvm, lld-$llvm, llvm-$llvm, libomp-$llvm-dev, binutils
Suggests: gdb, flang-$llvm, libthrust-dev, libcub-dev, libcu++-dev, libopenblas0
Description: toolchain for C, C++, OpenMP, CUDA and HIP on GPUs
 ferry links, loads and runs GPU code that clang $llvm has compiled. Where there
 is no GPU, its virtual GPU runs the same device code on the CPU, and can check
 it for memory errors and races.
CONTROL
deb=ferry_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zzstd -z9 --build "$root" "$stage/$deb" >/dev/null
mv "$deb" "$tarball.tar.xz" "$folder/"
printf '%s\n' "$folder/$deb" "$folder/$tarball.tar.xz"
