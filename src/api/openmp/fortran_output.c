#include "api/openmp/fortran_output.h"

#include "abi/openmp.h"
#include "ferry/rpc.h"

enum { OUTPUT_UNIT = 6 };

/* Flang's runtime is a part of the program, which has these if it does any input or output. */
__attribute__((weak)) void *begin_flush(int unit, const char *file,
                                        int line) __asm__("_FortranAioBeginFlush");
__attribute__((weak)) int end_statement(void *statement) __asm__("_FortranAioEndIoStatement");

static int64_t flush(void *context, const void *input, size_t input_size, void *output,
                     size_t output_size) {
  (void)context, (void)input, (void)input_size, (void)output, (void)output_size;
  return begin_flush && end_statement ? end_statement(begin_flush(OUTPUT_UNIT, __FILE_NAME__, 0))
                                      : 0;
}

void ferry_omp_offer_fortran_flush(void) {
  ferry_host_register(FERRY_OMP_FLUSH_FORTRAN, flush, NULL);
}
