#pragma once

#include "observers/observer.h"

extern const struct ferry_observer ferry_debug_observer;
