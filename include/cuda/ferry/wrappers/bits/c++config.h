/* The device has no libstdc++.so, so it compiles std::string from the headers. */
#include_next <bits/c++config.h>

#ifdef __FERRY_DEVICE_PASS__
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
#endif
