/* `ferry fortran`: flang's command line in, ferry's objects and programs out. */
#pragma once

/* Takes the arguments alone, without a program name. Returns an exit status. */
int ferry_fortran_main(int argc, char **argv);
