#include "tool/cuda_clients.h"

#include "driver/toolkit.h"
#include "support/alloc.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/text.h"

#include <string.h>

/* Starting NVIDIA's driver to ask would take longer than many programs run. /dev/dxg is WSL's GPU,
 * and /dev/nvgpu Jetson's. */
static bool will_use_nvidia_driver(void) {
  const char *device = ferry_env("FERRY_DEVICE");
  if (ferry_env_flag("FERRY_CHECK"))
    return false;
  if (device)
    return !ferry_after_prefix(device, "virtual");
  return ferry_env("FERRY_CUDA_DRIVER") || ferry_file_exists("/dev/nvidiactl") ||
         ferry_file_exists("/proc/driver/nvidia") || ferry_file_exists("/dev/dxg") ||
         ferry_file_exists("/dev/nvgpu");
}

static void put_first(const char *variable, const char *relative) {
  FERRY_AUTO_FREE char *folder = ferry_layout_path(relative);
  const char *others = ferry_env(variable);
  FERRY_AUTO_FREE char *list = ferry_format("%s%s%s", folder, others ? ":" : "", others ?: "");
  setenv(variable, list, true);
}

void ferry_serve_cuda_clients(void) {
  if (will_use_nvidia_driver())
    return;
  put_first("LD_LIBRARY_PATH", FERRY_TOOLKIT "/compat");
  if (ferry_env("PATH"))
    put_first("PATH", FERRY_TOOLKIT "/compat/bin");
  FERRY_AUTO_FREE char *toolkit = ferry_layout_path(FERRY_TOOLKIT);
  if (!ferry_env("CUDA_PATH"))
    setenv("CUDA_HOME", toolkit, false);
  /* A link that the program starts must not take that ptxas for NVIDIA's. */
  setenv("FERRY_PTXAS", "none", false);
}

char *ferry_find_cuda_tool(const char *name) {
  if (!*name || strchr(name, '/') || ferry_file_exists(name))
    return NULL;
  FERRY_AUTO_FREE char *folder = ferry_layout_path(FERRY_TOOLKIT "/compat/bin");
  FERRY_AUTO_FREE char *path = ferry_format("%s/%s", folder, name);
  return ferry_file_exists(path) && !will_use_nvidia_driver() ? ferry_strdup(path) : NULL;
}
