#!/usr/bin/env bash
. "$(dirname "$0")/lib.sh"

like_host charconv.cpp 300 -O0 -std=c++20
