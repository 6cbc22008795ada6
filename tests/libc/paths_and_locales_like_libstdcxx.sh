#!/usr/bin/env bash
. "$(dirname "$0")/lib.sh"

like_host paths_and_locales.cpp 400 -O0 -std=c++17
