#!/usr/bin/env bash
# %m in a format that only the running program knows makes the call fail.
. "$(dirname "$0")/../lib.sh"

cat >main.c <<'END'
#include <stdio.h>
int main(int argc, char **argv) {
  char text[8];
  return snprintf(text, sizeof text, argv[1]) != -1 || printf(argv[1]) != -1;
}
END
ferry cc --gpu -w main.c -o main
exits 0 ./main 'why: %m'
lacks out %m
has err "printf's %m is not supported"
