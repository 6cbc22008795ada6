#include "compiler/simt/lowering.h"
