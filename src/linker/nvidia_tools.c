#include "linker/nvidia_tools.h"

#include "support/alloc.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *ptxas_under(const char *folder) {
  char *path = folder ? ferry_format("%s/bin/ptxas", folder) : NULL;
  if (path && access(path, X_OK) == 0)
    return path;
  free(path);
  return NULL;
}

ferry_status ferry_toolkit_find(const struct ferry_device_options *options,
                                struct ferry_toolkit *out_toolkit) {
  *out_toolkit = (struct ferry_toolkit){0};
  FERRY_AUTO_FREE char *in_cuda_path = ptxas_under(options->cuda_path);
  if (options->cuda_path && !in_cuda_path)
    return ferry_fail(
        FERRY_NOT_FOUND,
        "--cuda-path=%s has no bin/ptxas; name a CUDA toolkit, or leave the option out",
        options->cuda_path);
  const char *variable = ferry_env("FERRY_PTXAS"), *named = variable ?: options->ptxas_path;
  if (variable && strcmp(variable, "none") == 0)
    return NULL;
  if (named && access(named, X_OK) != 0)
    return ferry_fail_errno("cannot run %s, which %s names", named,
                            variable ? "FERRY_PTXAS" : "--ptxas-path");

  out_toolkit->is_chosen = named || in_cuda_path;
  out_toolkit->ptxas = out_toolkit->is_chosen ? ferry_strdup(named ?: in_cuda_path)
                                              : ptxas_under(ferry_env("CUDA_PATH"))
                                                    ?: ferry_path_search("ptxas")
                                                       ?: ptxas_under("/usr/local/cuda");
  if (out_toolkit->ptxas) {
    FERRY_AUTO_FREE char *folder = ferry_path_directory(in_cuda_path ?: out_toolkit->ptxas);
    out_toolkit->nvlink = ferry_format("%s/nvlink", folder);
  }
  return NULL;
}
