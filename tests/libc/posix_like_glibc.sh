#!/usr/bin/env bash
. "$(dirname "$0")/lib.sh"

like_host posix.c 1 -O1
