#!/usr/bin/env bash
# Each bug of the corpus is reported at its line, and no fixed twin is.
. "$(dirname "$0")/lib.sh"

ferry c++ -g -O1 --offload-arch=sm_90 "$here/corpus/clusters.cu" -o clusters
bugs_are_found "$here/corpus/clusters.cu" ferry run --check ./clusters
twins_are_clean "$here/corpus/clusters.cu" ferry run --check ./clusters
# Without the checker too, a cluster that can never go on ends its launch.
./clusters crossed_barriers bug 2>err
has err 'deadlock in kernel crossed_barriers_kernel'
