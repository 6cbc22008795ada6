#pragma once

#include "observers/observer.h"

extern const struct ferry_observer ferry_coverage_observer;
