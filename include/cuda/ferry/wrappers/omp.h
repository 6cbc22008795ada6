/* The device pass defines _OPENMP, to read the same code as the host's, but ignores the pragmas on
 * which omp.h would then rely. */
#pragma push_macro("_OPENMP")
#ifdef __FERRY_DEVICE_PASS__
#undef _OPENMP
#endif
#include_next <omp.h>
#pragma pop_macro("_OPENMP")
