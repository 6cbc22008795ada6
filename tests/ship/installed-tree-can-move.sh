. "$(dirname "$0")/lib.sh"
need gcc g++ pkg-config

cmake --install "$FERRY_BUILD" --prefix first >/dev/null
prefix="$PWD/moved to/prèfix"
mkdir "moved to" && mv first "$prefix"
use_only "$prefix"

# Nothing points back: no link, no run path and no text.
same "$(find "$prefix" -xtype l -o -lname '/*')" ""
same "$(grep -rlIF -e "$source_dir" -e "$FERRY_BUILD" "$prefix" || true)" ""
readelf -d "$prefix"/bin/ferry "$prefix"/lib/ferry/ferry-compiler "$prefix"/lib/*.so >dynamic
lacks dynamic "$FERRY_BUILD"
find "$FERRY_BUILD"/{bin,lib} -type f -executable -exec readelf -d {} + >dynamic 2>/dev/null || true
has dynamic RUNPATH
lacks dynamic 'RUNPATH.*(::|:\])'

for library in ferry:'ol|ferry' ferry-loader:ferry_loader_main ferry-runtime:ferry_ \
  ferry-omp:'__tgt_|omp_|ompx_|ompt_start_tool|llvm_omp_|__ferry_omp_' ferry-cuda:'cuda|hip|__|llvm'; do
  file=$prefix/lib/lib${library%:*}.so
  readelf -d "$file" >dynamic
  has dynamic "SONAME.*lib${library%:*}\.so\.1\]"
  lacks dynamic 'NEEDED.*LLVM'
  same "$(nm -D --defined-only "$file" | grep -vE " A | (${library#*:})" || true)" ""
done

test_project "$prefix/share/doc/ferry/examples" -DCMAKE_PREFIX_PATH="$prefix"

# pkg-config cannot pass on a path with spaces.
ln -s "$prefix" plain
read -ra flags < <(PKG_CONFIG_PATH=$PWD/plain/lib/pkgconfig pkg-config --cflags --libs ferry ferry-cuda)
gcc project/count_devices.c "${flags[@]}" -o count-devices
./count-devices
