# The host's lines and the device's come out in the program's order, in a file too.
. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

cat >main.f90 <<'END'
program order
  integer :: round
  do round = 1, 2
    print *, 'host'
    !$omp target
    print *, 'device'
    !$omp end target
  end do
  print *, 'end'
end
END
ferry fortran -fopenmp main.f90 -o main
exits 0 ./main
same "$(xargs <out)" 'host device host device end'
ferry fortran -fopenmp -static-libferry main.f90 -o main
exits 0 ./main
same "$(xargs <out)" 'host device host device end'
