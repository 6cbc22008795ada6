. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

fortran() { ferry fortran -fopenmp -fopenmp-version=52 "$@"; }

for build in 'sm_90 -O0 -g' 'gfx90a -O2'; do
  read -ra flags <<<"--offload-arch=$build"
  fortran "${flags[@]}" "$here/data.f90" -o mended
  ferry run --check ./mended
done

# If flang alone gets it right, some mends in src/driver/flang may be deleted.
"$llvm/flang" -fopenmp -fopenmp-version=52 --offload-arch=gfx90a -nogpulib -c "$here/data.f90"
fortran data.o -o stock
if ./stock; then fail "flang alone gets the data right"; fi

# The second row would pass for present, though nothing copied it.
cat >rows.f90 <<'EOF'
integer :: a(3, 4)
a = 0
!$omp target enter data map(to: a(1, :))
!$omp target enter data map(to: a(2, 1:2))
end
EOF
fortran --offload-arch=sm_90 rows.f90 -o rows
exits 1 ./rows
has err 'overlaps.*map the whole range first'

# The two descriptors are in separate mappings, but the kernel has one address for both.
cat >parts.f90 <<'EOF'
type pair
  integer, allocatable :: a(:), b(:)
end type
type(pair) :: s
s = pair([1], [2])
!$omp target enter data map(to: s%a)
!$omp target enter data map(to: s%b)
!$omp target
s%a(1) = s%b(1)
!$omp end target
end
EOF
fortran --offload-arch=sm_90 parts.f90 -o parts
exits 1 ./parts
has err 'overlaps.*map the whole range first'

cat >bounds.f90 <<'EOF'
subroutine send()
  type cell
    integer, allocatable :: number
  end type
  type row
    type(cell) :: cells(0:3)
  end type
  type(row), allocatable, save :: u
  !$omp target enter data map(to: u%cells(1)%number)
end
EOF
exits 1 fortran --offload-arch=sm_90 -c bounds.f90
has err "bounds.f90:9: .*lower bounds of the component 'cells'"
[[ ! -e bounds.o ]]
