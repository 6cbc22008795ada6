! Prints the same with and without -fopenmp. Lines stay short, since the host would wrap them.
program intrinsics
  implicit none
  real(8) :: m(2, 3), v(3)
  integer :: k(6), n
  complex :: w
  complex(8) :: z
  character(8) :: word
  m = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  v = [3, -4, 12]
  k = [4, 9, 1, 9, 2, 7]
  w = (3, 4)
  z = (0, 2)
  word = '  fer ry'
  !$omp target map(m, v, k, n, w, z, word)
  n = 3
  block
    real(8), allocatable :: copy(:)
    copy = v
    copy = copy(3:1:-1)
    print *, copy, size(copy)
    deallocate(copy)
  end block
  k(2:6) = k(1:5)
  print *, k
  print *, sum(k), product(v), maxval(k), minval(v), sum(k, mask=k > 3)
  print *, maxloc(k), maxloc(k, back=.true.), minloc(m), count(k > 3), any(k > 9), all(k > 0)
  print *, matmul(m, v), dot_product(v, v), norm2(v)
  print *, transpose(m)
  print *, mod(v(2), 3d0), modulo(v(2), 3d0), v(1)**n, 0.5, -0.25d0, 1e-3, 1.5e20, 0.0
  print *, abs(w), nint(real(w**n)), nint(800 * aimag(z**(-n))), w / (w + w), sqrt(z)
  print *, '[', trim(adjustl(word)), ']', repeat(word(3:4), n), word < 'a'
  print *, index(word, 'r'), index(word, 'r', .true.), scan(word, 'ey'), verify(word, ' f')
  !$omp end target
end program
