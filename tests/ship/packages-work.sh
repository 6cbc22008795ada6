# The .deb is unpacked and not installed, so that the test leaves the machine as it was.
. "$(dirname "$0")/lib.sh"
need dpkg-deb dpkg-shlibdeps xz

"$source_dir/packaging/package.sh" "$FERRY_BUILD" . >/dev/null
dpkg-deb --field ferry_*.deb Depends >depends
major=$(<"$source_dir/LLVM_VERSION")
has depends "libllvm$major.*clang-$major"
tar -xf ferry-*.tar.xz
exits 0 "$(echo ferry-*/bin/ferry)" devices
has out 'virtual:0'

dpkg-deb --extract ferry_*.deb root
use_only "$PWD/root/usr"
same "$(realpath "$(command -v ferry)")" "$(realpath root)/usr/lib/ferry/bin/ferry"
run_examples root/usr/share/doc/ferry/examples
