#!/usr/bin/env bash
. "$(dirname "$0")/lib.sh"

like_host exceptions.cpp 1 "${LEVEL:--O0}" -std=c++17 -w
has host/err 'status 42'
