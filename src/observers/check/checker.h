#pragma once

#include "observers/observer.h"

extern const struct ferry_observer ferry_check_observer, ferry_debugged_check_observer;
