/* libstdc++'s own version of this file needs glibc's locale objects. */
#pragma once

#include <clocale>

namespace std {
typedef int *__c_locale;
}
