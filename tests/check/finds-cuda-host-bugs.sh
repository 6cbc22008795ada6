#!/usr/bin/env bash
# Each bug of the corpus is reported at its line, and no fixed twin is.
. "$(dirname "$0")/lib.sh"

export FERRY_VIRTUAL_DEVICES=2
check_corpus host.cu -lcuda
