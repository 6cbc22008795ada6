#pragma once

/* Lets the device flush what the host's Fortran has printed, so that their lines stay in order. */
void ferry_omp_offer_fortran_flush(void);
