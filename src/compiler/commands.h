/* The commands of ferry-compiler that are no requests (request/request.h). Each takes the arguments
 * after its name, and returns an exit status. They may change between releases. */
#pragma once

int ferry_compiler_cuda(int argc, char **argv);

/* For people who work on the compiler. */
int ferry_compiler_passes(int argc, char **argv);
int ferry_compiler_run_pass(int argc, char **argv);
int ferry_compiler_print_after(int argc, char **argv);
