#!/usr/bin/env bash
# Each bug of the corpus is reported at its line, and no fixed twin is.
. "$(dirname "$0")/lib.sh"

ferry c++ -g -O1 --offload-arch=sm_90 "$here/corpus/async.cu" -o async
bugs_are_found "$here/corpus/async.cu" ferry run --check ./async
twins_are_clean "$here/corpus/async.cu" ferry run --check ./async
exits 66 ferry run --check ./async named_count bug
has err 'waits at named barrier 3, which 64 of 96 threads have reached$'
