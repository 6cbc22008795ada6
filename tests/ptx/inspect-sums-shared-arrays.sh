# A PTX kernel's shared memory is that of all its arrays, wherever they are declared.
. "$(dirname "$0")/../lib.sh"

cat >arrays.ptx <<'PTX'
.version 7.8
.target sm_80
.address_size 64
.shared .b8 outside[100], unused[1000];
.func helper() { .shared .b8 inside[20]; }
.entry k() {
  .loc 1 2 3
  .shared .b8 first[3], second[5];
  START:
  .shared .align 4 .b8 third[400];
  st.shared.u8 [outside+1], 0;
  call helper;
}
PTX
exits 0 ferry inspect arrays.ptx
has out 'kernel k: .*528 bytes shared'
