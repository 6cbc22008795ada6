#include "compiler/simt/intrinsics.h"
