. "$(dirname "$0")/lib.sh"

build compilers -lcuda -lnvrtc -lnvvm
exits 0 ./compilers
same "$(cat out)" $'42\n42\none\n9'
