. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

"$llvm/flang" "$here/threads.f90" -o host
./host >expected
for build in 'sm_90 -O2 -g' 'sm_90 -O0 -g' 'gfx90a -O2' 'gfx90a -O0'; do
  read -ra flags <<<"--offload-arch=$build"
  ferry fortran -fopenmp "${flags[@]}" "$here/threads.f90" -o device
  for check in 0 1; do
    FERRY_CHECK=$check ./device >actual
    diff expected actual || fail "it differs for $build"
  done
done

# A name with a dot in it is not PTX.
ferry fortran -fopenmp -g --offload-arch=sm_90 "$here/threads.f90" -o device -Wl,--save-temps
has device.sm_90.ptx '_gomp_critical'
lacks device.sm_90.ptx '\.gomp_critical'

cat >task.f90 <<'EOF'
integer :: a(4)
a = 0
!$omp target
!$omp task
a(1) = 1
!$omp end task
!$omp end target
if (a(1) /= 1) stop 1
end
EOF
exits 1 ferry fortran -fopenmp --offload-arch=sm_90 task.f90 -o task
has err "task.f90:4: .*own copy of the mapped variable 'a'"
sed -i 's/omp task$/omp task shared(a)/' task.f90
ferry fortran -fopenmp --offload-arch=sm_90 task.f90 -o task
./task

# If flang alone gets it right, src/driver/flang/constructs.c and src/compiler/fixes/flang.c may shrink.
"$llvm/flang" -fopenmp --offload-arch=gfx90a -nogpulib -c "$here/threads.f90"
ferry fortran -fopenmp -O0 threads.o -o stock
if (ulimit -t 10 && FERRY_CHECK=1 ./stock >actual 2>&1); then fail "flang alone gets it right"; fi
