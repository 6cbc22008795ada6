/* Fits the user's OpenMP code to ferry's device runtime. */
#pragma once

#include "compiler/lto/link.h"

/* Runs once on the merged user code, at any level of optimisation, before openmp.bc is linked in.
 */
ferry_status ferry_openmp_prepare(struct ferry_device_link *link);

/* Runs LLVM's openmp-opt, once the libraries are in, and keeps later pipelines from doing so. */
ferry_status ferry_openmp_optimise(struct ferry_device_link *link);

/* The parts of ferry_openmp_prepare. */
/* Gives each kernel the cheapest form of the runtime that its whole call graph allows. */
void ferry_openmp_specialise_kernels(struct ferry_device_link *link);
/* Makes calls work through function pointers and objects that the host made. */
void ferry_openmp_translate_host_addresses(struct ferry_device_link *link);
/* Tells the runtime how large the variables of each copyprivate clause are. */
ferry_status ferry_openmp_size_copyprivate(struct ferry_device_link *link);
