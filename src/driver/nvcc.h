/* nvcc's command line, carried out by the driver. */
#pragma once

#include "support/alloc.h"
#include "support/text.h"

enum ferry_nvcc_goal {
  FERRY_NVCC_LINK,
  FERRY_NVCC_COMPILE,     /* -c, -dc */
  FERRY_NVCC_PREPROCESS,  /* -E, -M, -MM, -fsyntax-only */
  FERRY_NVCC_DEVICE_LINK, /* -dlink */
  FERRY_NVCC_ARCHIVE,     /* -lib */
  FERRY_NVCC_PTX,
  FERRY_NVCC_CUBIN,
  FERRY_NVCC_FATBIN,
  FERRY_NVCC_VERSION,
};

/* The lists hold the driver's flags. */
struct ferry_nvcc {
  enum ferry_nvcc_goal goal;
  char *output, *language;
  char *scratch;                /* a temporary folder */
  struct ferry_strings common;  /* for compiling and linking */
  struct ferry_strings compile; /* for every source */
  struct ferry_strings cxx;     /* for C++ and CUDA sources */
  struct ferry_strings cuda;    /* for CUDA sources */
  struct ferry_strings host;    /* for host code alone */
  struct ferry_strings device_link;
  struct ferry_strings link; /* files, libraries and flags, in order */
  struct ferry_strings files;
};

/* nvcc_options.c */
ferry_status ferry_nvcc_parse(struct ferry_nvcc *nvcc, int argc, char **argv);
/* Replaces, among clang's arguments, those of nvcc's options that clang has no use for. */
ferry_status ferry_nvcc_translate(struct ferry_strings *arguments);
void ferry_nvcc_free(struct ferry_nvcc *nvcc);

/* Takes the arguments alone, without a program name. Returns an exit status. */
int ferry_nvcc_main(int argc, char **argv);
